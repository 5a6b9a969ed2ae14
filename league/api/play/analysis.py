"""Reviewing a game from a file."""

from pathlib import Path

from league.api.loading import LeagueSource, open_league
from league.api.outputs import writer_for
from league.evaluation.analysis.review import Analysis, review
from league.evaluation.formats.registry import formats_of
from league.recipes.registry import agent_for
from league_base.errors import InputError
from league_base.outputs import Location


def analyse(
    league: LeagueSource,
    file: Location,
    *,
    game: int | None = None,
    simulations: int | None = None,
    seconds: float | None = None,
    rule: str | None = None,
    out: Location | None = None,
    force: bool = False,
) -> Analysis:
    """The best move, the loss and a mark for each move of a PGN, an SGF or a list of moves.

    `game` picks one of a file's games, from 1. `simulations` or `seconds` is for each position.
    `out` gets the whole file, annotated. Only `force` replaces a file that a review did not write.
    """
    if game is not None and game < 1:
        raise InputError(f"the game is {game}; a file's games count from 1")
    writer = writer_for("analyse", league, file, rule, force=force)
    output = None if out is None else writer.claim(out)
    agent = agent_for(open_league(league))
    formats = formats_of(agent.game)
    if output and not formats.can_annotate:
        raise InputError("only chess and Go have an annotated form; use --json")
    record = formats.read_record(formats.read_source(Path(file).expanduser()), game)
    analysis = review(agent, record, simulations, rule, seconds=seconds)
    if output:
        output.write(str(analysis.annotated))
    return analysis
