"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Force = Annotated[
    bool, Option("--force", help="Replace a file that exists, unless it is an input or a run's.")
]
GameSpec = Annotated[str, Argument(metavar="GAME", help="A game, as in go:size=9 or hex.py:Hex.")]
LeagueSpec = Annotated[
    str,
    Argument(
        metavar="LEAGUE", help="A run folder, an exported file, builtin:NAME or untrained:GAME."
    ),
]
Position = Annotated[str | None, Option(help="Where to start, such as a FEN.")]
Moves = Annotated[str, Option(help="Moves in the game's usual notation, such as 4453.")]
Simulations = Annotated[int | None, Option(help="The whole team's budget per decision.")]
Rule = Annotated[
    str | None,
    Option(help="The selector's rule: joint, visit, value, lcb, gap or FILE.py."),
]
Search = Annotated[
    list[str] | None,
    Option(
        metavar="KEY=VALUE", help="A setting of play's search, as in exploration=2. Repeatable."
    ),
]
Stack = Annotated[
    str | None,
    Option(metavar="BB", help="Hold'em: each stack in big blinds; by default the league's own."),
]
Member = Annotated[int | None, Option(help="Ask this member alone, with the whole budget.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Address = Annotated[str | None, Option(help="Spread the work over this Ray cluster, or auto.")]
Report = Annotated[
    Path | None, Option(metavar="HTML", help="Write a page of tables and charts, and a CSV.")
]
Book = Annotated[Path | None, Option(help="Openings: TSV, PGN, EPD or SGF.")]
OpeningPlies = Annotated[
    int | None, Option(min=0, max=400, help="Random moves in each opening, with no book.")
]
EngineTimeout = Annotated[
    float, Option(help="Seconds that an engine may overrun a move before it loses the game.")
]
Log = Annotated[bool, Option("--log", help="Send the result to the run's MLflow.")]


def as_settings(items: list[str] | None) -> dict[str, str]:
    from league_envs import InputError

    for item in items or []:
        if "=" not in item:
            raise InputError(f"the setting '{item}' needs a value, as in KEY=VALUE")
    return dict(item.split("=", 1) for item in items or [])
