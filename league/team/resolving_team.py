"""A league that searches by GT-CFR: its members' tilts, its selector, and its advice.

Member i solves the game with a small zero-sum tilt toward its own diversity features, so its
exploitability rises by at most the tilt's range. Member 0 has none.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.recipes.student_of_games.evaluators import evaluator_for
from league.recipes.student_of_games.searched_rules import searched_rules, with_private_states
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.resolving import Decision, Memory, Request, batch_size, resolve
from league.search.gtcfr.search import GTCFR
from league.solvers.purification import threshold
from league.storage.league_file import League
from league.team.advice import Advice, Candidate, Proposal, check_decision
from league.team.config import LeagueConfig
from league.team.diversity import IntrinsicReward, intrinsic_reward
from league.team.payoff_table import PayoffTable
from league.team.selector import Choices
from league_envs._util.arrays import Array, Doubles, State, States
from league_envs._util.errors import InputError
from league_envs.core.game import Game
from league_envs.core.searched import SearchedGame
from league_envs.games.scotland_yard.game import ScotlandYard

MAX_SIMULATIONS = 100_000
RULES = {"lcb": 2.0, "value": 0.0}  # the standard errors by which a member must beat member 0


class Question(NamedTuple):
    """One player's decision, and all that it knows."""

    state: State
    branches: tuple[int, ...]  # the public history
    private: int


def tilts(game: Game, config: LeagueConfig, reward: IntrinsicReward) -> Doubles:
    """[M, D] what each member's search pays a mover for each diversity feature."""
    scale = config.gtcfr.tilt * game.max_payoff
    return scale * reward.strengths[:, None].astype(np.float64) * reward.directions


def pose(
    game: Game,
    position: str | None,
    moves: str | Sequence[str],
    hand: str | None,
    board: str | None = None,
) -> Question:
    """The decision that a user describes. The hand may be left out if only one is possible."""
    rules = with_private_states(game)
    if board:
        moves = rules.with_board(moves if isinstance(moves, str) else " ".join(moves), board)
    states, branches = game.history(position, moves)
    if position and rules.num_private > 1:
        raise InputError("the ranges depend on the whole history; give the moves, not a position")
    state, seat = states[-1], check_decision(game, states[-1])
    if hand is not None:
        return Question(state, tuple(branches), rules.parse_private(state, seat, hand))
    possible = np.flatnonzero(rules.possible(state[None])[0, seat]).tolist()
    if len(possible) > 1:
        example = rules.format_private(seat, possible[0])
        raise InputError(f"the answer depends on the mover's hand; give one, such as {example}")
    return Question(state, tuple(branches), possible[0])


def most_simulations(league: League) -> int:
    rules = searched_rules(league.config)
    return rules.max_simulations if isinstance(rules, SearchedGame) else MAX_SIMULATIONS


def check_budget(simulations: int | None, league: League) -> int:
    budget = league.config.gtcfr.simulations if simulations is None else simulations
    most = most_simulations(league)
    if not 1 <= budget <= most:
        raise InputError(f"simulations is {budget}; give 1 to {most:,}")
    return budget


def check_seat_rule(rule: str | None) -> str:
    name = (rule or "lcb").lower()
    if name not in RULES:
        raise InputError(f"a GT-CFR league selects by {' or '.join(RULES)}, not by '{rule}'")
    return name


def check_floor(purify: bool, floor: float | None) -> float:
    """The least probability that a move keeps. Above 1, only the likeliest move is left."""
    if purify and floor is not None:
        raise InputError("give either purify or a threshold, not both")
    if floor is not None and not 0 <= floor <= 1:
        raise InputError(f"the threshold is {floor}; give a probability from 0 to 1")
    return np.inf if purify else floor or 0.0


