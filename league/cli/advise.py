"""`league advise`."""

from typing import Annotated

from typer import Option

from league.cli.options import (
    Json,
    LeagueSpec,
    Member,
    Moves,
    Position,
    Rule,
    Search,
    Simulations,
    as_settings,
)
from league.cli.output import print_json, print_table
from league.cli.solutions import Purify, Threshold

_SHOWN_CANDIDATES = 8
_SHOWN_PLIES = 8
_SHOWN_STATIONS = 8


def advise(
    league: LeagueSpec,
    position: Position = None,
    moves: Moves = "",
    hand: Annotated[str | None, Option(help="The mover's own private state, such as Ks.")] = None,
    board: Annotated[str | None, Option(help="The board cards, if not among the moves.")] = None,
    simulations: Simulations = None,
    rule: Rule = None,
    member: Member = None,
    search: Search = None,
    purify: Purify = False,
    threshold: Threshold = None,
    seed: Annotated[int | None, Option(min=0, help="Draws the move from a mixed strategy.")] = None,
    level: Annotated[int | None, Option(help="From 1, nearly random, to 10, the best.")] = None,
    json: Json = False,
) -> None:
    """Ask the selector for a move."""
    from league.api.team import load

    advice = load(league).advise(
        moves,
        position=position,
        simulations=simulations,
        rule=rule,
        member=member,
        hand=hand,
        board=board,
        purify=purify,
        threshold=threshold,
        seed=seed,
        level=level,
        search=as_settings(search),
    )
    if json:
        print_json(advice.to_dict())
        return
    source = f"member {advice.member}" + (f", chosen by {advice.rule}" if advice.rule else "")
    worth = f"{advice.value:+.3f}{' (proven)' if advice.proven else ''}"
    print(f"Play {advice.move} ({source}). Value for the side to move: {worth}.\n")
    print_table(
        ["move", "probability", "value", "line"],
        [
            (c.move, f"{c.probability:.3f}", f"{c.value:+.3f}", " ".join(c.line[:_SHOWN_PLIES]))
            for c in advice.candidates[:_SHOWN_CANDIDATES]
        ],
    )
    if advice.belief:
        likeliest = list(advice.belief.items())[:_SHOWN_STATIONS]
        rest = len(advice.belief) - len(likeliest)
        places = [f"{station} ({share:.1%})" for station, share in likeliest]
        print(f"\nMr X is at {', '.join(places)}" + (f", or one of {rest} more." if rest else "."))
    if len(advice.members) > 1:
        print()
        rows = [(p.member, p.move, f"{p.value:+.3f}") for p in advice.members]
        print_table(["member", "proposes", "value"], rows)
