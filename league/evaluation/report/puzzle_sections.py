"""What the page and the CSV say about a marked sheet of puzzles."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from league.evaluation.intervals import Estimate, estimate_lead, estimate_share
from league.evaluation.puzzles.marking import Sheet, Solver
from league.evaluation.puzzles.puzzle import Puzzle
from league.evaluation.puzzles.scoring import BASELINES, Shares
from league.evaluation.report.boards import draw_board
from league.evaluation.report.figures import line_chart
from league.evaluation.report.study import Study
from league.population.league import League
from league_base.arrays import Array

_MAX_BOARDS, _MAX_COLUMNS, _MAX_THEMES = 15, 200, 30


class Row(NamedTuple):
    name: str
    kind: str  # selector, baseline, member or bound
    solved: Estimate
    lead: Estimate | None  # The selector's over it.
    spent: float | None
    seconds: float | None  # Of CPU time, for each decision.


def member_names(league: League) -> list[str]:
    names = map(league.name_of, range(league.members))
    return [name[0].upper() + name[1:] for name in names]


class PuzzleSections:
    def __init__(self, league: League, study: Study, sheet: Sheet) -> None:
        self._game, self._names = league.game, member_names(league)
        self._study, self._sheet, self._lineup = study, sheet, study.lineup
        self._members = np.array([sheet.solved(member) for member in study.lineup.members])
        self._moves = np.array([sheet.marks[member].moves for member in study.lineup.members])

    def rows(self) -> list[Row]:
        lineup, by_rule = self._lineup, self._study.by_rule
        solvers = [
            *((f"Selector, {rule}", "selector", solver) for rule, solver in by_rule.items()),
            ("Member 0, whole budget", "baseline", lineup.single),
            ("Member 0, free to stop early", "baseline", lineup.single_adaptive),
            ("Copies of member 0, same rule", "baseline", lineup.homogeneous),
            *((f"{self._names[m]}, its share", "member", s) for m, s in enumerate(lineup.members)),
        ]
        rows = [self._row(name, kind, self._sheet.solved(s), s) for name, kind, s in solvers]
        rows.append(self._row("Any member (a ceiling)", "bound", self._members.max(axis=0)))
        copies = np.array([self._sheet.solved(copy) for copy in lineup.copies])
        rows.append(self._row("Any copy (their ceiling)", "bound", copies.max(axis=0)))
        return [*rows, self._row("Chance", "bound", self._sheet.chance)]

    def size_chart(self) -> str:
        by_size = self._study.by_size
        lines = {
            "selector": [self._sheet.solved(solver).mean() for solver in by_size.values()],
            "any member alone": [self._members[:n].any(axis=0).mean() for n in by_size],
        }
        return line_chart(list(by_size), "members in the team", lines)

    def budget_chart(self) -> str:
        by_budget = self._study.by_budget
        shares = [Shares.of(lineup.solved(self._sheet)) for lineup in by_budget.values()]
        names = {
            "selector": "selector",
            "any member alone": "any_member",
            "member 0": "single",
            "copies of member 0": "homogeneous",
        }
        lines = {name: [getattr(share, key) for share in shares] for name, key in names.items()}
        return line_chart(list(by_budget), "simulations for the team", lines, is_log=True)

    def matrix(self) -> dict[str, Any]:
        """The puzzles that split the members, sampled evenly and grouped by who solves them."""
        counts, count = self._members.sum(axis=0), len(self._members)
        order = np.lexsort([*~self._members[::-1], -counts])
        split = order[(counts[order] > 0) & (counts[order] < count)]
        shown = split[:: -(-len(split) // _MAX_COLUMNS) or 1]
        return {
            "all": int((counts == count).sum()),
            "none": int((counts == 0).sum()),
            "split": len(split),
            "ids": [self._sheet.puzzles[row].id for row in shown],
            "members": self._members[:, shown].tolist(),
            "selector": self._sheet.solved(self._lineup.selector)[shown].tolist(),
            "alone": (self._members & (counts == 1)).sum(axis=1).tolist(),
        }

    def lone_solves(self) -> list[dict[str, Any]]:
        """The members take turns, so that each is shown."""
        is_lone = self._members & (self._members.sum(axis=0) == 1) & (len(self._members) > 1)
        turns = zip_longest(*(np.flatnonzero(own)[:_MAX_BOARDS] for own in is_lone))
        rows = [row for row in chain.from_iterable(turns) if row is not None][:_MAX_BOARDS]
        return [self._lone_solve(row, int(is_lone[:, row].argmax())) for row in rows]

    def agreement(self) -> list[list[float]]:
        return (self._moves[:, None] == self._moves[None]).mean(axis=2).tolist()

    def themes(self) -> list[tuple[str, int, Shares]]:
        rows, solved = defaultdict(list), self._lineup.solved(self._sheet)
        for row, puzzle in enumerate(self._sheet.puzzles):
            for theme in dict.fromkeys(puzzle.themes):
                rows[theme].append(row)
        commonest = sorted(rows, key=lambda theme: -len(rows[theme]))[:_MAX_THEMES]
        return [(theme, len(rows[theme]), Shares.of(solved[rows[theme]])) for theme in commonest]

    def table(self) -> Iterator[list[Any]]:
        lineup, marks = self._lineup, self._sheet.marks
        solvers = {name: getattr(lineup, name) for name in ("selector", *BASELINES)}
        solvers |= {f"rule_{rule}": solver for rule, solver in self._study.by_rule.items()}
        solvers |= {f"member_{solver.member}": solver for solver in lineup.members}
        yield ["id", "rating", "themes", "chance", *solvers, *(f"{n}_move" for n in solvers)]
        for row, puzzle in enumerate(self._sheet.puzzles):
            credits = [float(marks[solver].credits[row]) for solver in solvers.values()]
            moves = [self._name(puzzle, marks[solver].moves[row]) for solver in solvers.values()]
            chance = float(self._sheet.chance[row])
            yield [puzzle.id, puzzle.rating, " ".join(puzzle.themes), chance, *credits, *moves]

    def _row(self, name: str, kind: str, solved: Array, solver: Solver | None = None) -> Row:
        selector = self._lineup.selector
        lead = None if solver == selector else estimate_lead(self._sheet.solved(selector), solved)
        if solver is None:
            return Row(name, kind, estimate_share(solved), lead, None, None)
        marks = self._sheet.marks[solver]
        costs = float(marks.spent.mean()), float(marks.seconds.sum() / len(marks.spent))
        return Row(name, kind, estimate_share(solved), lead, *costs)

    def _lone_solve(self, row: int, member: int) -> dict[str, Any]:
        """The step of the puzzle at which most of the others go wrong."""
        puzzle = self._sheet.puzzles[row]
        lines = [self._sheet.marks[solver].lines[row] for solver in self._lineup.members]
        own = lines.pop(member)
        ((length, count),) = Counter(map(len, lines)).most_common(1)
        state = puzzle.steps[length - 1].state
        others = Counter(line[-1] for line in lines if len(line) == length)

        def name(move: int) -> str:
            return self._game.move_labels(state[None], [move])[0]

        return {
            "id": puzzle.id,
            "board": draw_board(self._game, state),
            "player": int(self._game.player(state[None])[0]),
            "step": length,
            "rest": len(lines) - count,
            "member": member,
            "move": name(own[length - 1]),
            "others": [name(move) for move, _ in others.most_common()],
        }

    def _name(self, puzzle: Puzzle, move: int) -> str:
        return self._game.format_move(puzzle.steps[0].state, int(move))
