"""The history protocol: the little that a tabular solver needs to know of a game."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from league_base.arrays import Ints
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame


class Node(NamedTuple):
    player: int  # 0, 1, CHANCE or TERMINAL
    information: str = ""  # the mover's information state
    actions: Sequence[str] = ()
    probabilities: Sequence[float] = ()  # of chance's outcomes
    payoff: float = 0.0  # the first player's, at the end

    @property
    def width(self) -> int:
        return len(self.probabilities if self.player == CHANCE else self.actions)


class HistoryGame(Protocol):
    """A two-player constant-sum game. Histories are any objects that the game likes."""

    @property
    def spec(self) -> str: ...

    @property
    def digest(self) -> str:
        """Of a game that comes from a file; otherwise empty."""

    def root(self) -> Any: ...

    def node(self, history: Any) -> Node: ...

    def child(self, history: Any, index: int) -> Any:
        """The history after action or outcome number `index`. The argument stays as it was."""


def dealt_names(game: HiddenGame, player: int) -> dict[int, str]:
    """The name of each private state that the player can be dealt; empty if there is only one."""
    dealt = np.flatnonzero(game.prior()[player]).tolist()
    return {h: game.format_private(player, h) if len(dealt) > 1 else "" for h in dealt}


def information_name(game: HiddenGame, hand: str, seen: Sequence[str]) -> str:
    """What a player was dealt, then the moves as it saw them, as in `Ks:rc/Qh`."""
    return ":".join(filter(None, [hand, game.join_moves(seen) if seen else ""])) or "start"


class _Play(NamedTuple):
    state: bytes
    dealt: tuple[int, ...] = ()
    held: tuple[int, ...] = ()
    seen: tuple[tuple[str, ...], ...] = ((), ())


class NativeHistories:
    """A `HiddenGame` one history at a time. Chance first deals to each player in turn."""

    digest = ""

    def __init__(self, game: HiddenGame) -> None:
        self.game, self.spec = game, game.spec
        self._hands = [dealt_names(game, player) for player in range(2)]
        self._expand = lru_cache(maxsize=1 << 14)(self._expand_afresh)

    def root(self) -> _Play:
        return _Play(self.game.initial().tobytes())

    def node(self, history: _Play) -> Node:
        return self._expand(history)[0]

    def child(self, history: _Play, index: int) -> _Play:
        node, options = self._expand(history)
        if len(history.dealt) < 2:
            dealt = (*history.dealt, int(options[index, 0]))
            return history._replace(dealt=dealt, held=dealt)
        states, branch = self._states(history), options[index, :1].astype(np.int32)
        shown = self.game.format_move(states[0], int(branch[0]))
        held, seen = list(history.held), [(*moves, shown) for moves in history.seen]
        if node.player != CHANCE:
            held[node.player] = int(options[index, 1])
            seen[node.player] = (*history.seen[node.player], node.actions[index])
        state = self.game.step(states, branch).tobytes()
        return _Play(state, history.dealt, tuple(held), tuple(seen))

    def _states(self, history: _Play) -> np.ndarray:
        return np.frombuffer(history.state, dtype=np.int64)[None].copy()

    def _expand_afresh(self, history: _Play) -> tuple[Node, Ints]:
        """The node, and a row for each option: its branch, and the mover's next private state."""
        game, states = self.game, self._states(history)
        if len(history.dealt) < 2:
            return self._deal(history.dealt)
        player, (first, second) = int(game.player(states)[0]), history.held
        if player == TERMINAL:
            payoff = game.terminal_values(states, self._certain(1, second))[0, 0, first]
            return Node(TERMINAL, payoff=float(payoff)), np.zeros((0, 1), dtype=np.int32)
        if player == CHANCE:
            legal = game.legal(states)[0]
            legal = legal[legal != PAD]
            possible = game.possible(game.step(states.repeat(len(legal), axis=0), legal))
            chances = game.chance(states)[0, : len(legal)].astype(np.float64)
            return _chance(legal, chances * possible[:, 0, first] * possible[:, 1, second])
        moves = game.moves(states)
        mine = moves.private == history.held[player]
        hand = self._hands[player][history.dealt[player]]
        actions = [game.format_action(states[0], action) for action in moves.action[mine].tolist()]
        node = Node(player, information_name(game, hand, history.seen[player]), actions)
        return node, np.stack([moves.branch[mine], moves.next_private[mine]], axis=1)

    def _deal(self, dealt: tuple[int, ...]) -> tuple[Node, Ints]:
        prior, player = self.game.prior(), len(dealt)
        reach = self._certain(0, dealt[0]) if dealt else prior[None]
        weights = prior[player] * self.game.compatible(self.game.initial(), reach)[0, player]
        return _chance(np.arange(len(weights), dtype=np.int32), weights)

    def _certain(self, player: int, private: int) -> np.ndarray:
        reach = np.zeros((1, 2, self.game.num_private))
        reach[0, player, private] = 1
        return reach


def _chance(outcomes: Ints, weights: np.ndarray) -> tuple[Node, Ints]:
    probabilities = (weights[weights > 0] / weights.sum()).tolist()
    return Node(CHANCE, probabilities=probabilities), outcomes[weights > 0, None]
