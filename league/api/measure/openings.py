"""Finding a league's specialist for each opening, and storing them with it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from league.agents.agent import Agent
from league.api.loading import LeagueSource, Loaded, name_of, open_league
from league.api.measure.distributed import RunLog, in_pieces
from league.api.plugins import WithAgent
from league.evaluation.books import Opening, read_book
from league.evaluation.openings.choice import against_rival, choose_specialists, estimate_gain
from league.evaluation.openings.games import Outcomes, Trial, play_openings
from league.evaluation.openings.listing import START, all_openings, without_transpositions
from league.evaluation.report.destination import Destination
from league.population.league import League
from league.population.specialists import Specialists, Specialty, opening_key
from league.recipes.registry import agent_for
from league.storage.league_file import pack_league
from league.storage.locations import is_url
from league.storage.run_folder import RunFolder
from league_base.errors import InputError
from league_base.files import write_atomically

Location = str | PathLike[str]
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
    store: bool = True,
    address: str | None = None,
    report: Location | None = None,
    log: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
    against: LeagueSource | None = None,
) -> dict[str, Any]:
    """Each member plays member 0 from each opening. Returns what `league openings` prints.

    The specialists are stored in the league itself, or in a new file `out`. With no `book`, all
    openings of `depth` moves are played. `on_progress` is given the openings done, and their total.
    The choice is then tried on member 0 of the separately trained league `against`.
    """
    team = replace(open_league(league), specialists=Specialists())
    agent = agent_for(team)
    budget = agent.check_simulations(simulations)
    if out is not None and (Path(out).expanduser().exists() or not store):
        raise InputError(f"{out} exists; choose another name" if store else "out needs store")
    rival = None if against is None else open_league(against)
    if rival and rival.config.game != team.config.game:
        raise InputError(f"{against} plays {rival.config.game}, not {team.config.game}")
    page, run_log = Destination.of(report), RunLog(league) if log else None
    chosen = _openings(agent, book, depth, limit, seed)
    games_each = _check_games(len(chosen), team.members, seeds)
    work, size = (
        WithAgent(partial(play_openings, trial=Trial(seeds, budget, seed)), team),
        _GAMES_AT_ONCE,
    )
    parts, fingerprints = [], set()
    for outcomes in in_pieces(work, enumerate(chosen), max(1, size // games_each), address):
        parts.append(outcomes.scores)
        fingerprints |= outcomes.fingerprints
        if on_progress:
            on_progress(sum(map(len, parts)), len(chosen))
    scores = np.concatenate(parts)
    gain, members = estimate_gain(scores), choose_specialists(scores).tolist()
    team = replace(team, specialists=_table(team, chosen, members))
    rows = zip(chosen, members, scores.mean(axis=3).tolist(), strict=True)
    result = {
        "elo": gain.value,
        "elo_interval": [gain.low, gain.high],
        "games": scores.size,
        "distinct_games": len(fingerprints),
        "simulations": budget,
        "member_scores": scores.mean(axis=(0, 1, 3)).tolist(),
        "openings": [o._asdict() | {"specialists": m, "scores": s} for o, m, s in rows],
        "stored": _store(team, league, out) if store else None,
    }
    if rival:
        work = WithAgent(
            partial(_play_rival, rival=rival, trial=Trial(seeds, budget, seed + 1)), team
        )
        pieces = in_pieces(work, enumerate(chosen), max(1, size // games_each), address)
        found = against_rival(np.concatenate([piece.scores for piece in pieces]), np.array(members))
        result["against"] = {name: estimate._asdict() for name, estimate in found.items()}
    if page:
        from league.evaluation.report.pages import opening_report

        page.write(*opening_report(agent_for(team), result))
    if run_log:
        metrics = {"elo": gain.value, "elo_low": gain.low, "elo_high": gain.high}
        run_log.send(
            team.learner_steps, {f"openings/{k}": v for k, v in metrics.items()}, page or ()
        )
    return result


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
    if not agent.is_anytime:
        if book is not None or depth:
            raise InputError(
                "a GT-CFR league keeps one member from the deal on, or its searches would assume "
                "false ranges; leave out the book and depth to choose one for each seat"
            )
        return [START]
    found = all_openings(game, depth) if book is None else read_book(game, Path(book))
    found = without_transpositions(game, found)
    sample = np.random.default_rng(seed).permutation(len(found))[:limit]
    return [found[index] for index in np.sort(sample)]


def _check_games(count: int, members: int, seeds: int) -> int:
    """The games of one opening."""
    if not 2 <= seeds <= MAX_SEEDS:
        raise InputError(f"seeds is {seeds}; give 2 to {MAX_SEEDS:,}, so that one can be left out")
    if (games := count * 2 * members * seeds) > MAX_GAMES:
        raise InputError(f"{games:,} games is past the limit of {MAX_GAMES:,}; give a limit")
    return games // count


def _table(team: League, chosen: list[Opening], members: list[list[int]]) -> Specialists:
    keys = (opening_key(team.game, team.game.replay(o.position, o.moves)) for o in chosen)
    rows = zip(keys, chosen, members, strict=True)
    return Specialists(tuple(Specialty(key, o.name, len(o.moves), m) for key, o, m in rows))


def _store(team: League, source: LeagueSource, out: Location | None) -> str | None:
    """Where it went. A league that is not the user's own file or run needs `out`."""
    is_half = all(np.array_equal(w, w.astype(np.float16)) for w in team.weights.values())
    if out is None and isinstance(source, Loaded):
        return None
    source = name_of(source)
    path = Path(source if out is None else out).expanduser()
    if out is not None or path.is_file():
        write_atomically(path.resolve(), pack_league(team, is_half))
        return str(path)
    if (path.is_dir() or is_url(source)) and (folder := RunFolder(source)).exists:
        return folder.location if folder.amend(team) else None
    return None
