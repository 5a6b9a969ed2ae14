"""Hold'em's advice as a player reads it: in words, percentages and big blinds."""

from typing import TYPE_CHECKING

from league.cli.charts import combos_in, print_chart
from league.cli.output import print_table

if TYPE_CHECKING:
    from league.agents.advice import Advice
    from league.recipes.holdem.history import History

_POSITIONS = "the big blind", "the small blind"


def print_hand(hand: "History") -> None:
    unit = f"In the moves, 1 bb is {hand.game.big_blind:,} chips."
    print(f"Hold'em with starting {hand.stacks()}. {unit}")
    print("\n".join(hand.streets()))


def to_act(hand: "History", cards: str) -> str:
    who, behind = _POSITIONS[hand.mover], hand.amount(hand.behind(hand.mover))
    return f"Pot {hand.amount(hand.pot)}: {who} to act with {cards}, and {behind} behind."


def print_advice(advice: "Advice", hand: "History", cards: str | None) -> None:
    """Without `cards`, the candidates are the whole range's."""

    def won(chips: float) -> str:
        return f"{round(chips / hand.game.big_blind, 2) + 0:+.2f} bb"

    labels = {candidate.move: candidate.label for candidate in advice.candidates}
    print_hand(hand)
    print(to_act(hand, _tidy(cards) if cards else combos_in(advice.chart or {})) + "\n")
    if cards:
        rows = [(c.label, c.move, f"{c.probability:.1%}", won(c.value)) for c in advice.candidates]
        print_table(["action", "move", "frequency", "value"], rows, right={"frequency", "value"})
        is_mixed = advice.candidates[0].probability < 0.9995
        drawn = ", drawn by these frequencies" if is_mixed else ""
        print(f"\nPlay: {labels[advice.move]} [{advice.move}]{drawn}.")
    if advice.chart:
        if cards:
            print(f"\nThe whole range, of {combos_in(advice.chart)}:")
        print_chart(advice.chart)
    spent = hand.amount(hand.spent(hand.mover))
    print(
        f"{'The hand' if cards else 'The range'} is worth {won(advice.value)}. "
        f"Values count the {spent} already put in as lost on a fold."
    )
    print(_progress(advice, is_last_round=len(hand.board) == 5))
    if len(advice.members) > 1:
        print()
        rows = [(str(p.member), hand.label(p.move), p.move, won(p.value)) for p in advice.members]
        print_table(["member", "prefers", "move", "value"], rows, right={"value"})
    if advice.reason != "Member 0 searched alone.":
        print(advice.reason)


def _tidy(cards: str) -> str:
    """Ranks in capitals, and suits not."""
    return "".join(c.upper() if c in "akqjt" else c for c in cards.lower() if not c.isspace())


def _progress(advice: "Advice", is_last_round: bool) -> str:
    effort = f"Searched for {advice.simulations:,} regret update{'s' * (advice.simulations != 1)}"
    if advice.exploitability_share is None:
        return f"{effort}."
    within = "within these sizes" if is_last_round else "within this street's tree"
    share = (
        "under 0.01%"
        if advice.exploitability_share < 1e-4
        else f"{advice.exploitability_share:.2%}"
    )
    return f"{effort}: exploitable by {share} of the pot, {within}."
