"""Games played by re-solving, and the queries that their searches leave behind.

The network must be right on the ranges that CFR passes through, not only on those that play
reaches. So searches keep a sample of their leaf queries, a query solver searches each of those in
turn, and that solver's own queries join the queue.
"""

from collections.abc import Callable
from math import ceil

import numpy as np

from league.agents.resolving.range_agent import tilts
from league.nets.runtime.backend import Columns
from league.recipes.student_of_games.config import StudentOfGamesConfig
from league.recipes.student_of_games.samples import TABLE, AwaitedOutcomes, rows_of, samples_of
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.following import follow
from league.search.gtcfr.search import GTCFR
from league.training.config import TrainConfig
from league.training.driver import SelfPlayDriver
from league.training.rollouts import ActorParameters, join_columns
from league_base.arrays import Array, Ints
from league_envs.core.game import PAD
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.table import sample_rows


class ResolvingSelfPlay(SelfPlayDriver):
    """Each seat re-solves for itself, and no search is told the private states that were dealt.

    `searcher` takes the tilts, and one network's weights or those of the live and the frozen one.
    """

    table = TABLE

    def __init__(
        self,
        config: TrainConfig,
        rules: HiddenGame,
        searcher: Callable[..., GTCFR],
        rng: np.random.Generator,
    ) -> None:
        super().__init__(config, rng)
        self._rules, self._new_searcher, count = rules, searcher, config.self_play.games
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
        self._catch_up()
        self._ended = ended = self._play_ply()
        payoffs = self._info["payoff"][ended]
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
        searcher = self._new_searcher(leanings, *networks)
        return searcher.with_expansions(self._settings.expansions_per_update)

    def _catch_up(self) -> None:
        """Re-solve through the chance moves that the environment has made by itself."""
        histories = self._env.table.branches
        while len(behind := np.flatnonzero(self._followed < [len(h) for h in histories])):
            rows = both_seats(behind)
            searched = self._needing_search(rows)
            solution = self._think(self._roots.take(searched)) if len(searched) else None
            self._follow(rows, searched, solution, histories)

    def _play_ply(self) -> Array:
        """Returns the games that have ended."""
        roots, games = self._roots, np.arange(len(self._roots.states) // 2)
        searched = self._needing_search(rows := both_seats(games))
        solution = self._think(roots.take(searched))
        own, held = 2 * games + self._info["player"], self._info["private"]
        actions = self._draw(own, held, solution.policy[np.searchsorted(searched, own), held])
        self._privates = self._env.table.privates.copy()
        ended = np.flatnonzero(self._take(actions))
        self._follow(rows, searched, solution, self._info["branches"])
        self._conclude(ended)
        return ended

    def _needing_search(self, rows: Array) -> Array:
        seats, states = (rows % 2).astype(np.int32), self._roots.states[rows]
        return rows[self._rules.needs_search(states, seats, np.full_like(seats, PAD))]

    def _draw(self, rows: Array, held: Ints, policy: Array) -> Array:
        """The movers' actions in the whole game, from `policy` [G, A] or at random."""
        states, is_legal = self._roots.states[rows], np.zeros(policy.shape, bool)
        moves = self._rules.moves(states)
        games = np.arange(len(rows)).repeat(np.diff(moves.first))
        is_own = moves.private == held[games]
        is_legal[games[is_own], moves.action[is_own]] = True
        uniform = is_legal / is_legal.sum(axis=1, keepdims=True)
        drawn = sample_rows(policy + self._settings.random_moves * (uniform - policy), self._rng)
        return np.array(list(map(self._rules.real_action, states, held, drawn)), np.int32)

    def _take(self, actions: Array) -> Array:
        games, movers = np.arange(len(actions)), self._info["player"]
        states, seen = self._info["state"], [len(h) for h in self._env.table.branches]
        _, _, is_over, _, self._info = self._env.step(actions)
        shown = [history[at] for history, at in zip(self._info["branches"], seen, strict=True)]
        reached = self._game.step(states, np.array(shown, np.int32))  # before chance has moved
        self._count_moves(games, movers, reached)
        return is_over

    def _follow(
        self, rows: Array, searched: Array, solution: Solution | None, histories: list[list[int]]
    ) -> None:
        """Take `rows` through their next branches. `solution` is of those that were `searched`."""
        branches = np.array([histories[g][self._followed[g]] for g in rows // 2], np.int32)
        roots, is_searched = self._roots, np.isin(rows, searched)
        if solution is not None:
            taken = branches[is_searched]
            self._learn(searched, roots.take(searched), solution, taken)
            roots.put(searched, solution.after(np.arange(len(taken)), taken, searched % 2))
        if len(passed := rows[~is_searched]):
            taken = branches[~is_searched]
            roots.put(passed, follow(self._searcher, roots.take(passed), taken, passed % 2))
        self._followed[rows[::2] // 2] += 1

    def _learn(self, rows: Array, roots: Roots, solution: Solution, branches: Ints) -> None:
        """From the searches of one ply, after which `branches` were taken."""
        self._samples.append(samples := self._samples_of(roots, solution))
        is_awaited = self._rng.random(len(rows)) < self._settings.outcome_share
        for at in np.flatnonzero(is_awaited & (samples["player"] == rows % 2)):
            game = rows[at] // 2
            self._outcomes.add(game, rows_of(samples, np.array([at])), self._privates[game])

    def _conclude(self, games: Array) -> None:
        """These games have ended."""
        self._samples += self._outcomes.settle(games, self._info["payoff"][games])

    def _samples_of(self, roots: Roots, solution: Solution) -> Columns:
        return samples_of(self._rules, roots, solution)

    def _think(self, roots: Roots, queries: float | None = None) -> Solution:
        """Queues on average `queries` of each search's questions; by default as many as in play."""
        queries = self._settings.queries if queries is None else queries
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

    def _solve(self, queries: Roots) -> Solution:
        solution = self._think(queries, self._settings.recursive_queries)
        self._samples.append(self._samples_of(queries, solution))
        return solution


def both_seats(games: Array) -> Array:
    return (2 * games[:, None] + np.arange(2)).ravel()
