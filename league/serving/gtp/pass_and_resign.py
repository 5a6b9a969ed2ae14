"""When to pass and when to resign, in a game whose dead stones are removed at the end."""

from dataclasses import dataclass, field

from league_base.arrays import State
from league_envs import InputError
from league_envs.games.go.game import Go
from league_envs.games.go.layout import MOVER, NOBODY, PASSES
from league_envs.games.go.status import Judgement

_FULL_ENOUGH = 0.3  # A board with fewer stones for each point is not worth judging.
_HOPELESS_MOVES = 3


@dataclass
class Manners:
    resign_below: float = 0.03  # A chance of winning.
    captures_dead: bool = False  # The referee counts every stone as alive.
    _hopeless: list[int] = field(default_factory=lambda: [0, 0])  # Each colour's moves in a row

    def __post_init__(self) -> None:
        if not 0 <= self.resign_below <= 0.5:
            raise InputError(f"resign is a chance from 0 to 0.5, not {self.resign_below:g}")

    def start_again(self) -> None:
        self._hopeless = [0, 0]

    def resigns(self, state: State, value: float, judgement: Judgement | None) -> bool:
        """The search must despair for some moves, and the playouts must agree."""
        mover, is_hopeless = int(state[MOVER]), (1 + value) / 2 < self.resign_below
        self._hopeless[mover] = self._hopeless[mover] + 1 if is_hopeless else 0
        if judgement is None or self._hopeless[mover] < _HOPELESS_MOVES:
            return False
        return _sign(state) * judgement.played_out_lead < 0


def is_late(game: Go, state: State) -> bool:
    return bool((game.board.colours(state) != NOBODY).mean() >= _FULL_ENOUGH)


def is_time_to_pass(state: State, value: float, judgement: Judgement) -> bool:
    """Nothing is left to play for; or the opponent passed, and loses with every doubtful point."""
    at_risk = (1 + _sign(state) * judgement.owners[judgement.doubtful]).sum()
    lead = _sign(state) * judgement.lead
    if judgement.is_settled:
        return lead > 0 or value <= 0  # Search may see a win that the playouts miss.
    return bool(state[PASSES] and lead > at_risk)


def _sign(state: State) -> int:
    return 1 - 2 * int(state[MOVER])
