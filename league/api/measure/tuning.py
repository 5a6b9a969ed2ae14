"""Tuning a league's search for play."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from league.agents.perfect.agent import SearchAgent
from league.api.loading import LeagueSource, open_league
from league.api.measure.matches import MAX_GAMES
from league.api.outputs import claim_league, writer_for
from league.api.plugins import named_rule
from league.evaluation import tuning
from league.evaluation.books import Opening, read_book
from league.evaluation.matches import openings
from league.evaluation.matches.elo import estimate_elo
from league.evaluation.tuning import Bout, PairScores, Referee, Values
from league.population.league import League
from league.recipes.registry import agent_for
from league.search.interface import JOINT
from league.storage.league_file import pack_league
from league_base.outputs import Location
from league_envs import Game, InputError

MAX_TRIALS = 1000
_OPENING_PLIES = 4
_PAIRS_IN_A_BOUT = 50

Play = Callable[[Iterable[Bout]], Iterable[PairScores]]


def tune(
    league: LeagueSource,
    *,
    trials: int = 60,
    games: int = 60,
    confirm: int = 1000,
    simulations: int | None = None,
    rule: str | None = None,
    member: int | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    book: Location | None = None,
    out: Location | None = None,
    workers: int | None = None,
    address: str | None = None,
    seed: int = 0,
    on_game: Callable[[int], None] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Find search settings that beat the league's own. Returns what `league tune` prints.

    Each trial plays `games` games, and the most promising settings play `confirm` fresh ones.
    `ranges` gives the keys to tune, each with its two ends. `out` gets a copy of the league, with
    the new settings if they won the fresh games. `workers` is by default one for each core.
    """
    _check_counts(trials, games, confirm, workers, address)
    team, writer = open_league(league), writer_for("tune", league, book, rule, force=force)
    output = None if out is None else claim_league(writer, out)
    agent = SearchAgent.required(agent_for(team), "tune")
    referee, current = _referee(agent, simulations, rule, member), agent.settings
    if output and not agent.searcher.section:
        raise InputError("a league does not store this search's settings; leave out `out`")
    is_joint = member is None and referee.rule == JOINT and team.members > 1
    tuned = agent.searcher.tuning_ranges(is_joint) if ranges is None else ranges
    tuned, rng = tuning.check_ranges(current, tuned), np.random.default_rng(seed)
    for_trials, fresh = _openings(team.game, book, (confirm + 1) // 2, rng)

    def bout(values: Values, starts: list[Opening]) -> Bout:
        return Bout(values, starts, int(rng.integers(2**62)))

    with _spread(referee, workers, address, on_game) as (play, cpus):

        def score(asked: list[Values]) -> list[float]:
            bouts = [bout(values, for_trials((games + 1) // 2)) for values in asked]
            return [float(np.mean(pairs)) for pairs in play(bouts)]

        tried = list(tuning.run_trials(tuned, score, trials, min(2 * cpus, 1 + trials // 4), seed))
        best, size = tuning.most_promising(tuned, tried), _PAIRS_IN_A_BOUT
        bouts = [bout(best, fresh[at : at + size]) for at in range(0, len(fresh), size)]
        pairs = [pair for some in play(bouts) for pair in some]
    elo = estimate_elo(pairs)
    if output:
        output.write(pack_league(_with_settings(agent, best if elo.value > 0 else {})))
    return {
        "game": team.game.spec,
        "simulations": referee.simulations,
        "rule": referee.rule if member is None else None,
        "member": member,
        "current": {key: getattr(current, key) for key in tuned},
        "settings": best,
        "games": 2 * len(pairs),
        "score": float(np.mean(pairs)),
        "elo": elo.value,
        "elo_interval": [elo.low, elo.high],
        "adopted": elo.value > 0,
        "out": output and str(output.path),
        "trials": [{"settings": trial.values, "score": trial.score} for trial in tried],
    }


def _check_counts(
    trials: int, games: int, confirm: int, workers: int | None, address: str | None
) -> None:
    limits = ("trials", trials, MAX_TRIALS), ("games", games, MAX_GAMES)
    for name, count, most in (*limits, ("confirm", confirm, MAX_GAMES)):
        if not 2 <= count <= most:
            raise InputError(f"{name} is {count:,}; give 2 to {most:,}")
    if workers is not None and (address or not 1 <= workers <= 1024):
        raise InputError("give either 1 to 1,024 workers on this machine, or a cluster's address")


def _referee(
    agent: SearchAgent, simulations: int | None, rule: str | None, member: int | None
) -> Referee:
    if member is not None:
        agent.check_member(member)
    budget, rule = agent.check_simulations(simulations), agent.check_rule(named_rule(rule))
    return Referee(agent_for, agent.league, budget, rule, member)


def _openings(
    game: Game, book: Location | None, fresh: int, rng: np.random.Generator
) -> tuple[Callable[[int], list[Opening]], list[Opening]]:
    """A source of openings for the trials, and the confirmation's. A book is split between them."""
    if book is None:
        draw = partial(openings.at_random, game, plies=None, rng=rng, fewest_plies=_OPENING_PLIES)
        return draw, list(dict.fromkeys(draw(fresh)))
    lines = list({(o.position, o.moves): o for o in read_book(game, Path(book))}.values())
    if len(lines) < 2:
        raise InputError(f"{book} has one opening, and some must be kept apart; give a larger book")
    lines, kept = openings.from_book(game, lines, len(lines), rng), min(fresh, len(lines) // 2)
    return partial(openings.from_book, game, lines[kept:], rng=rng), lines[:kept]


@contextmanager
def _spread(
    referee: Referee,
    workers: int | None,
    address: str | None,
    on_game: Callable[[int], None] | None,
) -> Iterator[tuple[Play, int]]:
    """What plays the bouts, and how many it can play at once."""
    done = 0

    def counted(results: Iterable[PairScores]) -> Iterator[PairScores]:
        nonlocal done
        for pairs in results:
            done += 2 * len(pairs)
            if on_game:
                on_game(done)
            yield pairs

    if workers == 1:
        yield lambda bouts: counted(map(referee, bouts)), 1
        return
    from league.cluster.fan_out import cluster_cpus, fan_out

    with cluster_cpus(address, workers) as cpus:
        yield lambda bouts: counted(fan_out(address or "auto", referee, bouts)), cpus


def _with_settings(agent: SearchAgent, values: Values) -> League:
    config, searcher = agent.league.config, agent.searcher.with_settings(values)
    tuned = {str(searcher.section): searcher.settings.model_dump(mode="json")}
    return replace(agent.league, config=config.parse(config.model_dump(mode="json") | tuned))
