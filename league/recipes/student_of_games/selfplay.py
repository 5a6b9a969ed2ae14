"""Sound self-play: games played by re-solving, and the queries that their searches leave behind.

The network must be right on the ranges that CFR passes through, not only on those that play
reaches. So searches keep a sample of their leaf queries, a query solver searches each of those in
turn, and that solver's own queries join the queue.
"""

from math import ceil

import numpy as np

from league.evaluation.matches.records import seat_names
from league.recipes.student_of_games.evaluators import evaluator_for
from league.recipes.student_of_games.samples import TABLE, AwaitedOutcomes, rows_of, samples_of
from league.recipes.student_of_games.searched_rules import searched_rules
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.search import GTCFR
from league.team.payoff_table import Results
from league.team.resolving_team import tilts
from league.training.config import TrainConfig
from league.training.method import ActorParameters, Columns, Rollout, join_columns
from league.training.pairing import Pairing
from league_envs._util.arrays import Array, Doubles, Floats
from league_envs.core.registry import make_game
from league_envs.core.table import sample_rows
from league_envs.wrappers.vector import GameVectorEnv


class ResolvingSelfPlay:
    """Each seat re-solves for itself, and no search is told the private states that were dealt."""

    def __init__(self, config: TrainConfig, rng: np.random.Generator) -> None:
        self._config, self._rng, count = config, rng, config.self_play.games
        self._game = make_game(config.game)
        self._rules = rules = searched_rules(config)
        self._env = GameVectorEnv(self._game, count)
        _, self._info = self._env.reset(seed=int(rng.integers(2**63)))
        self._pairing = Pairing(config.population, count, rng)
        self._new = np.arange(count)  # games whose members are not seated yet
        self._roots = Roots.fresh(rules, rules.initial(2 * count))  # Game g has rows 2g and 2g + 1.
        self._followed = np.zeros(count, int)  # how many of each game's branches its roots know
        self._occupancies = np.zeros((count, 2, rules.occupancy_size), np.float32)
        self._moves_made = np.zeros((count, 2, 1), np.float32)
        self._outcomes = AwaitedOutcomes(count)
        self._queue: list[Roots] = []
        self._samples: list[Columns] = []

    def play(self, parameters: ActorParameters) -> Rollout:
        """Move every game by one ply, and solve the queries that are waiting."""
        self._begin(self._new, parameters)
        self._searcher = self._searcher_for(parameters)
        if self._rules.num_private == 1:
            played = self._move(*self._think_in_the_open())
        else:
            played = self._play_in_the_dark()
        self._new = ended = np.flatnonzero(played)
        payoffs = self._info["payoff"][ended]
        self._samples += self._outcomes.settle(ended, payoffs)
        self._solve_queries()
        samples, self._samples = join_columns(self._samples), []
        is_live = samples.get("member", np.zeros(0)) < self._config.population.members
        simulations = self._searcher.spent["searches"] * self._config.search.simulations
        recorded = ended.tolist() if self._config.self_play.records else []
        records = "".join(map(self._record, recorded))
        table = {TABLE: rows_of(samples, is_live)}
        return Rollout(table, self._results(ended, payoffs), simulations, records)

    def _begin(self, games: Array, parameters: ActorParameters) -> None:
        self._pairing.seat(games, parameters)
        rules, members = self._rules, self._pairing.members[games].ravel()
        fresh = Roots.fresh(rules, rules.initial(len(members)), members)
        self._roots.put(both_seats(games), fresh)
        self._followed[games] = self._occupancies[games] = self._moves_made[games] = 0

    def _searcher_for(self, parameters: ActorParameters) -> GTCFR:
        config, rules, frozen = self._config, self._rules, self._pairing.snapshot
        networks = [parameters.weights] if frozen is None else [parameters.weights, frozen]
        members = config.population.members
        evaluator = evaluator_for(rules, config.network, members, *networks)
        leanings = np.tile(tilts(rules, config, parameters.intrinsic_reward), (len(networks), 1))
        searcher = GTCFR(rules, evaluator, config.gtcfr, leanings)
        return searcher.paced(config.sound.expansions_per_update)

    def _think_in_the_open(self) -> tuple[Doubles, Columns]:
        """With perfect information there is nothing to carry over, so only the mover searches."""
        movers = self._info["player"]
        members = self._pairing.members[np.arange(len(movers)), movers]
        roots = Roots.fresh(self._rules, self._info["state"], members)
        solution, samples = self._search(roots, self._config.sound.queries)
        return solution.policy, samples

    def _play_in_the_dark(self) -> Array:
        self._catch_up()
        rows = np.arange(len(self._roots.states))
        solution, samples = self._search(self._roots, self._config.sound.queries)
        own = rows[::2] + self._info["player"]
        is_over = self._move(solution.policy[own], rows_of(samples, own))
        self._follow(rows, solution, self._info["branches"])
        return is_over

    def _catch_up(self) -> None:
        """Re-solve through the chance moves that the environment has made by itself."""
        histories = self._env.table.branches
        while len(behind := np.flatnonzero(self._followed < [len(h) for h in histories])):
            rows = both_seats(behind)
            solution, _ = self._search(self._roots.take(rows), self._config.sound.queries)
            self._follow(rows, solution, histories)

    def _move(self, policies: Doubles, samples: Columns) -> Array:
        """Play from each mover's [H, A] policy. Returns whether each game has ended."""
        sound, games = self._config.sound, np.arange(len(policies))
        awaited = games[self._rng.random(len(games)) < sound.outcome_share]
        self._outcomes.add(awaited, samples, self._env.table.privates)
        mask, policy = self._info["action_mask"], policies[games, self._info["private"]]
        uniform = mask / mask.sum(axis=1, keepdims=True)
        return self._take(sample_rows(policy + sound.random_moves * (uniform - policy), self._rng))

    def _take(self, actions: Array) -> Array:
        games, movers = np.arange(len(actions)), self._info["player"]
        states, seen = self._info["state"], [len(h) for h in self._env.table.branches]
        _, _, is_over, _, self._info = self._env.step(actions)
        shown = [history[at] for history, at in zip(self._info["branches"], seen, strict=True)]
        reached = self._game.step(states, np.array(shown, np.int32))  # before chance has moved
        self._occupancies[games, movers] += self._game.occupancy(reached, movers)
        self._moves_made[games, movers] += 1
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
        self._search(queries, self._config.sound.recursive_queries)

    def _results(self, games: Array, payoffs: Floats) -> Results:
        moves = self._moves_made[games]
        occupancies: Array = self._occupancies[games] / np.where(moves > 0, moves, np.nan)
        return Results(self._pairing.members[games], payoffs, occupancies)

    def _record(self, game: int) -> str:
        count, payoff = self._config.population.members, self._info["payoff"][game]
        names = [
            f"member {m % count}{' (snapshot)' * (m >= count)}"
            for m in self._pairing.members[game].tolist()
        ]
        tags = {"Event": "self-play", **dict(zip(seat_names(self._game), names, strict=True))}
        tags["Result"] = "1-0" if payoff > 0 else "0-1" if payoff else "1/2-1/2"
        return self._game.format_record(None, self._info["branches"][game], tags)


def both_seats(games: Array) -> Array:
    return (2 * games[:, None] + np.arange(2)).ravel()
