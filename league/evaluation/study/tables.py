"""A study's tables, from the measures of all its runs. Every plotted point is a row of one."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from league.evaluation.study import intervals
from league.evaluation.study.intervals import Finding
from league.evaluation.study.measures import Design, Measures
from league_base.arrays import Array, Doubles

USUAL_ARMS = SINGLE, HOMOGENEOUS, AZDB, DIVERSE = "single", "homogeneous", "azdb", "diverse"
Row = dict[str, Any]

# The ways of playing that are followed by size and by budget: their team, and who picks the move.
PLAYERS = {
    "selector": ("members", "team"),
    "any_member": ("members", "alone"),
    "copies": ("copies", "team"),
    "any_copy": ("copies", "alone"),
}


class ArmMeasures(NamedTuple):
    """Each table that it gives has a row for each run."""

    runs: list[Measures]
    own_rule: str | None  # The one that its leagues play by; None for a lone agent.

    def __call__(self, key: str) -> Array:
        return np.stack([run[key] for run in self.runs if key in run])

    def has(self, key: str) -> bool:
        return key in self.runs[0]

    @property
    def size(self) -> int:
        return len(self.runs[0]["members/moves"])

    def solved(self, player: str = "selector", size: int | None = None, stage: int = -1) -> Array:
        team, kind = PLAYERS[player]
        first = self(f"{team}/{kind}")[:, stage, :size]
        return first[:, -1] if kind == "team" else first.max(axis=1)

    def member_0(self) -> Array:
        """With the whole team's budget."""
        return self("whole")[:, -1]

    def as_it_plays(self) -> Array:
        """With the same budget."""
        return self(f"rule/{self.own_rule}") if self.own_rule else self.member_0()

    def agreement(self, team: str = "members") -> Doubles:
        """The share of its pairs that choose the same move."""
        moves = self(f"{team}/moves")
        pairs = combinations(range(self.size), 2)
        return np.mean([moves[:, one] == moves[:, other] for one, other in pairs], axis=0)

    def opening_scores(self, is_chosen: bool) -> Doubles:
        members = self("chosen")[..., None] * is_chosen
        return np.take_along_axis(self("scores"), members, axis=3).mean(axis=(2, 3))


def tabulate(arms: Mapping[str, ArmMeasures], design: Design, opponent: str) -> dict[str, Any]:
    """`opponent` is the arm against which games were played."""
    hardness = _hardness(arms[SINGLE], design) if SINGLE in arms else np.zeros(1)
    weights = hardness / hardness.mean() if hardness.any() else None

    def table(rows: Callable[[ArmMeasures], Iterator[tuple[Row, Finding]]]) -> list[Row]:
        return [
            {"arm": name, **keys, **finding.to_dict()}
            for name, arm in arms.items()
            for keys, finding in rows(arm)
        ]

    return {
        "arms": {name: _summary(arm, weights) for name, arm in arms.items()},
        "by_team_size": table(_by_team_size),
        "by_simulations": table(lambda arm: _by_simulations(arm, design.budgets)),
        "by_rule": table(_by_rule),
        "by_solvers": table(_by_solvers),
        "agreement": table(_agreement),
        "by_opening": table(_by_opening),
        "who_solves_what": {name: _answers(arm) for name, arm in arms.items()},
        "comparisons": _comparisons(arms, weights, opponent),
    }


def _hardness(single: ArmMeasures, design: Design) -> Doubles:
    """The share of its runs that fail each puzzle, with no noise and about a member's budget."""
    stage = np.abs(single.size * np.array(design.budgets) - design.simulations).argmin()
    return 1 - single("whole")[:, stage].mean(axis=0)


def _summary(arm: ArmMeasures, weights: Doubles | None) -> Row:
    shares = {"solved": arm.solved(), "any_member": arm.solved("any_member")}
    shares |= {"member_0": arm.member_0(), "as_it_plays": arm.as_it_plays()}
    if weights is not None:
        mean = (arm.solved() * weights).mean()  # The weights' own sum is no source of doubt.
        shares["hard_solved"] = mean + (arm.solved() - mean) * weights
    summary = {name: intervals.share(table).to_dict() for name, table in shares.items()}
    return summary | {"solved_by_run": arm.solved().mean(axis=1).tolist(), "own_rule": arm.own_rule}


def _answers(arm: ArmMeasures) -> list[dict[str, Any]]:
    """For each run: texts with a 1 for each puzzle that is solved, and else a 0."""

    def marks(solved: Array) -> str:
        return "".join(map(str, solved.astype(int)))

    runs = zip(arm.solved(), arm("members/alone")[:, -1], strict=True)
    return [{"selector": marks(team), "members": list(map(marks, each))} for team, each in runs]


