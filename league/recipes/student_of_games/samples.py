"""What the network learns from: the values and policies that searches found."""

import numpy as np

from league.nets.runtime.backend import Columns
from league.search.gtcfr.beliefs import Roots, Solution
from league_base.arrays import Array, Floats, Ints
from league_envs.core.hidden_game import HiddenGame

TABLE = "beliefs"
_LEAST_SHARE = 1e-4  # A legal move stays above 0 in half precision, which marks it as legal.


def samples_of(game: HiddenGame, roots: Roots, solution: Solution) -> Columns:
    """One for each search. Every possible private state has a target, however unlikely it is."""
    policy = np.where(solution.policy > 0, np.maximum(solution.policy, _LEAST_SHARE), 0)
    return {
        "state": roots.states[:, : game.feature_width].copy(),
        "player": game.player(roots.states),
        "stake": _single(game.at_stake(roots.states)),
        "member": roots.members.copy(),
        "beliefs": _single(solution.beliefs),
        "compatible": _single(game.compatible(roots.states, solution.beliefs)),
        "evs": _single(solution.evs),
        "has_target": game.possible(roots.states),
        "policy": policy.astype(np.float16),
    }


def rows_of(samples: Columns, rows: Array) -> Columns:
    return {name: column[rows] for name, column in samples.items()}


class AwaitedOutcomes:
    """Samples whose value target will be the game's result, for the private states really held."""

    def __init__(self, games: int) -> None:
        self._waiting: list[list[Columns]] = [[] for _ in range(games)]

    def add(self, game: int, sample: Columns, privates: Ints) -> None:
        held = privates[:, None] == np.arange(sample["evs"].shape[2])
        self._waiting[game].append(sample | {"has_target": held[None]})

    def settle(self, games: Array, payoffs: Floats) -> list[Columns]:
        settled = []
        for game, payoff in zip(games, payoffs, strict=True):
            sides = np.array([[payoff], [-payoff]], np.float32)
            settled += [s | {"evs": s["has_target"] * sides} for s in self._waiting[game]]
            self._waiting[game] = []
        return settled


def _single(values: Array) -> Floats:
    """Single precision without its subnormal numbers, which are very slow to multiply."""
    return np.where(np.abs(values) > 1e-9, values, 0).astype(np.float32)
