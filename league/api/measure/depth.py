"""The strategic depth of games, tables and leagues."""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from league.api.league_names import names_a_league
from league.api.loading import LeagueSource, Loaded, name_of, open_league
from league.api.measure.ladder import climb
from league.api.outputs import writer_for
from league.evaluation.depth.formula import Turn, check_settings, summarise
from league.evaluation.depth.lookahead import HiddenLookahead, OpenLookahead
from league.evaluation.depth.playing import Judge, play
from league.evaluation.depth.plot import write_plot
from league.evaluation.depth.searching import searching_judge
from league.evaluation.depth.table_file import SUFFIXES, read_table
from league.evaluation.plot_file import claim_plot
from league.recipes.registry import agent_for
from league_base.files import content_suffix
from league_base.outputs import Location
from league_envs import Game, HiddenGame, InputError, make_game
from league_envs.core.registry import is_game

USUAL_GAMES, USUAL_SECONDS, MAX_GAMES = 200, 20.0, 100_000


def depth(
    source: LeagueSource,
    *others: LeagueSource,
    lookahead: int | None = None,
    hidden_factor: float | None = None,
    games: int | None = None,
    simulations: int | None = None,
    seed: int = 0,
    plot: Location | None = None,
    ladder: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """The depth of a table of turns, of a game, or of a game as a league plays it.

    Returns what `league depth` prints. With `others`, `comparison` lists every result. With
    `ladder`, each game or league also gets its Elo at several budgets of search.
    """
    check_settings(lookahead, hidden_factor)
    if games is not None and not 2 <= games <= MAX_GAMES:
        raise InputError(f"an interval needs 2 to {MAX_GAMES:,} games, not {games:,}")
    specs = [spec if isinstance(spec, Loaded) else os.fspath(spec) for spec in (source, *others)]
    if simulations is not None and not any(map(_is_league, specs)):
        raise InputError("simulations are for a league's search; name a league, or leave them out")
    picture = claim_plot(writer_for("depth", *specs, force=force), plot)
    # Every source is opened first, so that a fault in the last one costs no wait.
    opened = [_open(spec, lookahead, hidden_factor, simulations) for spec in specs]
    results = [
        summarise(name, [what], is_measured=False)
        if isinstance(what, list)
        else summarise(name, _play_games(*what, hidden_factor, games, seed), is_measured=True)
        for name, what in opened
    ]
    for result, spec, (_, what) in zip(results, specs, opened, strict=True) if ladder else ():
        player = spec if _is_league(spec) else "mcts"
        result["ladder"] = None if isinstance(what, list) else climb(what[0], player, games, seed)
    if picture:
        write_plot(picture, results)
    return results[0] | ({"comparison": results} if others else {})


def _is_league(spec: str | Loaded) -> bool:
    return isinstance(spec, Loaded) or (names_a_league(spec) and not is_game(spec))


def _is_table(spec: str) -> bool:
    return bool(Path(spec).name) and content_suffix(Path(spec)) in SUFFIXES and not is_game(spec)


def _open(
    spec: str | Loaded, lookahead: int | None, hidden_factor: float | None, simulations: int | None
) -> tuple[str, list[Turn] | tuple[Game, Judge]]:
    if isinstance(spec, Loaded) or _is_league(spec):
        league = open_league(spec)
        _check_width(league.game)
        return name_of(spec), (
            league.game,
            searching_judge(agent_for(league), simulations, lookahead),
        )
    if _is_table(spec):
        return read_table(Path(spec).expanduser(), lookahead, hidden_factor)
    _check_width(game := make_game(spec))
    if isinstance(game, HiddenGame):
        return game.spec, (game, HiddenLookahead(game, lookahead or 1))
    return game.spec, (game, OpenLookahead(game, lookahead or 1))


def _check_width(game: Game) -> None:
    if game.is_wide and isinstance(game, HiddenGame):
        raise InputError(
            f"depth weighs each move of each hand, and {game.spec} has too many: "
            f"{game.num_private:,} hands, every size of bet and every board. "
            "Measure leduc, or give a table of turns"
        )


def _play_games(
    game: Game, judge: Judge, hidden_factor: float | None, count: int | None, seed: int
) -> list[list[Turn]]:
    """Each game has its own seed, so stopping early only shortens the same series."""
    played: list[list[Turn]] = []
    deadline = time.monotonic() + USUAL_SECONDS
    for number in range(count or USUAL_GAMES):
        if count is None and len(played) >= 3 and time.monotonic() > deadline:
            break
        turns = play(game, judge, hidden_factor, np.random.default_rng([seed, number]))
        played.append(turns or [Turn(1, 0, 1)])  # Chance alone decided it.
    return played
