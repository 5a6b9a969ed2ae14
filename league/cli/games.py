"""`league games` and `league show`."""

from typing import Annotated

from typer import Option

from league.cli.options import GameSpec, Json, Moves, Position
from league.cli.output import print_json, print_table
from league_base.notes import printable


def games(json: Json = False) -> None:
    """List the games, their options and their presets."""
    from league.api.games import list_games
    from league.api.solve.solver_games import FORMS

    listing = list_games()
    if json:
        print_json({"games": listing, "forms": FORMS})
        return
    rows = [
        (
            game["name"],
            game["summary"],
            game["information"],
            ",".join(f"{key}={value}" for key, value in game["options"].items()),
            " ".join(game["presets"]),
        )
        for game in listing
    ]
    print_table(["game", "about", "information", "options", "presets"], rows)
    print()
    print_table(["league solve also takes", "about"], list(FORMS.items()))


def show(
    game: GameSpec,
    position: Position = None,
    moves: Moves = "",
    board: Annotated[str | None, Option(help="The board cards, if not among the moves.")] = None,
    hand: Annotated[str | None, Option(help="The mover's own private state, such as Ks.")] = None,
    perft: Annotated[
        int | None, Option(min=0, metavar="D", help="Count the move paths of this depth.")
    ] = None,
    json: Json = False,
) -> None:
    """Draw a position and list its legal moves."""
    from league.api.games import describe_position
    from league_envs.core.listing import abbreviate

    facts = describe_position(game, position, moves, perft, board, hand)
    if json:
        print_json(facts)
        return
    print(printable(facts["board"]))
    if "hand" in facts:
        print(f"hand {facts['hand']}")
    if facts["finished"]:
        result = facts["result"]
        print("The game is over." + ("" if result is None else f" Player 0 gets {result:g}."))
    else:
        mover = "Chance" if facts["player"] == "chance" else f"Player {facts['player']}"
        print(f"{mover} to move:", *map(printable, abbreviate(facts["legal_moves"])))
    if perft is not None:
        print(f"Paths of depth {perft}: {facts['perft']:,}")
