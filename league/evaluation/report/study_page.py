"""The files of `study`: its page, its figures, and its tables as CSV and JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from league.evaluation.books import Opening
from league.evaluation.puzzles.puzzle import Puzzle
from league.evaluation.report.destination import as_csv
from league.evaluation.report.figures import Point, Series, as_address, dot_chart, line_chart
from league.evaluation.report.heat_maps import occupancy_maps
from league.evaluation.report.rendering import member_names, render, splitting_puzzles
from league.evaluation.study.conclusions import control_arm, in_words
from league.evaluation.study.tables import USUAL_ARMS, ArmMeasures, Row
from league.population.league import League

REPORT = "report.html"
_FIGURES: tuple[str, ...] = (
    "by_team_size",
    "by_simulations",
    "by_rule",
    "by_solvers",
    "agreement",
    "by_opening",
)
_FIGURES += ("comparisons",)
_TABLES = *_FIGURES, "arms", "answers", "openings", "occupancy"
_COMPARED = {
    "solved": "team",
    "any_member": "any member",
    "as_it_plays": "as it plays",
    "agreement": "agreement",
}
OUTPUTS = [
    REPORT,
    "results.json",
    *(f"{name}.csv" for name in _TABLES),
    *(f"figures/{name}.svg" for name in _FIGURES),
]
_COLUMNS = "arm", "player", "value", "low", "high"  # Of a table with no rows
_MEASURES = {
    "solved": "Puzzles solved by the team",
    "error_ratio": "The team's errors",
    "hard_solved_ratio": "Solved of those that single fails",
    "any_member": "Solved by any member",
    "as_it_plays": "Solved as it plays, at equal simulations",
    "agreement": "Agreement between members",
    "elo": "Games, as it plays",
    "opening_elo": "Games, with members chosen by opening",
    "solved_over_copies": "Solved, over copies of its member 0",
    "agreement_over_copies": "Agreement, over that between those copies",
    "as_it_plays_over_member_0": "Solved as it plays, over its member 0",
    "opening_elo_over_member_0": "Members chosen by opening, over its member 0",
}


def study_files(
    result: dict[str, Any],
    measures: Mapping[str, ArmMeasures],
    leagues: Mapping[str, League],
    puzzles: Sequence[Puzzle],
    openings: Sequence[Opening],
) -> dict[str, bytes]:
    """By their names. `leagues` has each arm's first run."""
    figures = _Figures(result).by_name()
    teams = {arm: league for arm, league in leagues.items() if league.members > 1}
    page = render(
        "study",
        result=result,
        control=control_arm(result["arms"]),
        game=next(iter(leagues.values())).game.name,
        figures={name: as_address(image) for name, image in figures.items()},
        comparisons=[
            (row, _MEASURES[row["measure"]], in_words(row)) for row in result["comparisons"]
        ],
        names={arm: member_names(league) for arm, league in teams.items()},
        splits={arm: _split(measures[arm], puzzles) for arm in teams},
        maps={arm: maps for arm, league in teams.items() if (maps := occupancy_maps(league))},
    )
    tables = {name: result[name] for name in _FIGURES}
    tables["occupancy"] = [
        {"arm": name, "member": member, "feature": feature, "value": float(value)}
        for name, arm in result["arms"].items()
        for (member, feature), value in np.ndenumerate(
            np.reshape(arm["occupancy"], (arm["members"], -1))
        )
    ]
    tables["arms"] = list(_arm_rows(result))
    tables["answers"] = list(_answer_rows(result, measures, puzzles))
    tables["openings"] = list(_opening_rows(result, measures, openings))
    files = {f"{name}.csv": _as_csv(rows) for name, rows in tables.items()}
    files |= {f"figures/{name}.svg": image for name, image in figures.items()}
    files["results.json"] = json.dumps(result, indent=1, allow_nan=False).encode()
    return files | {REPORT: page.encode(errors="replace")}


