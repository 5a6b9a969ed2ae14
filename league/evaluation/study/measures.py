"""What a study measures of one run. Each member searches once, for every rule and size of team."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.agents.advice import Choices
from league.agents.perfect.agent import SearchAgent
from league.agents.perfect.rules import ScoringRule
from league.agents.perfect.selector import best_choices
from league.evaluation.books import Opening
from league.evaluation.openings.choice import choose_specialists
from league.evaluation.openings.games import Trial, play_openings
from league.evaluation.puzzles.puzzle import Puzzle
from league.population.registries import SELECTORS
from league.search.interface import VALUE
from league_base.arrays import Array, Bools

Measures = dict[str, Array]
_GAMES_AT_ONCE = 512


class Design(NamedTuple):
    """The same for every run."""

    simulations: int  # For each member, on a puzzle.
    rule: str
    copies: int  # A lone agent's team is so many noisy copies of it.
    games: int  # For each member, opening and seat: so many to choose, and as many to judge.
    seed: int

    @property
    def budgets(self) -> list[int]:
        return sorted({max(1, self.simulations // divisor) for divisor in (8, 4, 2, 1)})

    @property
    def game_simulations(self) -> int:
        return max(2, self.simulations // 4)


class _Steps:
    """Every position of every puzzle. A puzzle is solved if each of its own is."""

    def __init__(self, puzzles: Sequence[Puzzle]) -> None:
        self._owners = [(puzzle, at) for puzzle in puzzles for at in range(len(puzzle.steps))]
        self.states = np.stack([puzzle.steps[at].state for puzzle, at in self._owners])
        self.firsts = np.flatnonzero([at == 0 for _, at in self._owners])

    def are_right(self, choices: Choices) -> Bools:
        """[steps]"""
        answers = zip(self._owners, *(field.tolist() for field in choices), strict=True)
        return np.array([puzzle.credit(at, *answer) >= 1 for (puzzle, at), *answer in answers])

    def solved(self, are_right: Bools) -> Bools:
        """From [..., steps] to [..., puzzles]."""
        return np.logical_and.reduceat(are_right, self.firsts, axis=-1)


def measure_puzzles(agent: SearchAgent, puzzles: Sequence[Puzzle], design: Design) -> Measures:
    """Which puzzles P are solved, at budgets S, by a team of M `members` and by one of `copies`.

    For each of the two: `/alone` [S, M, P]; `/team` [S, M, P], by the rule over the first 1 to M;
    and `/moves` [M, P]. `whole` [S, P] is member 0 with M times the budget, and `rule/NAME` [P]
    the team under each rule, with as much.
    """
    steps, is_lone = _Steps(puzzles), agent.league.members == 1
    size = design.copies if is_lone else agent.league.members
    rules = {name: SELECTORS.build(name, agent.league) for name in agent.selector_rules}
    scoring = {n: r for n, r in rules.items() if isinstance(r, ScoringRule) and r.lines == 1}
    copies = _search_apart(agent, steps, design, size, design.seed, scoring)
    members = copies if is_lone else _search_apart(agent, steps, design, size, None, scoring)
    found = {key: table for key, table in members.items() if key.startswith("rule/")}
    for team, tables in ("members", members), ("copies", copies):
        found |= {f"{team}/{key}": tables[key] for key in ("alone", "team", "moves")}
    whole = [size * budget for budget in design.budgets]
    found["whole"] = steps.solved(_search_alone(agent, steps, whole))
    for name in (name for name in rules if name not in scoring):
        if is_lone and not isinstance(rules[name], ScoringRule):
            continue
        seed = design.seed if is_lone else None
        choices, _ = agent.choose(steps.states, whole[-1], name, None, seed, size)
        found[f"rule/{name}"] = steps.solved(steps.are_right(choices))
    return found


def measure_openings(
    agent: SearchAgent, opponent: SearchAgent, openings: Sequence[Opening], design: Design
) -> Measures:
    """`chosen` [openings, seats], by games against the league's own member 0.

    `scores` [openings, seats, M] are from other games, against the `opponent`.
    """
    numbered = list(enumerate(openings))
    size = max(1, _GAMES_AT_ONCE // (2 * agent.league.members * design.games))

    def play(rival: SearchAgent, seed: int) -> Array:
        trial, starts = (
            Trial(design.games, design.game_simulations, seed),
            range(0, len(numbered), size),
        )
        pieces = (play_openings(agent, numbered[at : at + size], trial, rival) for at in starts)
        return np.concatenate([piece.scores for piece in pieces])

    chosen = choose_specialists(play(agent, 2 * design.seed))
    return {"chosen": chosen, "scores": play(opponent, 2 * design.seed + 1).mean(axis=3)}


def _search_apart(
    agent: SearchAgent,
    steps: _Steps,
    design: Design,
    size: int,
    noise: int | None,
    rules: dict[str, ScoringRule],
) -> Measures:
    """With `noise` as a seed, copies of member 0 stand in for the members."""
    budgets, count = design.budgets, len(steps.states)
    shape = len(budgets), count, size
    choices = Choices(np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape, np.int32))
    scores = {name: np.zeros(shape) for name in rules}
    at_once = agent.searcher.positions_at_once(size * design.simulations)
    for rows in (slice(at, at + at_once) for at in range(0, count, at_once)):
        states = steps.states[rows]
        search = agent.begin_search(states, VALUE, homogeneous_seed=noise, size=size).search
        for stage, more in enumerate(np.diff(budgets, prepend=0).tolist()):
            search.run(more)
            roots = search.roots()
            for table, own in zip(choices, best_choices(roots, agent.game.max_payoff), strict=True):
                table[stage, rows] = own.reshape(-1, size)
            for name, rule in rules.items():
                scores[name][stage, rows] = rule.rank(roots, agent.settings).reshape(-1, size)
    right = np.array(
        [
            [steps.are_right(Choices(*(c[stage, :, m] for c in choices))) for m in range(size)]
            for stage in range(len(budgets))
        ]
    )

    def by_rule(name: str, team: int) -> Bools:
        chosen = scores[name][:, :, :team].argmax(axis=2)
        return steps.solved(np.take_along_axis(right, chosen[:, None], axis=1)[:, 0])

    return {
        "alone": steps.solved(right),
        "team": np.stack([by_rule(design.rule, team + 1) for team in range(size)], axis=1),
        "moves": choices.actions[-1, steps.firsts].T,
    } | {f"rule/{name}": by_rule(name, size)[-1] for name in rules}


def _search_alone(agent: SearchAgent, steps: _Steps, budgets: list[int]) -> Bools:
    """[S, steps]"""
    at_once, stages = agent.searcher.positions_at_once(budgets[-1]), np.diff(budgets, prepend=0)
    found: list[list[Choices]] = [[] for _ in budgets]
    for at in range(0, len(steps.states), at_once):
        team_search = agent.begin_search(steps.states[at : at + at_once], member=0)
        for parts, more in zip(found, stages.tolist(), strict=True):
            parts.append(team_search.decide(more).chosen)
    joined = (Choices(*map(np.concatenate, zip(*parts, strict=True))) for parts in found)
    return np.array(list(map(steps.are_right, joined)))
