"""Self-play for Scotland Yard on a large map.

A game is 150 plies long and a search sees a few of them. So each search's values are corrected by
what the later searches of its game found, as in Retrace(λ) (Munos et al., 2016).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from league.nets.runtime.backend import Columns
from league.recipes.student_of_games.samples import rows_of
from league.recipes.student_of_games.selfplay import ResolvingSelfPlay
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.search import GTCFR
from league.training.config import TrainConfig
from league.training.rollouts import join_columns
from league_base.arrays import Array, Doubles, Ints
from league_envs.games.scotland_yard.searched import SearchedScotlandYard


class Step(NamedTuple):
    """One ply of a game, as the detectives' search saw it."""

    sample: Columns
    expected: Doubles  # [H] Mr X's expected value after the branch that was taken
    # A surprise at each of `targets` passes back to its station in `sources`, by its share.
    sources: Ints
    targets: Ints
    shares: Doubles


def corrected(steps: list[Step], trace: float) -> Columns:
    """The samples of a finished game. Its last step's `expected` is exact."""
    samples = join_columns([step.sample for step in steps])
    evs = samples["evs"].astype(np.float64)
    for ply in range(len(steps) - 2, -1, -1):
        _, expected, sources, targets, shares = steps[ply]
        surprises = shares * (evs[ply + 1] - expected)[targets]
        evs[ply] += trace * np.bincount(sources, surprises, len(expected))
    return samples | {"evs": evs.clip(-1, 1).astype(np.float16)}


class ScotlandYardSelfPlay(ResolvingSelfPlay):
    _rules: SearchedScotlandYard

    def __init__(
        self,
        config: TrainConfig,
        rules: SearchedScotlandYard,
        searcher: Callable[..., GTCFR],
        rng: np.random.Generator,
    ) -> None:
        super().__init__(config, rules, searcher, rng)
        self._steps: list[list[Step]] = [[] for _ in range(config.self_play.games)]

    def _samples_of(self, roots: Roots, solution: Solution) -> Columns:
        return {
            "state": roots.states.astype(np.int16),
            "member": roots.members.copy(),
            "belief": solution.beliefs[:, 0].astype(np.float16),
            "evs": solution.evs[:, 0].astype(np.float16),
        }

    def _learn(self, rows: Array, roots: Roots, solution: Solution, branches: Ints) -> None:
        samples, moves = self._samples_of(roots, solution), self._rules.moves(roots.states)
        players, everywhere = self._rules.player(roots.states), np.arange(self._rules.num_private)
        randomness = self._settings.random_moves
        for at in np.flatnonzero(rows % 2):
            own = np.arange(moves.first[at], moves.first[at + 1])
            taken = own[moves.branch[own] == branches[at]]
            sources, targets = moves.private[taken], moves.next_private[taken]
            shares = solution.policy[at, sources, moves.action[taken]]
            if players[at] == 0:
                shown = np.bincount(sources, shares, len(everywhere))
                shares = shares / np.maximum(shown, shown @ solution.beliefs[at, 0])[sources]
            else:
                sources = targets = everywhere
                drawn = (1 - randomness) * shares + randomness / len(own)
                shares = np.minimum(shares / drawn, 1)
            expected = solution.children.evs[solution.child_index[at, branches[at]], 0].copy()
            step = Step(rows_of(samples, np.array([at])), expected, sources, targets, shares)
            self._steps[rows[at] // 2].append(step)

    def _conclude(self, games: Array) -> None:
        for game in games:
            self._samples.append(corrected(self._steps[game], self._config.self_play.td_lambda))
            self._steps[game] = []