class _Figures:
    """A lone agent's team is its noisy copies, which makes it the control in every chart."""

    def __init__(self, result: dict[str, Any]) -> None:
        self._result, self._arms = result, result["arms"]
        # An arm has its colour in every study.
        self._colours = {
            name: at for at, name in enumerate(dict.fromkeys([*USUAL_ARMS, *self._arms]))
        }

    def by_name(self) -> dict[str, bytes]:
        by_rule, ceiling = f"The team, by {self._result['rule']}", "Any member (a ceiling)"
        titles = {by_rule: "selector", ceiling: "any_member"}

        def curves(table: str, x: str) -> dict[str, list[Series]]:
            return {t: self._series(table, x, player=p) for t, p in titles.items()}

        budgets = curves("by_simulations", "simulations")
        budgets["Member 0, with the team's total"] = self._series(
            "by_simulations", "simulations", player="member_0"
        )
        teams = {"Members": "members", "Noisy copies of member 0": "copies"}
        solvers = {t: self._series("by_solvers", "solvers", team=team) for t, team in teams.items()}
        figures = {
            "by_team_size": line_chart(curves("by_team_size", "size"), "members in the team"),
            "by_simulations": line_chart(budgets, "simulations for each member", is_log=True),
            "by_rule": dot_chart({"": self._series("by_rule", "rule")}, "puzzles solved"),
            "by_solvers": line_chart(solvers, "how many solve a puzzle", of="share of the puzzles"),
            "agreement": dot_chart({"": self._series("agreement", "team")}, "pairs that agree"),
        }
        if lines := self._series("by_opening", "player"):
            figures["by_opening"] = dot_chart({"": lines}, "Elo", is_share=False)
        if lines := self._differences():
            label = f"points above {control_arm(self._arms)}"
            figures["comparisons"] = dot_chart({"": lines}, label, is_share=False)
        return figures

    def _differences(self) -> list[Series]:
        control, lines = control_arm(self._arms), []
        for name in self._arms:
            rows = [r for r in self._result["comparisons"] if r["measure"] in _COMPARED]
            rows = [row for row in rows if (row["a"], row["b"]) == (name, control)]
            points = [
                Point(_COMPARED[row["measure"]], *(100 * row[k] for k in ("value", "low", "high")))
                for row in rows
            ]
            if points:
                runs = min(len(self._arms[arm]["runs"]) for arm in (name, control))
                lines.append(Series(name, points, self._colours[name], has_intervals=runs > 1))
        return lines

    def _series(self, table: str, x: str, **keys: str) -> list[Series]:
        lines = []
        for name, arm in self._arms.items():
            points = [
                Point(_shown(row[x]), row["value"], row["low"], row["high"])
                for row in self._result[table]
                if row["arm"] == name and keys.items() <= row.items()
            ]
            if points:
                lines.append(
                    Series(
                        name, points, self._colours[name], arm["members"] == 1, len(arm["runs"]) > 1
                    )
                )
        return lines


def _shown(x: Any) -> Any:
    return x.replace("_", " ") if isinstance(x, str) else x


def _split(arm: ArmMeasures, puzzles: Sequence[Puzzle]) -> dict[str, Any]:
    ids = [puzzle.id for puzzle in puzzles]
    return splitting_puzzles(arm("members/alone")[0, -1], arm.solved()[0], ids)


def _as_csv(rows: list[Row]) -> bytes:
    columns = list(dict.fromkeys(key for row in rows for key in row)) or _COLUMNS
    return as_csv([columns, *([row.get(key) for key in columns] for row in rows)])


def _arm_rows(result: dict[str, Any]) -> Iterator[Row]:
    for name, arm in result["arms"].items():
        for measure, found in arm.items():
            if isinstance(found, dict) and "value" in found:
                yield {"arm": name, "measure": measure, **found}


def _answer_rows(
    result: dict[str, Any], measures: Mapping[str, ArmMeasures], puzzles: Sequence[Puzzle]
) -> Iterator[Row]:
    """Who solves what, at the whole budget."""
    for name, arm in measures.items():
        columns = {"selector": arm.solved(), "as_it_plays": arm.as_it_plays()}
        for team, each in ("members", "member"), ("copies", "copy"):
            alone = arm(f"{team}/alone")[:, -1]
            columns |= {f"{each}_{number}": alone[:, number] for number in range(arm.size)}
        table = np.stack(list(columns.values()), axis=2).astype(int).tolist()
        for run, rows in zip(result["arms"][name]["runs"], table, strict=True):
            for puzzle, row in zip(puzzles, rows, strict=True):
                yield {
                    "arm": name,
                    "run": run,
                    "id": puzzle.id,
                    **dict(zip(columns, row, strict=True)),
                }


def _opening_rows(
    result: dict[str, Any], measures: Mapping[str, ArmMeasures], openings: Sequence[Opening]
) -> Iterator[Row]:
    for name, arm in measures.items():
        for run, found in zip(result["arms"][name]["runs"], arm.runs, strict=True):
            for (at, seat), chosen in np.ndenumerate(found.get("chosen", np.zeros((0, 2)))):
                scores = enumerate(found["scores"][at, seat].tolist())
                row = {"arm": name, "run": run, "opening": openings[at].name, "seat": seat}
                yield row | {"chosen": int(chosen)} | {f"member_{m}": s for m, s in scores}
