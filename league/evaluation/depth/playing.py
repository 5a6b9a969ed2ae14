"""Playing one game, and noting at each turn how much of a choice the mover had."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from league.evaluation.depth.formula import Turn
from league_base.arrays import Array, Bools, Doubles, Ints, State
from league_envs.core.game import PAD, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.table import open_table, sample_rows

MAX_TURNS = 1000  # A longer game is measured on these.


class Position(NamedTuple):
    """All that the mover knows."""

    state: State
    branches: tuple[int, ...]
    mover: int
    hand: int
    belief: Doubles  # [H] over the opponent's private state


class Judgement(NamedTuple):
    actions: Ints
    is_legitimate: Bools
    weights: Array  # The move is drawn in proportion to these.
    lookahead: int
    policy: Array | None = None  # [H, A] for every hand, if the opponent can reason from it.


Judge = Callable[[Position], Judgement]


def play(
    game: Game, judge: Judge, hidden_factor: float | None, rng: np.random.Generator
) -> list[Turn]:
    table = open_table(game, 1, rng)
    beliefs = _Beliefs(game) if isinstance(game, HiddenGame) else None
    turns: list[Turn] = []
    while (mover := int(table.player()[0])) != TERMINAL and len(turns) < MAX_TURNS:
        state, hand = table.states[0].copy(), int(table.privates[0, mover])
        history = tuple(table.branches[0])
        belief = beliefs.of(state, mover, hand) if beliefs else np.ones(1)
        found = judge(Position(state, history, mover, hand, belief))
        kinds = np.arange(len(found.actions)) if beliefs else _kinds(game, state, found.actions)
        factor = 1 + beliefs.hidden_share(belief) if beliefs else 1
        counts = len(set(kinds.tolist())), len(set(kinds[found.is_legitimate].tolist()))
        turns.append(
            Turn(*counts, found.lookahead, factor if hidden_factor is None else hidden_factor)
        )
        table.play(found.actions[sample_rows(found.weights[None], rng)])
        if beliefs:
            beliefs.follow(state, mover, table.branches[0][len(history)], found.policy)
    return turns


def legal_of(game: Game, state: State) -> Ints:
    legal = game.legal(state[None])[0]
    return legal[legal != PAD]


def _kinds(game: Game, state: State, moves: Ints) -> Array:
    """Moves are of one kind if they lead to the same position, up to a symmetry."""
    children, count = game.step(state[None].repeat(len(moves), axis=0), moves), game.num_symmetries
    symmetries = np.tile(np.arange(count, dtype=np.int32), len(moves))
    names = list(map(game.identify, game.transform(children.repeat(count, axis=0), symmetries)))
    least = [min(names[at : at + count]) for at in range(0, len(names), count)]
    return np.array([least.index(name) for name in least])


class _Beliefs:
    """Each player's reach, by Bayes' rule. Without a policy, all of a hand's moves count alike."""

    def __init__(self, game: HiddenGame) -> None:
        self._game, self._reach = game, game.prior().copy()
        is_dealt = (self._reach > 0).astype(np.float64)
        deals = is_dealt[0] @ game.compatible(game.initial(), is_dealt[None])[0, 0]
        self._most_entropy = np.log(max(deals, game.num_private * game.secret_actions, 2))

    def of(self, state: State, seat: int, hand: int) -> Doubles:
        certain = np.zeros((1, *self._reach.shape))
        certain[0, seat, hand] = 1
        belief = self._reach[1 - seat] * self._game.compatible(state[None], certain)[0, 1 - seat]
        return belief / belief.sum()

    def hidden_share(self, belief: Doubles) -> float:
        """The mover's uncertainty, as a share of an onlooker's who has seen nothing."""
        shares = belief[belief > 0]
        return float(np.clip(-(shares @ np.log(shares)) / self._most_entropy, 0, 1))

    def follow(self, state: State, mover: int, branch: int, policy: Array | None) -> None:
        moves = self._game.moves(state[None])
        if policy is None:
            chances = 1 / np.bincount(moves.private)[moves.private]
        else:
            chances = policy[moves.private, moves.action]
        weights = self._reach[mover, moves.private] * chances * (moves.branch == branch)
        reach = np.bincount(moves.next_private, weights, self._game.num_private)
        self._reach[mover] = reach / reach.sum()
