"""`league check`."""

from textwrap import indent
from typing import Annotated

from typer import Exit, Option

from league.cli.options import GameSpec, Json, Seed
from league.cli.output import print_json


def check(
    game: GameSpec,
    games: Annotated[int, Option(help="Random games to play.")] = 50,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Test a game's rules, as in hex.py:Hex. Exits 1 on a fault."""
    from league.api.measure import conformance

    report = conformance.check(game, games=games, seed=seed)
    if json:
        print_json(report)
    else:
        for entry in report["checks"]:
            print(f"{entry['outcome']:8}{entry['name']}")
            if entry["fault"]:
                print(indent(entry["fault"], " " * 8))
        if report["passed"]:
            print(f"{report['game']} passes, on {report['states']:,} states of {games} games.")
    if not report["passed"]:
        raise Exit(1)
