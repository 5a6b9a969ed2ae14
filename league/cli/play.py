"""`league play`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from league.cli.options import Force, LeagueSpec, Member, Moves, Position, Rule, Simulations, Stack


def play(
    league: LeagueSpec,
    seat: Annotated[
        str, Option(help="Yours: first or second; in chess and Go also white or black.")
    ] = "first",
    position: Position = None,
    moves: Moves = "",
    stack: Stack = None,
    simulations: Simulations = None,
    rule: Rule = None,
    member: Member = None,
    out: Annotated[
        Path | None, Option(help="Save the game: .pgn for chess, .sgf for Go, else .jsonl.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, help="Fixes the cards and dice.")] = None,
    games: Annotated[
        int, Option(min=1, help="Seats swap after each. In poker the league adapts to you.")
    ] = 1,
    force: Force = False,
) -> None:
    """Play a game against a league, in the terminal."""
    from league.api.play.person import play_in_terminal

    settings = {"simulations": simulations, "rule": rule, "member": member}
    play_in_terminal(league, settings, seat, position, moves, out, seed, games, force, stack)
