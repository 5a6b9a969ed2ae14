"""`league advise`."""

from league.cli.options import Json, LeagueSpec, Member, Moves, Position, Rule, Simulations
from league.cli.output import print_json, print_table

_SHOWN_CANDIDATES = 8
_SHOWN_PLIES = 8


def advise(
    league: LeagueSpec,
    position: Position = None,
    moves: Moves = "",
    simulations: Simulations = None,
    rule: Rule = None,
    member: Member = None,
    json: Json = False,
) -> None:
    """Ask the selector for a move."""
    from league.api.team import load

    advice = load(league).advise(
        moves, position=position, simulations=simulations, rule=rule, member=member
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
    if len(advice.members) > 1:
        print()
        rows = [(p.member, p.move, f"{p.value:+.3f}") for p in advice.members]
        print_table(["member", "proposes", "value"], rows)
