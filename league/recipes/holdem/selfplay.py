"""Self-play for hold'em: hands that are played out, and first rounds at other stacks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from league.agents.resolving.range_agent import tilts
from league.nets.runtime.backend import Columns
from league.recipes.holdem.inference import HoldemEvaluator, count_prices
from league.recipes.holdem.queries import Query, QueryingSearch
from league.recipes.holdem.samples import policy_sample, value_samples
from league.recipes.student_of_games.config import StudentOfGamesConfig
from league.recipes.student_of_games.samples import TABLE
from league.search.holdem.line import RARE, Line
from league.training.config import TrainConfig
from league.training.driver import SelfPlayDriver
from league_base.arrays import Array
from league_envs.core.game import PAD
from league_envs.core.table import sample_rows
from league_envs.games.holdem.betting import STACK
from league_envs.games.holdem.searched import SearchedHoldem


class HoldemSelfPlay(SelfPlayDriver):
    """No search is told the cards that were dealt. Two seats with one member share their searches.

    `evaluator` takes one network's weights, or those of the live and the frozen one.
    """

    table = TABLE

    def __init__(
        self,
        config: TrainConfig,
        rules: SearchedHoldem,
        evaluator: Callable[..., HoldemEvaluator],
        rng: np.random.Generator,
    ) -> None:
        super().__init__(config, rng)
        self._rules, self._new_evaluator = rules, evaluator
        self._settings = config.section("sound", StudentOfGamesConfig)
        self._ended: Array | None = None  # games that wait for the next parameters to be seated
        # For each game and member, its line and how many branches that has followed.
        self._lines: list[dict[int, tuple[Line, int]]] = [{} for _ in range(config.self_play.games)]
        self._queries: list[list[Query]] = [[] for _ in range(config.population.members)]
        even, prices = rules.prior()[None], count_prices(config.network)
        self._blank = value_samples(rules, rules.initial(), even, even, even, 0, prices)

    def _advance(self) -> int:
        """Move every game by one ply, solve a first round, and then all the queries."""
        if self._ended is not None:
            self._begin(self._ended)
        weights, frozen = self._parameters.weights, self._pairing.snapshot
        self._network = self._new_evaluator(*([weights] if frozen is None else [weights, frozen]))
        self._ended = ended = self._play_ply()
        self._report(ended, self._info["payoff"][ended])
        for game in ended.tolist() if self._config.self_play.records else ():
            self._record(game, None, self._info["branches"][game], self._info["payoff"][game])
        self._open_at_another_stack()
        for member in range(len(self._queries)):
            self._samples += self._search(member).solve_queries()
        solved = sum(int(samples["weight"].any(axis=(1, 2)).sum()) for samples in self._samples)
        return (solved + len(self._lines)) * self._config.search.simulations

    def _begin(self, games: Array) -> None:
        super()._begin(games)
        for game in games:
            self._lines[game].clear()

    def _search(self, member: int) -> QueryingSearch:
        """A frozen member's queries are left behind."""
        count, reward = len(self._queries), self._parameters.intrinsic_reward
        tilt = tilts(self._rules, self._config, reward)[member % count]
        asking = (self._settings.queries, self._queries[member]) if member < count else (0.0, [])
        budget = self._config.search.simulations
        return QueryingSearch(
            self._rules, self._network, member, tilt, budget, asking[0], self._rng, asking[1]
        )

    def _open_at_another_stack(self) -> None:
        rules, state = self._rules, self._rules.initial()[0]
        if (least := rules.config.least_stack) and least * rules.big_blind < rules.max_payoff:
            depth = self._rng.uniform(*np.log([least * rules.big_blind, rules.max_payoff]))
            state[STACK : STACK + 2] = round(np.exp(depth))
        self._learn_play(
            Line.start(self._search(int(self._rng.integers(len(self._queries)))), state)
        )

    def _play_ply(self) -> Array:
        """Some moves are drawn evenly, and some are bets of any size. Returns the ended games."""
        games, movers, states = (
            np.arange(len(self._lines)),
            self._info["player"],
            self._info["state"],
        )
        rng, settings = self._rng, self._settings
        actions = self._rules.odd_branches(states, rng.random(len(games)))
        for game in games.tolist():
            line = self._line(game, int(self._pairing.members[game, movers[game]]))
            self._learn_play(line)
            if actions[game] == PAD or rng.random() >= settings.odd_moves:
                shares = line.policy[self._info["private"][game]]
                shares = shares + settings.random_moves * (1 / len(shares) - shares)
                actions[game] = line.branches[sample_rows(shares[None], rng)[0]]
        _, _, is_over, _, self._info = self._env.step(actions)
        self._count_moves(games, movers, self._game.step(states, actions))
        return np.flatnonzero(is_over)

    def _line(self, game: int, member: int) -> Line:
        lines, branches = self._lines[game], self._env.table.branches[game]
        search = self._search(member)
        line, done = lines.get(member) or (Line.start(search, self._rules.initial()[0]), 0)
        line = replace(line, search=search)  # with the newest weights
        for branch in branches[done:]:
            line = line.after(branch)
        lines[member] = line, len(branches)
        return line

    def _learn_play(self, line: Line) -> None:
        """At this decision, and at each that the same solution holds after one more move."""
        if (member := line.search.member) < len(self._queries):
            tree, reach = line.solution.tree, line.solution.reach
            common = RARE * line.solution.ranges[line.mover].sum()
            nodes = range(*tree.children(line.node).indices(len(reach)))
            later = [n for n in nodes if n in tree.decision_at and reach[n].sum() > 2 * common]
            lines = [line, *(line.after(int(tree.branches[node])) for node in later)]
            samples: list[Columns] = [policy_sample(each, member, self._blank) for each in lines]
            self._samples += samples
