"""Self-play in a game that is searched in a smaller form than it is played."""

import numpy as np

from league.recipes.student_of_games.selfplay import ResolvingSelfPlay, both_seats
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.following import follow
from league_base.arrays import Array, Ints
from league_envs.core.game import PAD
from league_envs.core.searched import SearchedGame
from league_envs.core.table import sample_rows


class LargeSelfPlay(ResolvingSelfPlay):
    """A seat searches only where it must, and now and then both are offered an odd branch."""

    _rules: SearchedGame

    def _play_in_the_dark(self) -> Array:
        self._catch_up()
        rules, settings, roots, rng = self._rules, self._settings, self._roots, self._rng
        games = np.arange(len(roots.states) // 2)
        seats = np.tile(np.arange(2, dtype=np.int32), len(games))
        odd = rules.odd_branches(roots.states[::2], rng.random(len(games)))
        odd[rng.random(len(games)) >= settings.odd_moves] = PAD
        roots.states[:] = rules.offer(roots.states, odd.repeat(2))
        is_searched = rules.needs_search(roots.states, seats, np.full_like(seats, PAD))
        rows = np.flatnonzero(is_searched)
        solution = self._think(searched := roots.take(rows), settings.queries)
        held, own = self._info["private"], 2 * games + self._info["player"]
        policy = solution.policy[np.searchsorted(rows, own), held]
        real = np.array(list(map(rules.real_actions, roots.states[own], held)))
        uniform = (real != PAD) / (real != PAD).sum(axis=1, keepdims=True)
        drawn = sample_rows(policy + settings.random_moves * (uniform - policy), rng)
        is_over = self._take(real[games, drawn])
        branches = self._next_branches(np.arange(len(seats)), self._info["branches"])
        self._learn(rows, searched, solution, branches[rows])
        self._conclude(np.flatnonzero(is_over))
        roots.put(rows, solution.after(np.arange(len(rows)), branches[rows], seats[rows]))
        self._pass(np.flatnonzero(~is_searched), branches[~is_searched])
        self._followed += 1
        return is_over

    def _learn(self, rows: Array, roots: Roots, solution: Solution, branches: Ints) -> None:
        """From the searches of one ply, after which `branches` were taken."""
        self._samples.append(self._samples_of(roots, solution))

    def _conclude(self, games: Array) -> None:
        """These games have ended."""

    def _catch_up(self) -> None:
        histories = self._env.table.branches
        while len(behind := np.flatnonzero(self._followed < [len(h) for h in histories])):
            rows = both_seats(behind)
            self._pass(rows, self._next_branches(rows, histories))
            self._followed[behind] += 1

    def _pass(self, rows: Array, branches: Array) -> None:
        if len(rows):
            self._roots.put(
                rows, follow(self._searcher, self._roots.take(rows), branches, rows % 2)
            )
