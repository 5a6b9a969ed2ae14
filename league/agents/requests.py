"""What an agent is asked: as a user puts it, and once it has been checked."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from league.search.limits import Limits
from league_base.arrays import State
from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL, Game
from league_envs.core.open_game import with_private_states


@dataclass(frozen=True, kw_only=True)
class MoveRequest:
    """What a user asks, not yet checked."""

    moves: str | Sequence[str] = ()
    position: str | None = None
    hand: str | None = None
    board: str | None = None
    simulations: int | None = None
    seconds: float | None = None
    rule: str | None = None
    member: int | None = None
    allowed: str | Sequence[str] | None = None
    purify: bool = False
    threshold: float | None = None
    seed: int | None = None
    strategy: bool = False
    search: Mapping[str, Any] | None = None  # Settings in place of the league's own.
    level: int | None = None
    earlier: Sequence[Any] | None = None  # Finished hands against this opponent, oldest first.
    stack: float | None = None  # In hold'em: each player's, in big blinds.
    chart: bool = False  # In hold'em: the whole range's play. The hand may then be left out.


class Position(NamedTuple):
    """One player's decision, and all that it knows."""

    state: State
    branches: tuple[int, ...]  # the public history
    private: int


class SearchJob(NamedTuple):
    """A request that has been checked."""

    position: Position
    limits: Limits
    rule: str
    member: int | None = None
    search: tuple[tuple[str, Any], ...] = ()
    lines: int | None = None  # The most candidates that need a search of their own.
    allowed: frozenset[int] | None = None
    floor: float = 0.0
    seed: int | None = None
    wants_strategy: bool = False
    wants_chart: bool = False
    hands: tuple[int, ...] = ()  # In hold'em, those whose mean play is asked for.
    level: int | None = None
    reason: str | None = None  # Why the earlier hands chose the member, or none.

    @property
    def batch(self) -> Hashable:
        """The same for jobs that can be searched together."""
        limits = self.limits.simulations, self.limits.seconds
        return limits, self.rule, self.member, self.search, self.lines


@dataclass
class TreeCache:
    """What one game's last search left for its next. One thread at a time may use it."""

    kept: Any = None
    bytes_used: int = 0

    def take(self) -> Any:
        """It is forgotten here, since the next search may reuse its memory."""
        kept, self.kept, self.bytes_used = self.kept, None, 0
        return kept


class Turn(NamedTuple):
    """A request for a move. It holds nothing that the rules hide from the mover."""

    position: str | None  # where the game began, if not at the start
    branches: tuple[int, ...]  # the public history from there
    state: State
    seat: int
    private: int  # the mover's own private state; 0 under perfect information
    actions: list[int]  # the legal ones


class SeenHand(NamedTuple):
    """A finished hand of poker, as one player saw it. It is all that the selector is told."""

    seat: int
    branches: tuple[int, ...]
    private: int  # the player's own
    shown: int | None = None  # the opponent's, if it was shown
    game: Game | None = None  # if it may have had other stacks than the league's


def check_decision(game: Game, state: State) -> int:
    """The player to move, or an InputError if there is nobody to advise."""
    player = int(game.player(state[None])[0])
    if player == TERMINAL:
        raise InputError("the game is over, so there is no move to make; give an earlier position")
    if player == CHANCE:
        outcomes = list(game.legal_moves(state))
        raise InputError(f"chance moves next; add its outcome to the moves, such as {outcomes[0]}")
    return player


def read_question(
    game: Game,
    position: str | None,
    moves: str | Sequence[str],
    hand: str | None,
    board: str | None = None,
    any_hand: bool = False,
) -> Position:
    """The decision that a user describes. It needs no hand with `any_hand`, or if one is forced."""
    rules = with_private_states(game)
    if board:
        moves = rules.with_board(moves if isinstance(moves, str) else " ".join(moves), board)
    states, branches = game.history(position, moves)
    if position and rules.num_private > 1:
        raise InputError("the ranges depend on the whole history; give the moves, not a position")
    state, seat = states[-1], check_decision(game, states[-1])
    if hand is not None:
        return Position(state, tuple(branches), rules.parse_private(state, seat, hand))
    possible = np.flatnonzero(rules.possible(state[None])[0, seat]).tolist()
    if len(possible) > 1 and not any_hand:
        example = rules.format_private(seat, possible[0])
        raise InputError(f"the answer depends on the mover's hand; give one, such as {example}")
    return Position(state, tuple(branches), possible[0])


def check_floor(purify: bool, floor: float | None) -> float:
    """The least probability that a move keeps. Above 1, only the likeliest move is left."""
    if purify and floor is not None:
        raise InputError("give either purify or a threshold, not both")
    if floor is not None and not 0 <= floor <= 1:
        raise InputError(f"the threshold is {floor}; give a probability from 0 to 1")
    return np.inf if purify else floor or 0.0
