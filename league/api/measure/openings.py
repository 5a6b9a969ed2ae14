"""Finding a league's specialist for each opening."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from league.agents.agent import Agent
from league.agents.perfect.agent import SearchAgent
from league.api.loading import LeagueSource, name_of, open_league
from league.api.measure.distributed import RunLog, in_pieces
from league.api.measure.specialist_store import SpecialistStore, repack
from league.api.outputs import claim_league, writer_for
from league.api.plugins import WithAgent
from league.evaluation.books import Opening, read_book
from league.evaluation.intervals import Estimate
from league.evaluation.openings.choice import against_rival, choose_specialists, estimate_gain
from league.evaluation.openings.confirmation import confirm, gaining_specialists
from league.evaluation.openings.games import Outcomes, Trial, play_openings
from league.evaluation.openings.listing import START, all_openings, without_repeats
from league.evaluation.report.destination import Destination
from league.population.league import League
from league.recipes.registry import agent_for
from league_base.arrays import Doubles
from league_base.errors import InputError
from league_base.outputs import Location

MAX_GAMES, MAX_SEEDS = 1_000_000, 1000
_GAMES_AT_ONCE = 512


def openings(
    league: LeagueSource,
    book: Location | None = None,
    *,
    depth: int | None = None,
    limit: int | None = None,
    seeds: int = 6,
    simulations: int = 100,
    seed: int = 0,
    out: Location | None = None,
    store: bool = False,
    address: str | None = None,
    report: Location | None = None,
    log: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
    against: LeagueSource | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Each member plays member 0 from each opening. Returns what `league openings` prints.

    With no `book`, all openings of `depth` moves are played. `on_progress` is given the openings
    done, and their total. The choice is then tried on member 0 of the separately trained league
    `against`. Specialists that gain are stored in a copy `out`, or with `store` in the league.
    """
    writer = writer_for("openings", league, book, against, force=force)
    copy = None if out is None else claim_league(writer, out)
    page, run_log = Destination.claim(writer, report), RunLog(league) if log else None
    home = SpecialistStore(league) if store and not copy else None
    team, rival = open_league(league), None if against is None else open_league(against)
    if rival and rival.config.game != team.config.game:
        raise InputError(f"{against} plays {rival.config.game}, not {team.config.game}")
    agent = agent_for(team)
    trial = Trial(seeds, agent.check_simulations(simulations), seed)
    chosen = _openings(agent, book, depth, limit, seed)
    size = max(1, _GAMES_AT_ONCE // _check_games(len(chosen), team.members, seeds))

    def play(work: Callable[..., Outcomes]) -> Iterator[Outcomes]:
        return in_pieces(WithAgent(work, team), enumerate(chosen), size, address)

    parts, fingerprints = [], set()
    for outcomes in play(partial(play_openings, trial=trial)):
        parts.append(outcomes.scores)
        fingerprints |= outcomes.fingerprints
        if on_progress:
            on_progress(sum(map(len, parts)), len(chosen))
    scores = np.concatenate(parts)
    gain, members = estimate_gain(scores), choose_specialists(scores)
    rows = zip(chosen, members.tolist(), scores.mean(axis=3).tolist(), strict=True)
    result: dict[str, Any] = {
        "elo": gain.value,
        "elo_interval": [gain.low, gain.high],
        "games": scores.size,
        "distinct_games": len(fingerprints),
        "simulations": trial.simulations,
        "member_scores": scores.mean(axis=(0, 1, 3)).tolist(),
        "openings": [o._asdict() | {"specialists": m, "scores": s} for o, m, s in rows],
        "stored": None,
        "out": copy and str(copy.path),
    }
    if rival:
        pieces = play(partial(_play_rival, rival=rival, trial=trial._replace(seed=seed + 1)))
        found = against_rival(np.concatenate([piece.scores for piece in pieces]), members)
        result["against"] = {name: estimate._asdict() for name, estimate in found.items()}
    if (copy or home) and gain.low > 0:
        changed, lead = _with_specialists(team, chosen, scores, trial)
        result["confirmation"] = lead and lead._asdict()
        if lead and lead.value > 0:
            team, result["stored"] = changed, home.store(changed) if home else result["out"]
    if copy:
        copy.write(repack(team))
    if page:
        from league.evaluation.report.pages import opening_report

        page.write(*opening_report(agent, result, None if against is None else name_of(against)))
    if run_log:
        metrics = {"elo": gain.value, "elo_low": gain.low, "elo_high": gain.high}
        metrics = {f"openings/{name}": value for name, value in metrics.items()}
        run_log.send(team.learner_steps, metrics, page.paths if page else ())
    return result


def _with_specialists(
    team: League, chosen: list[Opening], scores: Doubles, trial: Trial
) -> tuple[League, Estimate | None]:
    """And its lead over the league as it is. Beating member 0 is not beating the selector."""
    specialists, openings = gaining_specialists(team.game, chosen, scores)
    if not specialists:
        return team, None
    changed = replace(team, specialists=specialists)
    agents = agent_for(changed), agent_for(team)
    return changed, confirm(*agents, openings, trial.simulations, trial.seed)


def _play_rival(agent: Agent, numbered: list, rival: League, trial: Trial) -> Outcomes:
    return play_openings(agent, numbered, trial, agent_for(rival))


def _openings(
    agent: Agent, book: Location | None, depth: int | None, limit: int | None, seed: int
) -> list[Opening]:
    game = agent.game
    if book is not None and depth is not None:
        raise InputError("give either a book or a depth, not both")
    if limit is not None and limit < 1:
        raise InputError(f"the limit is {limit}; give at least 1")
    if not isinstance(agent, SearchAgent):
        if book is not None or depth:
            raise InputError(
                "a GT-CFR league keeps one member from the deal on, or its searches would assume "
                "false ranges; leave out the book and depth to choose one for each seat"
            )
        return [START]
    found = all_openings(game, depth) if book is None else read_book(game, Path(book))
    found = without_repeats(game, found)
    sample = np.random.default_rng(seed).permutation(len(found))[:limit]
    return [found[index] for index in np.sort(sample)]


def _check_games(count: int, members: int, seeds: int) -> int:
    """The games of one opening."""
    if not 2 <= seeds <= MAX_SEEDS:
        raise InputError(f"seeds is {seeds}; give 2 to {MAX_SEEDS:,}, so that one can be left out")
    if (games := count * 2 * members * seeds) > MAX_GAMES:
        raise InputError(f"{games:,} games is past the limit of {MAX_GAMES:,}; give a limit")
    return games // count
