"""`league make-puzzles`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from league.cli.options import Address, Force, Json, Seed
from league.cli.output import print_json, print_table
from league_base.notes import counted, printable


def make_puzzles(
    game: Annotated[
        str, Argument(metavar="GAME", help="A game, or a league that is to play and search.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="A .csv or .jsonl file.")],
    count: Annotated[int, Option(metavar="N", help="How many to make.")] = 500,
    solver_nodes: Annotated[
        int | None, Option(help="The solver's effort. More proves positions further from the end.")
    ] = None,
    seed: Seed = 0,
    workers: Annotated[
        int | None, Option(help="Cores of this machine to use; one by default.")
    ] = None,
    address: Address = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Make puzzles for any game of perfect information."""
    from league.api.measure import puzzle_making
    from league.cli.progress import StatusLine

    with StatusLine() as status:
        status.update("Playing the first games.")
        result = puzzle_making.make_puzzles(
            game,
            out,
            count=count,
            solver_nodes=solver_nodes,
            seed=seed,
            workers=workers,
            address=address,
            on_progress=lambda done, due: status.update(f"{done:,} of {due:,} puzzles"),
            force=force,
        )
    if json:
        print_json(result)
        return
    print(printable(f"Wrote {counted(result['puzzles'], 'puzzle')} to {result['out']}."))
    print(printable(result["method"]), end="\n\n")
    print_table(["difficulty", "puzzles"], result["by_difficulty"].items())
