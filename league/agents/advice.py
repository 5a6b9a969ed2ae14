"""A move with its reasons, in the game's own notation."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from league_base.arrays import Array


class Choices(NamedTuple):
    """Moves without their reasons: one per position, or per position and searcher."""

    actions: Array
    values: Array  # For the side to move, in payoff units.
    proof: Array  # Plies to the end if the value is exact, else 0.


@dataclass(frozen=True)
class Candidate:
    move: str
    probability: float
    value: float
    line: tuple[str, ...] = ()  # The expected play, starting with `move`.
    visits: int | None = None  # The evaluations behind `value`, in a tree search.
    san: str | None = None  # In chess.
    san_line: tuple[str, ...] | None = None
    label: str | None = None  # In hold'em: the move in words and big blinds.


@dataclass(frozen=True)
class Proposal:
    member: int
    move: str
    value: float
    role: str | None = None
    score: float | None = None  # By which the rule chose, if it has one.


@dataclass(frozen=True)
class Advice:
    """Values are for `player`, the side to move, in the game's payoff units."""

    move: str
    member: int
    value: float
    candidates: tuple[Candidate, ...]  # Best first.
    members: tuple[Proposal, ...]
    player: int
    rule: str | None  # None where one member was asked.
    simulations: int  # Spent, which may be less than the budget.
    proven: bool = False  # Whether `value` is exact.
    # Where a secret mover may be, likeliest first.
    belief: dict[str, float] | None = field(default=None, hash=False)
    wdl: tuple[float, float, float] | None = None  # The chances of a win, a draw and a loss.
    mate: int | None = None  # Own moves to a proven win; negative to a proven loss.
    reason: str | None = None  # Why this move, and this member.
    # The limit that ended the search before the time or the budget that was asked for.
    ended_by: Literal["memory", "simulations"] | None = None
    # In hold'em:
    stack: float | None = None  # The shorter one at the start of the hand, in big blinds.
    pot: float | None = None  # In big blinds, with this round's bets.
    big_blind: int | None = None  # In chips, which are the units of the moves and the values.
    exploitability_share: float | None = None  # Of the pot, within the tree that was searched.
    chart: dict[str, Any] | None = field(default=None, hash=False)  # If it was asked for.

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
