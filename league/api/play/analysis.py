"""Reviewing a game from a file."""

from os import PathLike
from pathlib import Path

from league.api.loading import LeagueSource, open_league
from league.evaluation.analysis.annotation import can_annotate
from league.evaluation.analysis.records import read_file
from league.evaluation.analysis.review import Analysis, review
from league.recipes.registry import agent_for
from league_base.errors import InputError
from league_base.files import write_atomically

Location = str | PathLike[str]


def analyse(
    league: LeagueSource,
    file: Location,
    *,
    game: int | None = None,
    simulations: int | None = None,
    rule: str | None = None,
    out: Location | None = None,
    force: bool = False,
) -> Analysis:
    """The best move, the loss and a mark for each move of a PGN, an SGF or a list of moves.

    `game` picks one of a file's games, from 1. `simulations` is the budget for each position.
    `out` gets the annotated PGN or SGF; only `force` replaces a file.
    """
    if game is not None and game < 1:
        raise InputError(f"the game is {game}; a file's games count from 1")
    agent, path = agent_for(open_league(league)), Path(file).expanduser()
    target = None if out is None else Path(out).expanduser()
    if target and not can_annotate(agent.game):
        raise InputError(
            "only Go, and chess with the `chess` extra, have an annotated form; use --json"
        )
    if target and target.exists() and not force:
        raise InputError(f"{target} exists; choose another name, or replace it with --force")
    analysis = review(agent, read_file(agent.game, path, game), simulations, rule)
    if target:
        write_atomically(target, str(analysis.annotated).encode())
    return analysis
