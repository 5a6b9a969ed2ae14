"""The depth of a turn, and of a game from its turns."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from league_base.errors import InputError
from league_base.intervals import student_margin

MAX_LOOKAHEAD = 1000
MAX_HIDDEN_FACTOR = 2.0


class Turn(NamedTuple):
    moves: float  # Equivalent ones count once.
    legitimate: float  # The chosen one included.
    lookahead: float
    hidden_factor: float = 1.0
    execution: float = 1.0

    @property
    def depth(self) -> float:
        score = max(self.legitimate - 1, 0) * self.execution
        return self.hidden_factor * (score / self.moves) ** (1 / self.lookahead)


def check_settings(lookahead: float | None, hidden_factor: float | None) -> None:
    if lookahead is not None and not 1 <= lookahead <= MAX_LOOKAHEAD:
        raise InputError(f"the lookahead is {lookahead:g}; give 1 to {MAX_LOOKAHEAD:,} turns")
    if hidden_factor is not None and not 0 <= hidden_factor <= MAX_HIDDEN_FACTOR:
        raise InputError(f"the hidden factor is {hidden_factor:g}; give 0 to {MAX_HIDDEN_FACTOR:g}")


def summarise(name: str, games: Sequence[Sequence[Turn]], is_measured: bool) -> dict[str, Any]:
    """Each game counts the same. `turns` has the means over the games that reach each turn."""
    tables = [np.array([(*turn, turn.depth) for turn in game]) for game in games]
    depths = 100 * np.array([table[:, -1].mean() for table in tables])
    totals = np.zeros((max(map(len, tables)), len(Turn._fields) + 1))
    reached = np.zeros(len(totals), np.int64)
    for table in tables:
        totals[: len(table)] += table
        reached[: len(table)] += 1
    columns = (*Turn._fields, "depth")
    turns = [
        {"turn": number, **dict(zip(columns, row, strict=True))}
        | ({"games": int(reached[number - 1])} if is_measured else {})
        for number, row in enumerate((totals / reached[:, None]).tolist(), start=1)
    ]
    means = totals.sum(axis=0) / reached.sum()
    ceiling = 100 * max(turn.hidden_factor for game in games for turn in game)
    return {
        "game": name,
        "depth": float(depths.mean()),
        "interval": _interval(depths, ceiling) if is_measured else None,
        "games": len(games) if is_measured else None,
        "mean": {"turns": float(reached.sum() / len(games))}
        | dict(zip(Turn._fields, means.tolist(), strict=False)),
        "turns": turns,
    }


def _interval(depths: np.ndarray, ceiling: float) -> list[float]:
    """Student's, at 95%."""
    margin = student_margin(depths.std(ddof=1) / math.sqrt(len(depths)), len(depths))
    return [max(0.0, float(depths.mean() - margin)), float(min(ceiling, depths.mean() + margin))]
