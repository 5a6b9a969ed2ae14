"""`league analyse`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from league.cli.options import Force, Json, LeagueSpec, Rule
from league.cli.output import print_json, print_table

_MARKS = {"blunder": "blunders", "mistake": "mistakes", "inaccuracy": "inaccuracies"}


def analyse(
    league: LeagueSpec,
    file: Annotated[Path, Argument(metavar="FILE", help="A PGN, an SGF or a list of moves.")],
    game: Annotated[int | None, Option(help="Which of the file's games, from 1.")] = None,
    simulations: Annotated[int | None, Option(help="The budget for each position.")] = None,
    seconds: Annotated[float | None, Option(help="A time for each position instead.")] = None,
    rule: Rule = None,
    out: Annotated[Path | None, Option(help="Write the game here, annotated.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Review a played game: the best move, the loss and a mark for each move."""
    from league.api.play.analysis import analyse as analyse_file

    analysis = analyse_file(
        league,
        file,
        game=game,
        simulations=simulations,
        seconds=seconds,
        rule=rule,
        out=out,
        force=force,
    )
    if json:
        print_json(analysis.to_dict())
        return
    rows = [
        (m.ply, m.san or m.move, f"{m.value:+.2f}", "", "", "")
        if m.best == m.move
        else (
            m.ply,
            m.san or m.move,
            f"{m.value:+.2f}",
            m.best_san or m.best,
            f"{m.loss:.2f}",
            m.mark or "",
        )
        for m in analysis.moves
    ]
    print_table(["ply", "move", "value", "best", "loss", "mark"], rows)
    print("\nA value is for the side that moved.\n")
    counts = [
        [
            name,
            *(sum((m.player, m.mark) == (seat, mark) for m in analysis.moves) for mark in _MARKS),
        ]
        for seat, name in enumerate(["first player", "second player"])
    ]
    print_table(["", *_MARKS.values()], counts)
