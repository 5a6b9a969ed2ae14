"""A league that solves for whole ranges: its members' tilts, its selector, and its advice.

Trained member i solves the game with a small zero-sum tilt toward its own diversity features, so
its exploitability rises by at most the tilt's range. Member 0 has none. In poker, the members after
the trained ones are counter-strategies.
"""

import time
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from league.agents.advice import Advice, Candidate, Proposal
from league.agents.agent import Assessment, MixedAgent, Mover
from league.agents.poker.counter_selector import CounterSelector
from league.agents.poker.earlier_hands import read_earlier
from league.agents.requests import (
    MoveRequest,
    Position,
    SearchJob,
    check_decision,
    read_question,
)
from league.agents.resolving.mover import ResolvingMover
from league.population.config import LeagueConfig
from league.population.diversity import IntrinsicReward
from league.population.joining import rewards_as_trained
from league.population.league import League
from league.population.payoff_table import PayoffTable
from league.search.deadline import Deadline, DeadlineError, check_deadline, watching
from league.search.gtcfr.resolving import Decision
from league.search.limits import Limits
from league_base.arrays import Doubles, State
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.searched import SearchedGame

LEAST_PROBABILITY = 0.05  # A move that is played less often counts as ruled out.
_MARGINS = {"lcb": 2.0, "value": 0.0}  # The standard errors by which a member must beat member 0.
_ADAPT = "adapt"  # The rule lcb, with counter-strategies even where their bound is not measured.
_FIRST_TIMED_SOLVE = 4
_MOST_GROWTH = 8  # A solve that was remembered took no time, which says nothing of the next.
_REMEMBERED = 2000

T = TypeVar("T")


def tilts(game: Game, config: LeagueConfig, reward: IntrinsicReward) -> Doubles:
    """[M, D] what each member's search pays a mover for each diversity feature."""
    scale = config.gtcfr.tilt * game.max_payoff
    return scale * reward.strengths[:, None].astype(np.float64) * reward.directions


