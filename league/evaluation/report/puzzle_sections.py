"""What the page and the CSV say about a marked sheet of puzzles."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from league.evaluation.intervals import Estimate, estimate_lead, estimate_share
from league.evaluation.puzzles.marking import Sheet, Solver
from league.evaluation.puzzles.puzzle import Puzzle
from league.evaluation.puzzles.scoring import BASELINES, Shares
from league.evaluation.report.boards import draw_board
from league.evaluation.report.destination import as_csv
from league.evaluation.report.extended_lineup import ExtendedLineup
from league.evaluation.report.figures import Point, Series, as_address, line_chart
from league.evaluation.report.rendering import member_names, splitting_puzzles
from league.population.league import League
from league.search.interface import JOINT
from league_base.arrays import Array

_MAX_BOARDS, _MAX_THEMES = 15, 30
_LINES = "selector", "copies of member 0, same rule", "any member", "any copy"


class Row(NamedTuple):
    name: str
    kind: str  # selector, baseline, member or bound
    solved: Estimate
    lead: Estimate | None  # The selector's over it.
    spent: float | None
    seconds: float | None  # Of CPU time, for each decision.
    twin: str | None = None  # Why it equals an earlier row, if it does.


class PuzzleSections:
    def __init__(self, league: League, extended: ExtendedLineup, sheet: Sheet) -> None:
        self._game, self._names = league.game, member_names(league)
        self._extended, self._sheet, self._lineup = extended, sheet, extended.lineup
        self._members = np.array([sheet.solved(member) for member in extended.lineup.members])
        self._moves = np.array([sheet.marks[member].moves for member in extended.lineup.members])

    def rows(self) -> list[Row]:
        lineup, by_rule = self._lineup, self._extended.by_rule
        solvers = [
            *((f"Selector, {rule}", "selector", solver) for rule, solver in by_rule.items()),
            ("Member 0, whole budget", "baseline", lineup.single),
            ("Member 0, free to stop early", "baseline", lineup.single_adaptive),
            ("Copies of member 0, same rule", "baseline", lineup.homogeneous),
            *((f"{self._names[m]}, its share", "member", s) for m, s in enumerate(lineup.members)),
        ]
        if self._are_alike(lineup.single, lineup.single_adaptive):  # Unless a rule stops early.
            del solvers[len(by_rule) + 1]
        rows = [self._row(name, kind, self._sheet.solved(s), s) for name, kind, s in solvers]
        rows = [row._replace(twin=self._twin(solvers[: at + 1])) for at, row in enumerate(rows)]
        rows.append(self._row("Any member (a ceiling)", "bound", self._members.max(axis=0)))
        copies = np.array([self._sheet.solved(copy) for copy in lineup.copies])
        rows.append(self._row("Any copy (their ceiling)", "bound", copies.max(axis=0)))
        return [*rows, self._row("Chance", "bound", self._sheet.chance)]

    def charts(self) -> dict[str, str]:
        """Each as an address that holds it; and so too their `points`."""
        lineup, extended = self._lineup, self._extended
        teams: dict[str, dict[int, tuple[Sequence[Solver], ...]]] = {
            "by_size": {
                size: ([team], [copies], lineup.members[:size], lineup.copies[:size])
                for size, (team, copies) in extended.by_size.items()
            },
            "by_budget": {
                budget: ([own.selector], [own.homogeneous], own.members, own.copies, [own.single])
                for budget, own in extended.by_budget.items()
            },
        }
        charts: dict[str, str] = {}
        rows: list[Sequence[Any]] = [("chart", "line", "x", "solved", "low", "high")]
        labels = "members in the team", "simulations for the team"
        for (chart, by_x), label in zip(teams.items(), labels, strict=True):
            lines, columns = [], zip(*by_x.values(), strict=True)
            for at, (name, column) in enumerate(zip((*_LINES, "member 0"), columns, strict=False)):
                points = list(map(self._point, by_x, column))
                lines.append(Series(name, points, (2, 1, 0)[at // 2], is_control=at % 2 == 1))
                rows += [(chart, name, *point) for point in points]
            charts[chart] = as_address(line_chart({"": lines}, label, chart == "by_budget"))
        return charts | {"points": as_address(as_csv(rows), "text/csv")}

    def matrix(self) -> dict[str, Any]:
        ids = [puzzle.id for puzzle in self._sheet.puzzles]
        return splitting_puzzles(self._members, self._sheet.solved(self._lineup.selector), ids)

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
        solvers |= {f"rule_{rule}": solver for rule, solver in self._extended.by_rule.items()}
        solvers |= {f"member_{solver.member}": solver for solver in lineup.members}
        yield ["id", "rating", "themes", "chance", *solvers, *(f"{n}_move" for n in solvers)]
        for row, puzzle in enumerate(self._sheet.puzzles):
            credits = [float(marks[solver].credits[row]) for solver in solvers.values()]
            moves = [self._name(puzzle, marks[solver].moves[row]) for solver in solvers.values()]
            chance = float(self._sheet.chance[row])
            yield [puzzle.id, puzzle.rating, " ".join(puzzle.themes), chance, *credits, *moves]

    def _point(self, x: int, solvers: Sequence[Solver]) -> Point:
        return Point(x, *estimate_share(np.any(list(map(self._sheet.solved, solvers)), axis=0)))

    def _twin(self, solvers: list[tuple[str, str, Solver]]) -> str | None:
        """How the last of these is the same as an earlier one."""
        *earlier, (_, _, own) = solvers
        if own == self._lineup.homogeneous and own.rule == JOINT:
            return "is member 0's own search: in one tree, copies of a member are that member."
        for name, _, solver in earlier:
            if self._are_alike(solver, own):
                return f"solves just the puzzles that “{name}” does."
        return None

    def _are_alike(self, one: Solver, other: Solver) -> bool:
        return np.array_equal(self._sheet.solved(one), self._sheet.solved(other))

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
