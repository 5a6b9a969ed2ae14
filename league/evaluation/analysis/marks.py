"""What a review says of one move, and how it says so in a record."""

import re
from dataclasses import dataclass
from typing import Literal

Mark = Literal["blunder", "mistake", "inaccuracy"]

# The least loss for each mark, as a share of the largest payoff. Twice the loss in expected score.
LEAST_LOSS: dict[Mark, float] = {"blunder": 0.25, "mistake": 0.17, "inaccuracy": 0.1}
LINE_PLIES = 8
LINE_NOTE = "The league's line."  # It ends our variations, so that a later review knows them.
# Other programs join comments, and wrap them anew.
_VERDICT = re.compile(
    r"(?:(?<=\S)\s{1,4})?(Blunder|Mistake|Inaccuracy)(,\s+as\s+marked)?:\s+(\S+)\s+was\s+best\.\s+"
    r"Expected\s+score\s+(100|\d\d?)%\s+->\s+(100|\d\d?)%\."
)


@dataclass(frozen=True)
class ReviewedMove:
    """Values are for `player`, who made the move, in the game's payoff units."""

    move: str
    best: str
    loss: float
    mark: Mark | None
    ply: int  # Its place among the game's moves, from 1. Chance's moves count, but are not listed.
    player: int
    value: float
    best_value: float
    line: tuple[str, ...]  # The expected play, starting with `best`.
    san: str | None = None
    best_san: str | None = None
    san_line: tuple[str, ...] | None = None


def mark_for(loss: float) -> Mark | None:
    return next((mark for mark, least in LEAST_LOSS.items() if loss >= least), None)


def verdict(move: ReviewedMove, is_marked: bool) -> str:
    """A comment. `is_marked` says that the record had this very mark, which so is not ours."""
    before, after = (f"{(value + 1) / 2:.0%}" for value in (move.best_value, move.value))
    name, best = str(move.mark).capitalize() + ", as marked" * is_marked, move.best_san or move.best
    return f"{name}: {best} was best. Expected score {before} -> {after}."


def read_verdict(comment: str) -> tuple[Mark, str, float, float] | None:
    """The mark, the best move, its value, and the value of the move played."""
    if not (found := _VERDICT.search(comment)):
        return None
    mark = next(mark for mark in LEAST_LOSS if mark == found[1].lower())
    return mark, found[3], int(found[4]) / 50 - 1, int(found[5]) / 50 - 1


def without_verdicts(comment: str) -> tuple[str, list[str]]:
    """The rest of a comment, and the marks that came with the verdicts."""
    given = [name.lower() for name, marked, *_ in _VERDICT.findall(comment) if not marked]
    return _VERDICT.sub("", comment), given