class RangeAgent(MixedAgent):
    """`rules` are the game as search sees it, with the league's diversity features."""

    max_simulations, max_served_simulations = 100_000, 5_000
    _cost_power = 2.0  # Each update walks a tree that grows with the budget.

    def __init__(
        self,
        league: League,
        rules: HiddenGame,
        advice_simulations: int,
        counter_selector: CounterSelector | None = None,
    ) -> None:
        super().__init__(league)
        self.counter_selector = counter_selector
        if counter_selector:
            self.counters = {kind.name: m for m, kind in counter_selector.kinds.items()}
        self.rules = rules
        config = league.config
        self.default_simulations = config.gtcfr.simulations
        self.advice_simulations = max(advice_simulations, self.default_simulations)
        if isinstance(rules, SearchedGame):
            self.max_simulations = rules.max_simulations
        self.payoff_table = PayoffTable(rules, config.population)
        if league.standings:
            self.payoff_table.restore(league.standings)
        self._reward = rewards_as_trained(league, self.payoff_table.occupancy)

    @property
    def selector_rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.league.config.population.selector or "lcb", *_MARGINS]))

    def check_rule(self, rule: str | None) -> str:
        name = (rule := rule or self.selector_rules[0]).lower()
        if name not in _MARGINS and not (name == _ADAPT and self.counters):
            raise InputError(f"a GT-CFR league selects by {' or '.join(_MARGINS)}, not by '{rule}'")
        return name

    # Searches

    def select(self, rule: str | None = None, member: int | None = None) -> tuple[int, int]:
        """Each seat's member against a stranger: the payoff table's best worst case, or `member`.

        Nothing that happens in a hand can change the choice. If it could, the ranges that the
        member's searches assumed would be false.
        """
        rule = self.check_rule(rule)
        if member is not None:
            self.check_member(member)
            return member, member
        if self.league.specialists:  # Here the only opening is the start.
            first, second = self.league.specialists.openings[0].members
            return first or 0, second or 0
        games = np.minimum(self.payoff_table.payoff_games, self.league.config.population.memory)
        errors = _MARGINS.get(rule, _MARGINS["lcb"])
        uncertainty = errors / np.sqrt(np.maximum(games, 1))  # Payoffs lie in [-1, 1].
        table, chosen = self.payoff_table.payoffs, []
        for payoffs, margin, played in (
            (table, uncertainty, games),
            (-table.T, uncertainty.T, games.T),
        ):
            bounds = np.vstack([(payoffs + margin)[:1], (payoffs - margin)[1:]])
            worst = np.where(played > 0, bounds, np.inf).min(axis=1)
            chosen.append(int(np.where(played[:, 0] > 0, worst, -np.inf).argmax()))
        return chosen[0], chosen[1]

    @abstractmethod
    def solve(
        self,
        positions: Sequence[Position],
        members: Sequence[int],
        simulations: int,
        seed: int = 0,
        memory: dict | None = None,
    ) -> list[Decision]:
        """Each position's answer for every private state, by its own member."""

    # Advice

    def _chosen(self, job: SearchJob) -> int:
        return self.select(job.rule, job.member)[check_decision(self.game, job.position.state)]

    def _asked(self, job: SearchJob) -> list[int]:
        return list(range(self.league.members)) if job.member is None else [job.member]

    def _advice(
        self,
        job: SearchJob,
        options: Mapping[int, tuple[Candidate, ...]],
        simulations: int,
        values: Mapping[int, float] | None = None,
    ) -> Advice:
        """From each member's moves. The seed only draws the move, so a hand's answers agree."""
        (state, branches, _), chosen = job.position, self._chosen(job)
        values = values or {
            m: sum(c.probability * c.value for c in own) for m, own in options.items()
        }
        roles = {member: f"counters {kind}" for kind, member in self.counters.items()}
        # With the history in the seed, one seed gives independent draws through a hand.
        entropy = None if job.seed is None else [job.seed, len(branches), *branches]
        shares = [candidate.probability for candidate in options[chosen]]
        drawn = np.random.default_rng(entropy).choice(len(shares), p=shares)
        proposals = (Proposal(m, options[m][0].move, values[m], roles.get(m)) for m in options)
        return Advice(
            move=options[chosen][drawn if self.rules.num_private > 1 else 0].move,
            member=chosen,
            value=values[chosen],
            candidates=options[chosen],
            members=tuple(proposals),
            player=check_decision(self.game, state),
            rule=job.rule if len(options) > 1 else None,
            simulations=simulations,
        )

    def _pose(self, request: MoveRequest, limits: Limits, floor: float) -> SearchJob:
        position = self._read_position(request)
        rule, member, reason = self.check_rule(request.rule), request.member, None
        if request.earlier and self.counter_selector:
            hands = read_earlier(self.game_at, request.earlier, request.stack)
            if member is None:
                member, reason = self.counter_selector.choose(hands)
        job = SearchJob(
            position, limits, rule, member, floor=floor, seed=request.seed, reason=reason
        )
        return job._replace(wants_strategy=request.strategy)

    def _read_position(self, request: MoveRequest) -> Position:
        return read_question(
            self.game, request.position, request.moves, request.hand, request.board
        )

    def _within(self, limits: Limits, solve: Callable[[int], T]) -> tuple[T, int]:
        """A solve cannot stop half way through a history, so time buys ever larger whole ones."""
        most = int(limits.simulations)
        budget = min(_FIRST_TIMED_SOLVE, most) if limits.is_timed else most
        began = time.monotonic()
        deadline, solved = Deadline(began + limits.seconds), solve(budget)
        while True:
            spent, began = time.monotonic() - began, time.monotonic()
            growth = (max(deadline.at - began, 0) / max(spent, 1e-6)) ** (1 / self._cost_power)
            if (larger := int(min(budget * min(growth, _MOST_GROWTH), most))) < 1.2 * budget:
                return solved, budget
            try:
                with watching(deadline.check):
                    solved, budget = solve(larger), larger
            except DeadlineError:
                check_deadline()  # It may have been the caller's.
                return solved, budget

    def _any_hand(self, state: State) -> str:
        rules, seat = self.rules, check_decision(self.game, state)
        return rules.format_private(seat, int(rules.possible(state[None])[0, seat].argmax()))

    # Play and measurement

    def policies(
        self, positions: Sequence[Position], member: int, simulations: int, seed: int
    ) -> list[Doubles]:
        decisions = self.solve(positions, [member] * len(positions), simulations, seed)
        return [d.policy[q.private] for d, q in zip(decisions, positions, strict=True)]

    def mover(
        self,
        simulations: int | None,
        rule: str | None,
        member: int | None,
        rng: np.random.Generator,
    ) -> Mover:
        budget, selector = self.check_simulations(simulations), self.counter_selector
        solve = partial(self.solve, simulations=budget, memory={})
        is_wanted = self.check_rule(rule) == _ADAPT or (selector and selector.is_on_by_default)
        selector = selector if is_wanted and member is None else None
        return ResolvingMover(self.rules, solve, self.select(rule, member), selector, rng)

    def assessor(self, simulations: int | None) -> Callable[[Position], Assessment]:
        """A mixed strategy has no single line, so its lookahead is 1."""
        budget = self.check_simulations(simulations)
        memory: dict = {}

        def assess(position: Position) -> Assessment:
            if len(memory) > _REMEMBERED:
                memory.clear()
            (decision,) = self.solve([position], [0], budget, memory=memory)
            moves = self.rules.moves(position.state[None])
            actions = moves.action[moves.private == position.private]
            shares = decision.policy[position.private, actions]
            is_legitimate = shares >= min(LEAST_PROBABILITY, shares.max() / 2)
            return Assessment(actions, is_legitimate, shares, 1, decision.policy)

        return assess
