"""The base classes for rules in plain Python, which handle one state at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

State = tuple[int, ...]


class BaseRules(ABC):
    """A state is a tuple of whole numbers, always of the same length. Moves are numbers too.

    The same arguments must always give the same answer: dice are moves by CHANCE.

    An optional `occupancy(state, mover)` gives the features in which members are kept apart: a
    fixed count of numbers from 0 to 1, for a state that `mover` has just reached.
    """

    values: range | Sequence[range]  # What a state's numbers can be: for all places, or for each.
    num_actions: int  # Every move, and every outcome of chance, is from 0 to below this.
    max_plies: int  # No game has more moves, those of chance included.
    max_payoff: float = 1.0
    seat_names: tuple[str, str] = ("First player", "Second player")

    @abstractmethod
    def start(self) -> State: ...

    @abstractmethod
    def player(self, state: State) -> int:
        """Who acts: 0, 1, CHANCE, or TERMINAL when the game is over."""

    @abstractmethod
    def legal(self, state: State) -> Sequence[int]:
        """The moves or chance's outcomes. It is not asked once the game is over."""

    @abstractmethod
    def step(self, state: State, move: int) -> State: ...

    def chance(self, state: State) -> Sequence[float]:
        """The probability of each outcome in `legal`. Uniform by default."""
        count = len(self.legal(state))
        return [1 / count] * count

    def format_move(self, state: State, move: int) -> str:
        """A name without spaces, commas or semicolons."""
        return str(move)

    def render(self, state: State) -> str:
        return " ".join(map(str, state))


class Rules(BaseRules):
    """A game in which both players see everything."""

    # Rows and columns, if a state begins with a board that is not square. Reports draw it.
    board_shape: tuple[int, int] | None = None

    @abstractmethod
    def payoff(self, state: State) -> float:
        """What player 0 wins from player 1 in a finished game."""

    def symmetries(self) -> Sequence[tuple[Sequence[int], Sequence[int]]]:
        """For each symmetry but the identity: where each place goes, and what each move becomes."""
        return []


class HiddenRules(BaseRules):
    """Each player is dealt one hand in secret. The state is seen by both.

    By default any hand can make any legal move, which both see. A game of cards overrides
    `playable`; and for secret moves, such as discards, `shown` and `hand_after` too.
    """

    hands: Sequence[str]  # Their names. The methods are given positions in this list.

    @abstractmethod
    def payoff(self, state: State, first: int, second: int) -> float:
        """What player 0, with the hand `first`, wins from player 1 in a finished game."""

    def prior(self, player: int) -> Sequence[float]:
        """How likely the player is to be dealt each hand, in any unit. Uniform by default."""
        return [1.0] * len(self.hands)

    def can_coexist(self, first: int, second: int) -> bool:
        """Whether the two hands can be dealt together."""
        return True

    def playable(self, state: State, hand: int) -> Sequence[int]:
        """The moves that the player to act has with this hand."""
        return self.legal(state)

    def shown(self, state: State, move: int) -> int:
        """What the opponent sees of a move. This is what `step` is given."""
        return move

    def hand_after(self, state: State, hand: int, move: int) -> int:
        """The mover's hand after a move. It must remember the deal, and each secret move."""
        return hand
