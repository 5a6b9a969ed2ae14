"""Games played by re-solving, and the queries that their searches leave behind.

The network must be right on the ranges that CFR passes through, not only on those that play
reaches. So searches keep a sample of their leaf queries, a query solver searches each of those in
turn, and that solver's own queries join the queue.
"""

from collections.abc import Callable
from math import ceil

import numpy as np

from league.agents.resolving.agent import tilts
from league.nets.runtime.backend import Columns
from league.recipes.student_of_games.config import StudentOfGamesConfig
from league.recipes.student_of_games.samples import TABLE, AwaitedOutcomes, rows_of, samples_of
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.evaluator import Evaluator
from league.search.gtcfr.search import GTCFR
from league.training.config import TrainConfig
from league.training.driver import SelfPlayDriver
from league.training.rollouts import ActorParameters, join_columns
from league_base.arrays import Array, Doubles
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.table import sample_rows


class ResolvingSelfPlay(SelfPlayDriver):
    """Each seat re-solves for itself, and no search is told the private states that were dealt.

    `evaluator` takes one network's weights, or those of the live and the frozen one.
    """

    table = TABLE

    def __init__(
        self,
        config: TrainConfig,
        rules: HiddenGame,
        evaluator: Callable[..., Evaluator],
        rng: np.random.Generator,
    ) -> None:
        super().__init__(config, rng)
        self._rules, self._evaluator, count = rules, evaluator, config.self_play.games
        self._settings = config.section("sound", StudentOfGamesConfig)
        self._ended: Array | None = None  # games that wait for the next parameters to be seated
        self._roots = Roots.fresh(rules, rules.initial(2 * count))  # Game g has rows 2g and 2g + 1.
        self._followed = np.zeros(count, int)  # how many of each game's branches its roots know
        self._outcomes = AwaitedOutcomes(count)
        self._queue: list[Roots] = []

    def _advance(self) -> int:
        """Move every game by one ply, and solve the queries that are waiting."""
        if self._ended is not None:
            self._begin(self._ended)
        self._searcher = self._searcher_for(self._parameters)
        if self._rules.num_private == 1:
            played = self._move(*self._think_in_the_open())
        else:
            played = self._play_in_the_dark()
        self._ended = ended = np.flatnonzero(played)
        payoffs = self._info["payoff"][ended]
        self._samples += self._outcomes.settle(ended, payoffs)
        self._solve_queries()
        samples = join_columns(self._samples)
        is_live = samples.get("member", np.zeros(0)) < self._config.population.members
        self._samples = [rows_of(samples, is_live)]
        self._report(ended, payoffs)
        for game in ended.tolist() if self._config.self_play.records else ():
            self._record(game, None, self._info["branches"][game], self._info["payoff"][game])
        return self._searcher.spent["searches"] * self._config.search.simulations

    def _begin(self, games: Array) -> None:
        super()._begin(games)
        rules, members = self._rules, self._pairing.members[games].ravel()
        fresh = Roots.fresh(rules, rules.initial(len(members)), members)
        self._roots.put(both_seats(games), fresh)
        self._followed[games] = 0

    def _searcher_for(self, parameters: ActorParameters) -> GTCFR:
        config, rules, frozen = self._config, self._rules, self._pairing.snapshot
        networks = [parameters.weights] if frozen is None else [parameters.weights, frozen]
        leanings = np.tile(tilts(rules, config, parameters.intrinsic_reward), (len(networks), 1))
        searcher = GTCFR(rules, self._evaluator(*networks), config.gtcfr, leanings)
        return searcher.with_expansions(self._settings.expansions_per_update)

    def _think_in_the_open(self) -> tuple[Doubles, Columns]:
        """With perfect information there is nothing to carry over, so only the mover searches."""
        movers = self._info["player"]
        members = self._pairing.members[np.arange(len(movers)), movers]
        roots = Roots.fresh(self._rules, self._info["state"], members)
        solution, samples = self._search(roots, self._settings.queries)
        return solution.policy, samples

    def _play_in_the_dark(self) -> Array:
        self._catch_up()
        rows = np.arange(len(self._roots.states))
        solution, samples = self._search(self._roots, self._settings.queries)
        own = rows[::2] + self._info["player"]
        is_over = self._move(solution.policy[own], rows_of(samples, own))
        self._follow(rows, solution, self._info["branches"])
        return is_over

    def _catch_up(self) -> None:
        """Re-solve through the chance moves that the environment has made by itself."""
        histories = self._env.table.branches
        while len(behind := np.flatnonzero(self._followed < [len(h) for h in histories])):
            rows = both_seats(behind)
            solution, _ = self._search(self._roots.take(rows), self._settings.queries)
            self._follow(rows, solution, histories)

    def _move(self, policies: Doubles, samples: Columns) -> Array:
        """Play from each mover's [H, A] policy. Returns whether each game has ended."""
        settings, games = self._settings, np.arange(len(policies))
        awaited = games[self._rng.random(len(games)) < settings.outcome_share]
        self._outcomes.add(awaited, samples, self._env.table.privates)
        mask, policy = self._info["action_mask"], policies[games, self._info["private"]]
        uniform = mask / mask.sum(axis=1, keepdims=True)
        return self._take(
            sample_rows(policy + settings.random_moves * (uniform - policy), self._rng)
        )

    def _take(self, actions: Array) -> Array:
        games, movers = np.arange(len(actions)), self._info["player"]
        states, seen = self._info["state"], [len(h) for h in self._env.table.branches]
        _, _, is_over, _, self._info = self._env.step(actions)
        shown = [history[at] for history, at in zip(self._info["branches"], seen, strict=True)]
        reached = self._game.step(states, np.array(shown, np.int32))  # before chance has moved
        self._count_moves(games, movers, reached)
        return is_over

    def _follow(self, rows: Array, solution: Solution, histories: list[list[int]]) -> None:
        branches = self._next_branches(rows, histories)
        self._roots.put(rows, solution.after(np.arange(len(rows)), branches, rows % 2))
        self._followed[rows[::2] // 2] += 1

    def _next_branches(self, rows: Array, histories: list[list[int]]) -> Array:
        return np.array([histories[game][self._followed[game]] for game in rows // 2], np.int32)

    def _samples_of(self, roots: Roots, solution: Solution) -> Columns:
        return samples_of(self._rules, roots, solution)

    def _search(self, roots: Roots, queries: float) -> tuple[Solution, Columns]:
        solution = self._think(roots, queries)
        self._samples.append(self._samples_of(roots, solution))
        return solution, self._samples[-1]

    def _think(self, roots: Roots, queries: float) -> Solution:
        """Queues on average `queries` of each search's questions."""
        seeds, slots = self._rng.integers(2**63, size=len(roots.states)), ceil(queries)
        solution = self._searcher.search(roots, self._config.search.simulations, seeds, slots)
        asked = solution.queries
        is_kept = self._rng.random(len(asked.states)) * slots < queries
        self._queue.append(asked.take(is_kept & (asked.members < self._config.population.members)))
        return solution

    def _solve_queries(self) -> None:
        roots, self._queue = Roots.join(self._queue), []
        if len(roots.states):
            self._solve(roots)

    def _solve(self, queries: Roots) -> None:
        self._search(queries, self._settings.recursive_queries)


def both_seats(games: Array) -> Array:
    return (2 * games[:, None] + np.arange(2)).ravel()
