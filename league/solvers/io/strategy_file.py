"""Strategies by name, `{information state: {action: probability}}`, and their JSON file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from league.solvers.io.documents import read_document
from league.solvers.sequence_form.form import Names, Profile, SequenceForm
from league_base.errors import InputError
from league_base.outputs import STAMP, Output

VERSION = 1
MAX_MEGABYTES = 1024
SUM_TOLERANCE = 0.011  # Probabilities typed as 0.33, 0.33, 0.33 are thirds.
SECOND = " (second player)"  # marks a name that the first player has too

Table = dict[str, dict[str, float]]


class StrategyFile(NamedTuple):
    strategy: Table
    game: str | None = None
    digest: str = ""  # of the game's own file, if it has one
    spot: Mapping[str, Any] | None = None  # what was solved, if it is one spot of hold'em

    def write(self, output: Output) -> None:
        """One information state to a line, so that the file reads and diffs well."""
        head: dict[str, Any] = {"version": VERSION, "written_by": STAMP, "game": self.game}
        head |= {"digest": self.digest, "spot": self.spot}
        lines = [f'"{key}": {json.dumps(value)},' for key, value in head.items() if value]
        rows = (f" {json.dumps(name)}: {json.dumps(row)}" for name, row in self.strategy.items())
        output.write("\n".join(["{", *lines, '"strategy": {', ",\n".join(rows), "}}\n"]))

    @classmethod
    def read(cls, path: Path) -> "StrategyFile":
        document = read_document(path, "strategy", VERSION, MAX_MEGABYTES)
        table, game = document.get("strategy"), document.get("game")
        if not isinstance(table, dict) or not isinstance(game, str | None):
            raise InputError(
                f'{path} is not a strategy file, which reads {{"game": GAME, "strategy": '
                "{information state: {action: probability}}}; make one with league solve --out"
            )
        return cls(table, game, str(document.get("digest", "")), document.get("spot"))


def named_points(names: Sequence[Names]) -> Iterator[tuple[int, str, Sequence[str], int]]:
    """Each decision point's player, unique name, actions and first sequence."""
    taken = {name for name, _ in names[0]}
    for player, points in enumerate(names):
        first = 1
        for name, actions in points:
            yield player, name + SECOND if player and name in taken else name, actions, first
            first += len(actions)


class SequenceIndex:
    """Sequences by the names of their information state and action."""

    def __init__(self, form: SequenceForm) -> None:
        self.spec = form.spec
        self.points = {point[1]: point for point in named_points(form.names)}

    def actions(self, state: str) -> Sequence[str]:
        if state not in self.points:
            nearest = get_close_matches(state, islice(self.points, 10_000), n=1, cutoff=0)
            hint = f"; the nearest is {nearest[0]!r}" if nearest else ""
            raise InputError(f"{self.spec} has no information state {state!r}{hint}")
        return self.points[state][2]

    def find(self, state: str, action: str) -> tuple[int, int]:
        """The player, and the number of its sequence."""
        actions = self.actions(state)
        if action not in actions:
            raise InputError(f"{state!r} has no action {action!r}, only {', '.join(actions)}")
        player, _, _, first = self.points[state]
        return player, first + actions.index(action)


def to_table(names: Sequence[Names], profile: Profile) -> Table:
    shares = [behaviour.tolist() for behaviour in profile]
    return {
        name: dict(zip(actions, shares[player][first : first + len(actions)], strict=True))
        for player, name, actions, first in named_points(names)
    }


def to_profile(form: SequenceForm, table: Mapping[str, Any]) -> Profile:
    """Every information state with a choice must be there. Actions left out are never played."""
    points = list(named_points(form.names))
    known = {name for _, name, _, _ in points}
    strangers = [name for name in table if name not in known]
    if strangers:
        raise InputError(
            f"the strategy is for another game: {form.spec} has no information state "
            f"{strangers[0]!r} ({len(strangers):,} of its {len(table):,} are unknown there)"
        )
    missing = [name for _, name, actions, _ in points if name not in table and len(actions) > 1]
    if missing:
        raise InputError(
            f"the strategy is incomplete: it lacks {len(missing):,} of the {len(points):,} "
            f"information states of {form.spec}, such as {missing[0]!r}. Give both players' play"
        )
    weights = [np.ones(tree.size) for tree in form.trees]
    for player, name, actions, first in points:
        if name in table:
            weights[player][first : first + len(actions)] = _shares(name, actions, table[name])
    return [tree.behaviour(shares) for tree, shares in zip(form.trees, weights, strict=True)]


def _shares(name: str, actions: Sequence[str], row: Any) -> list[float]:
    if not isinstance(row, Mapping):
        raise InputError(f"information state {name!r} should map actions to probabilities")
    for action, share in row.items():
        if action not in actions:
            raise InputError(
                f"information state {name!r} has no action {action!r}, only {', '.join(actions)}; "
                "is the strategy for another game?"
            )
        if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share <= 1.01:
            raise InputError(f"at {name!r}, {action!r} has {share!r}, which is not a probability")
    total = sum(row.values())
    if abs(total - 1) > SUM_TOLERANCE:
        raise InputError(f"the probabilities at {name!r} add up to {total:.4g}; make that 1")
    return [row.get(action, 0.0) for action in actions]