class ResolvingTeam:
    def __init__(self, league: League) -> None:
        self.league, self.game, config = league, league.game, league.config
        self.rules = searched_rules(config)
        self.standings = PayoffTable(self.game, config.population)
        if league.standings:
            self.standings.restore(league.standings)
        evaluator = evaluator_for(self.rules, config.network, league.members, league.weights)
        reward = intrinsic_reward(self.standings.occupancy, config.population)
        self.search = GTCFR(self.rules, evaluator, config.gtcfr, tilts(self.game, config, reward))

    def select(self, rule: str | None = None, member: int | None = None) -> tuple[int, int]:
        """The member for each seat: the best worst case in the payoff table, or `member`.

        Nothing that happens in a hand can change the choice. If it could, the ranges that the
        member's searches assumed would be false.
        """
        rule = check_seat_rule(rule)
        if member is not None:
            self.league.check_member(member)
            return member, member
        if self.league.specialists:  # Here the only opening is the start.
            first, second = self.league.specialists.openings[0].members
            return first, second
        games = np.minimum(self.standings.payoff_games, self.league.config.population.memory)
        uncertainty = RULES[rule] / np.sqrt(np.maximum(games, 1))  # Payoffs lie in [-1, 1].
        table, chosen = self.standings.payoffs, []
        for payoffs, margin, played in (
            (table, uncertainty, games),
            (-table.T, uncertainty.T, games.T),
        ):
            bounds = np.vstack([(payoffs + margin)[:1], (payoffs - margin)[1:]])
            worst = np.where(played > 0, bounds, np.inf).min(axis=1)
            chosen.append(int(np.where(played[:, 0] > 0, worst, -np.inf).argmax()))
        return chosen[0], chosen[1]

    def decide(
        self,
        questions: Sequence[Question],
        members: Sequence[int],
        simulations: int,
        seed: int = 0,
        memory: Memory | None = None,
    ) -> list[Decision]:
        """Each question's answer for every private state, by its own member."""
        states = np.stack([question.state for question in questions])
        if self.rules.num_private == 1:
            return self._decide_in_the_open(states, np.array(members), simulations, seed)
        rows = zip(members, self.game.player(states).tolist(), questions, strict=True)
        requests = [Request(member, seat, question.branches) for member, seat, question in rows]
        return resolve(self.search, requests, simulations, seed, memory)

    def played(self, question: Question, action: int) -> int:
        """A decision's action, as the whole game numbers it."""
        if isinstance(self.rules, SearchedGame):
            return int(self.rules.real_actions(question.state, question.private)[action])
        return action

    def asked(self, member: int | None) -> list[int]:
        if member is None:
            return list(range(self.league.members))
        self.league.check_member(member)
        return [member]

    def explain(
        self,
        question: Question,
        decisions: Sequence[Decision],
        simulations: int,
        rule: str | None,
        member: int | None,
        floor: float = 0.0,
        seed: int | None = None,
    ) -> Advice:
        """The advice from every member's decision, or from `member`'s alone.

        `seed` only draws the move. The searches never vary, so a hand's answers fit together.
        """
        seat, members = check_decision(self.game, question.state), self.asked(member)
        chosen = self.select(rule, member)[seat]
        options = [self._candidates(question, decision, floor) for decision in decisions]
        values = [sum(c.probability * c.value for c in candidates) for candidates in options]
        own = members.index(chosen)
        # With the history in the seed, one seed gives independent draws through a hand.
        entropy = None if seed is None else [seed, len(question.branches), *question.branches]
        drawn = 0
        if self.rules.num_private > 1:
            shares = [candidate.probability for candidate in options[own]]
            drawn = np.random.default_rng(entropy).choice(len(shares), p=shares)
        return Advice(
            move=options[own][drawn].move,
            member=chosen,
            value=values[own],
            candidates=options[own],
            members=tuple(map(Proposal, members, [o[0].move for o in options], values)),
            player=seat,
            rule=check_seat_rule(rule) if len(members) > 1 else None,
            simulations=simulations,
            belief=self._belief(question.state, 1 - seat, decisions[own]),
        )

    def _belief(self, state: State, seat: int, decision: Decision) -> dict[str, float] | None:
        """Over the stations of Mr X, if he is in `seat`."""
        rules, belief = self.rules, decision.beliefs[seat]
        if not isinstance(rules, ScotlandYard) or seat != 0:
            return None
        held = np.flatnonzero(rules.possible(state[None])[0, seat])
        held = held[np.argsort(-belief[held], kind="stable")].tolist()
        return {rules.format_private(seat, private): float(belief[private]) for private in held}

    def choose(
        self,
        states: States,
        simulations: int,
        rule: str | None = None,
        member: int | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> tuple[Choices, Array]:
        """As `Team.choose`, for a game of perfect information: each position's likeliest move."""
        if homogeneous_seed is not None:
            member = 0
        members = np.array(self.select(rule, member))[self.game.player(states)]
        members[members >= (size or self.league.members)] = 0
        seed = 0 if homogeneous_seed is None else homogeneous_seed + 1
        decisions = self._decide_in_the_open(states, members, max(simulations, 1), seed)
        actions = np.array([decision.policy[0].argmax() for decision in decisions], np.int32)
        values = np.array([d.action_values[0, a] for d, a in zip(decisions, actions, strict=True)])
        return Choices(actions, values, np.zeros_like(actions)), np.full(len(states), simulations)

    def _decide_in_the_open(
        self, states: States, members: Array, simulations: int, seed: int
    ) -> list[Decision]:
        roots, size = Roots.fresh(self.rules, states, members), batch_size(self.rules, simulations)
        decisions: list[Decision] = []
        for at in range(0, len(states), size):
            solution = self.search.search(roots.take(slice(at, at + size)), simulations, seed)
            decisions += map(Decision, solution.policy, solution.action_values, solution.beliefs)
        return decisions

    def _candidates(
        self, question: Question, decision: Decision, floor: float
    ) -> tuple[Candidate, ...]:
        actions = self.rules.private_actions(question.state, question.private)
        at = question.private, list(actions.values())
        shares = threshold(decision.policy[at], floor) if floor else decision.policy[at]
        candidates = map(Candidate, actions, shares.tolist(), decision.action_values[at].tolist())
        return tuple(sorted(candidates, key=lambda candidate: -candidate.probability))