def _by_team_size(arm: ArmMeasures) -> Iterator[tuple[Row, Finding]]:
    for player in PLAYERS:
        for size in range(1, arm.size + 1):
            yield {"player": player, "size": size}, intervals.share(arm.solved(player, size))


def _by_simulations(arm: ArmMeasures, budgets: list[int]) -> Iterator[tuple[Row, Finding]]:
    for player in *PLAYERS, "member_0":
        for stage, budget in enumerate(budgets):
            solved = (
                arm.solved(player, None, stage) if player in PLAYERS else arm("whole")[:, stage]
            )
            yield {"player": player, "simulations": budget}, intervals.share(solved)


def _by_rule(arm: ArmMeasures) -> Iterator[tuple[Row, Finding]]:
    for key in sorted(key for key in arm.runs[0] if key.startswith("rule/")):
        yield {"rule": key.removeprefix("rule/")}, intervals.share(arm(key))
    yield {"rule": "member_0"}, intervals.share(arm.member_0())


def _by_solvers(arm: ArmMeasures) -> Iterator[tuple[Row, Finding]]:
    for team in "members", "copies":
        solvers = arm(f"{team}/alone")[:, -1].sum(axis=1)
        for count in range(arm.size + 1):
            yield {"team": team, "solvers": count}, intervals.share(solvers == count)


def _agreement(arm: ArmMeasures) -> Iterator[tuple[Row, Finding]]:
    for team in "members", "copies":
        yield {"team": team}, intervals.share(arm.agreement(team))


def _by_opening(arm: ArmMeasures) -> Iterator[tuple[Row, Finding]]:
    if arm.has("chosen"):
        chosen, main = arm.opening_scores(True), arm.opening_scores(False)
        yield {"player": "chosen"}, intervals.elo(chosen)
        yield {"player": "member_0"}, intervals.elo(main)
        yield {"player": "gain"}, intervals.elo(chosen, main)


def _comparisons(
    arms: Mapping[str, ArmMeasures], weights: Doubles | None, opponent: str
) -> list[Row]:
    """Each arm against each earlier one, and against its own member 0 and copies."""
    rows = []
    for at, (a, arm) in enumerate(arms.items()):
        for b in list(arms)[: at + 1]:
            found = (
                _within(arm) if a == b else _between(arm, arms[b], None if b == SINGLE else weights)
            )
            if b == opponent != a:
                found |= _in_games(arm)
            is_clear = intervals.clear_ones(list(found.values()))
            rows += [
                {"a": a, "b": b, "measure": measure, **finding._asdict(), "is_clear": clear}
                for (measure, finding), clear in zip(found.items(), is_clear, strict=True)
            ]
    return rows


def _between(a: ArmMeasures, b: ArmMeasures, weights: Doubles | None) -> dict[str, Finding]:
    found = {
        "solved": intervals.difference(a.solved(), b.solved()),
        "error_ratio": intervals.ratio(~a.solved(), ~b.solved()),
        "any_member": intervals.difference(a.solved("any_member"), b.solved("any_member")),
        "as_it_plays": intervals.difference(a.as_it_plays(), b.as_it_plays()),
        "agreement": intervals.difference(a.agreement(), b.agreement()),
    }
    if weights is not None:
        found["hard_solved_ratio"] = intervals.ratio(a.solved() * weights, b.solved() * weights)
    return found


def _in_games(arm: ArmMeasures) -> dict[str, Finding]:
    found = {"elo": intervals.elo(arm("match"))} if arm.has("match") else {}
    if arm.has("chosen"):
        found["opening_elo"] = intervals.elo(arm.opening_scores(True))
    return found


def _within(arm: ArmMeasures) -> dict[str, Finding]:
    if arm.own_rule is None:
        return {}  # A lone agent's members are its copies.
    pairs = {
        "solved_over_copies": (arm.solved(), arm.solved("copies")),
        "agreement_over_copies": (arm.agreement(), arm.agreement("copies")),
        "as_it_plays_over_member_0": (arm.as_it_plays(), arm.member_0()),
    }
    found = {name: intervals.difference(*pair, is_paired=True) for name, pair in pairs.items()}
    if arm.has("chosen"):
        scores = arm.opening_scores(True), arm.opening_scores(False)
        found["opening_elo_over_member_0"] = intervals.elo(*scores)
    return found
