"""Perft without listing every bet and every board."""

from collections import Counter

import numpy as np

from league_base.arrays import Ints, State
from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.games.holdem import betting
from league_envs.games.holdem.betting import BOARD, CALL, DEAL, DEALT, FOLD, RAISE, TURN
from league_envs.games.holdem.cards import CARD_BITS, DECK

MAX_POSITIONS = 300_000


def count_paths(state: State, depth: int) -> int:
    """The betting never depends on the board, so one card stands for all that could come."""
    paths_to, visited = Counter({state.tobytes(): 1}), 0
    for _ in range(depth - 1):
        parents = [(np.frombuffer(key, np.int64).copy(), n) for key, n in paths_to.items()]
        visited += sum(1 if s[TURN] == CHANCE else _count_branches(s) for s, _ in parents)
        if visited > MAX_POSITIONS:
            raise InputError(
                f"depth {depth} passes the limit of {MAX_POSITIONS:,} betting positions; "
                "choose a smaller depth, or smaller stacks"
            )
        paths_to = Counter()
        for parent, paths in parents:
            branches = _distinct_branches(parent)
            for child in betting.step(parent[None].repeat(len(branches), axis=0), branches):
                paths_to[child.tobytes()] += paths * _count_branches(parent) // len(branches)
    if depth == 0:
        return 1
    return sum(n * _count_branches(np.frombuffer(k, np.int64).copy()) for k, n in paths_to.items())


def _count_branches(state: State) -> int:
    if state[TURN] < 0:
        return int(DECK - state[DEALT]) if state[TURN] == CHANCE else 0
    least, most = betting.raise_limits(state[None], 0)
    return betting.may_fold(state[None], 0) + 1 + most - least + 1


def _distinct_branches(state: State) -> Ints:
    if state[TURN] == TERMINAL:
        return np.empty(0, np.int32)
    if state[TURN] == CHANCE:
        return (DEAL + np.flatnonzero(CARD_BITS & state[BOARD] == 0)[:1]).astype(np.int32)
    least, most = betting.raise_limits(state[None], 0)
    passive = [FOLD, CALL] if betting.may_fold(state[None], 0) else [CALL]
    return np.concatenate([passive, RAISE + np.arange(least, most + 1)]).astype(np.int32)
