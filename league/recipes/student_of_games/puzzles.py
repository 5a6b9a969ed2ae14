"""Decision points of hidden-information games, scored by the value lost against an equilibrium.

A move that loses nothing here may still be played too often; only exploitability shows that.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from league.agents.agent import MixedAgent
from league.agents.requests import Position, read_question
from league.evaluation.puzzles.puzzle import ReadOptions, Skipped
from league.evaluation.puzzles.reading import tallied
from league.evaluation.puzzles.rows import Row, find_rows, rating_and_themes
from league.evaluation.puzzles.scoring import FIRST_MEMBER, PuzzleScores, Shares
from league.search.gtcfr.whole_tree import PublicTree, equilibrium
from league_base.arrays import Bools, Doubles
from league_base.errors import InputError
from league_base.files import read_lines
from league_base.tables import peek
from league_envs.core.hidden_game import HiddenGame

EQUILIBRIUM_UPDATES = 3000
TOLERANCE = 0.005  # A move is right if it loses less than this share of the largest payoff.
TREMBLE = 1e-5  # Every hand makes every move this often, which gives beliefs off the beaten path.
LEAST_REACH = 1e-3  # Decisions that the opponent allows more seldom are not generated.


class HiddenPuzzle(NamedTuple):
    question: Position
    actions: list[int]
    losses: Doubles  # by action, in payoff units
    is_right: Bools


@dataclass(frozen=True)
class HiddenScores(PuzzleScores):
    """`solved` is the probability of a right move. Every member has the whole budget."""

    value_lost: Shares | None = None  # per puzzle, in payoff units


class Examiner:
    """Knows what each move earns against an equilibrium, with best play afterwards."""

    def __init__(self, game: HiddenGame) -> None:
        self.game, self.tree = game, PublicTree(game)
        policy = equilibrium(self.tree, EQUILIBRIUM_UPDATES)
        policy += TREMBLE * (self.tree.uniform() - policy)
        self._cfv = self.tree.cfv(policy, respond=True)
        states = self.tree.nodes.state[: len(self._cfv)]
        self._compatible = game.compatible(states, self.tree.reach(policy))

    def generate(self, seed: int) -> Iterator[HiddenPuzzle]:
        """The decisions that an equilibrium opponent allows and one can get wrong, shuffled."""
        nodes, live = self.tree.nodes, np.flatnonzero(self.tree.nodes.player[: len(self._cfv)] >= 0)
        is_reached = self._compatible[live, nodes.player[live]] >= LEAST_REACH
        for row, private in np.random.default_rng(seed).permutation(np.argwhere(is_reached)):
            node = live[row]
            puzzle = self._puzzle(Position(nodes.state[node], self.tree.paths[node], int(private)))
            if not puzzle.is_right.all():
                yield puzzle

    def read(self, path: Path, options: ReadOptions) -> Iterator[HiddenPuzzle | Skipped]:
        mark = "an equilibrium, where a row has no best or avoid"
        return tallied(path, self._read(path, options), lambda _: mark)

    def _read(self, path: Path, options: ReadOptions) -> Iterator[HiddenPuzzle | Skipped]:
        if (rows := find_rows(self.game, path, *peek(read_lines(path)), ["board"])) is None:
            raise InputError(
                f"{path} is not a puzzle file for {self.game.name}. Use CSV with the header "
                "moves,hand or JSON Lines with those keys"
            )
        for line, read in rows:
            try:
                row = read()
                if options.wants(*rating_and_themes(row)):
                    yield self.parse(row)
            except InputError as error:
                yield Skipped(str(path), line, str(error))

    def parse(self, row: Row) -> HiddenPuzzle:
        """`best` and `avoid`, if there, say which moves are right."""
        if "value" in row:
            raise InputError("a value is not scored in a hidden game; remove it, or give best")
        cells = row.get("position"), row.get("moves", ""), row.get("hand"), row.get("board")
        puzzle = self._puzzle(read_question(self.game, *cells))
        if "best" in row or "avoid" in row:
            best, avoid = (self._named(puzzle.question, row, c) for c in ("best", "avoid"))
            actions = puzzle.actions
            is_right = np.isin(actions, best or actions) & ~np.isin(actions, avoid)
            return puzzle._replace(is_right=is_right)
        return puzzle

    def _puzzle(self, question: Position) -> HiddenPuzzle:
        actions = list(self.game.private_actions(question.state, question.private).values())
        evs = self._action_values(question)[actions]
        losses = evs.max() - evs
        return HiddenPuzzle(question, actions, losses, losses < TOLERANCE * self.game.max_payoff)

    def _action_values(self, question: Position) -> Doubles:
        tree, private = self.tree, question.private
        node = tree.find(question.branches)
        mover = tree.nodes.player[node]
        opposing = self._compatible[node, mover, private]
        if opposing <= 0:
            raise InputError("no deal leads to this decision")
        edges = tree.forest.edges_of(np.array([node]))
        edges = edges[tree.edges.action[edges, private] >= 0]
        evs = np.zeros(self.game.num_private_actions)
        cfv = self._cfv[tree.edges.child[edges], mover, tree.edges.target[edges, private]]
        evs[tree.edges.action[edges, private]] = cfv / opposing
        return evs

    def _named(self, question: Position, row: Row, column: str) -> list[int]:
        try:
            names = re.findall(r"[^\s,;|]+", row.get(column, ""))
            return [self.game.parse_action(question.state, question.private, n) for n in names]
        except InputError as error:
            raise InputError(f"{column} '{row[column]}' is illegal: {error}") from None


@cache
def examiner_for(game: HiddenGame) -> Examiner:
    return Examiner(game)


def mark_decisions(
    agent: MixedAgent, puzzles: list[HiddenPuzzle], simulations: int, rule: str, seed: int
) -> Doubles:
    """[P, 2, solvers] the probability of a right move, and the value lost.

    `homogeneous` is member 0 with another search seed. No search stops early.
    """
    selected, rows = agent.select(rule), []
    members = [_mixes(agent, puzzles, m, simulations, 0) for m in range(agent.league.members)]
    again = _mixes(agent, puzzles, 0, simulations, seed + 1)
    for puzzle, homogeneous, *own in zip(puzzles, again, *members, strict=True):
        seat = agent.game.player(puzzle.question.state[None])[0]
        chance = np.full(len(puzzle.actions), 1 / len(puzzle.actions))
        mixes = np.array([chance, own[selected[seat]], homogeneous, own[0], own[0], *own])
        rows.append([mixes @ puzzle.is_right, mixes @ puzzle.losses])
    return np.array(rows)


def summarise(
    tables: list[Doubles], skipped: Sequence[Skipped], simulations: int, rule: str
) -> HiddenScores:
    rows = np.concatenate(tables)
    solved, lost = np.swapaxes(rows, 0, 1)
    least_lost = float(lost[:, FIRST_MEMBER:].min(axis=1).mean())
    return HiddenScores(
        puzzles=len(rows),
        skipped=tuple(skipped),
        solved=Shares.of(solved, has_copies=False),
        mean_simulations=float(simulations),
        simulations=simulations,
        rule=rule,
        value_lost=replace(Shares.of(lost, has_copies=False), any_member=least_lost),
    )


def _mixes(
    agent: MixedAgent, puzzles: list[HiddenPuzzle], member: int, simulations: int, seed: int
) -> list[Doubles]:
    questions = [puzzle.question for puzzle in puzzles]
    policies = agent.policies(questions, member, simulations, seed)
    return [policy[puzzle.actions] for puzzle, policy in zip(puzzles, policies, strict=True)]
