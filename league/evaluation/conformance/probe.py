"""Calling a game that may be wrong, and saying where a fault lies and how to reach it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

import numpy as np

from league_base.arrays import Array, Bools, Ints, States
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.own.faults import RulesError, locate

_SHOWN_MOVES = 60


class Fault(Exception):
    """A broken property. `check` is its name."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check


class Sample(NamedTuple):
    states: States
    lines: Sequence[Sequence[int]]  # The branches that lead to each from the start.

    def take(self, rows: Array) -> "Sample":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Sample(self.states[rows], [self.lines[row] for row in rows.tolist()])


class Probe:
    def __init__(self, game: Game, check: str) -> None:
        self.game, self.check = game, check

    def call(self, method: str, sample: Sample, *columns: Array) -> Any:
        """The method's answer for these states, with each array checked against the contract."""
        arguments = sample.states, *columns
        copies = [argument.copy() for argument in arguments]
        try:
            answer = getattr(self.game, method)(*copies)
        except InputError as error:
            self._isolate(method, sample, columns, error)
        for before, after in zip(arguments, copies, strict=True):
            changed = (before != after).reshape(len(before), -1).any(axis=1)
            reason = "it changed its arguments; work on a copy"
            Probe(self.game, "purity").forbid(changed, method, sample, reason)
        if layout := self._layout(method, len(sample.states)):
            self.require_layout(method, answer, *layout)
        return answer

    def children(self, sample: Sample, branches: Ints) -> Sample:
        lines = [(*line, int(branch)) for line, branch in zip(sample.lines, branches, strict=True)]
        return Sample(self.call("step", sample, branches), lines)

    def require_layout(self, method: str, answer: Any, dtype: type, shape: tuple[int, ...]) -> None:
        """A size of -1 may be anything."""
        wanted = f"{np.dtype(dtype)} {list(shape)}".replace("-1", "any")
        if not isinstance(answer, np.ndarray):
            found = f"a {type(answer).__name__}"
        elif (
            answer.dtype != dtype
            or answer.ndim != len(shape)
            or any(size not in (-1, own) for size, own in zip(shape, answer.shape, strict=True))
        ):
            found = f"{answer.dtype} {list(answer.shape)}"
        elif not answer.flags.c_contiguous:
            found = "an array that is not C-contiguous"
        else:
            return
        Probe(self.game, "shapes").fail(
            method, f"it returned {found}; it must be an array, {wanted}"
        )

    def forbid(self, is_wrong: Bools, method: str, sample: Sample, reason: str) -> None:
        """Fail at the shortest line among the rows that have anything wrong."""
        if is_wrong.any():
            rows = np.flatnonzero(is_wrong.reshape(len(is_wrong), -1).any(axis=1)).tolist()
            self.fail(method, reason, min((sample.lines[row] for row in rows), key=len))

    def fail(self, method: str, reason: str, line: Sequence[int] | None = None) -> NoReturn:
        author = getattr(self.game, "author", None)
        owner = author if hasattr(author, method) else self.game
        raise Fault(self.check, f"{locate(owner, method)}: {reason}{self._where(line)}")

    def _isolate(
        self, method: str, sample: Sample, columns: tuple[Array, ...], error: InputError
    ) -> NoReturn:
        """Find one state that fails by itself."""
        check = (error.check if isinstance(error, RulesError) else None) or self.check
        for row in sorted(range(len(sample.lines)), key=lambda row: len(sample.lines[row])):
            try:
                getattr(self.game, method)(
                    *(a[row : row + 1].copy() for a in (sample.states, *columns))
                )
            except InputError as alone:
                move = f"\n  The move is number {columns[0][row]}." if method == "step" else ""
                raise Fault(check, f"{alone}{self._where(sample.lines[row])}{move}") from None
        raise Fault(check, str(error)) from None

    def _where(self, line: Sequence[int] | None) -> str:
        if line is None:
            return ""
        if not line:
            return "\n  It happens at the start."
        shown = line[:_SHOWN_MOVES]
        text = "numbered " + " ".join(map(str, shown))
        with suppress(InputError, TypeError):
            text = self.game.format_line(None, shown)
        rest = f" ... ({len(line):,} in all)" if len(line) > len(shown) else ""
        return f"\n  It happens after the moves {text}{rest}"

    def _layout(self, method: str, count: int) -> tuple[type, tuple[int, ...]] | None:
        game, hands = self.game, (2, getattr(self.game, "num_private", 0))
        layouts: dict[str, tuple[type, tuple[int, ...]]] = {
            "player": (np.int32, ()),
            "legal": (np.int32, (game.max_legal,)),
            "step": (np.int64, (game.state_width,)),
            "payoff": (np.float32, ()),
            "chance": (np.float32, (game.max_legal,)),
            "observe": (np.float32, tuple(game.observation_shape)),
            "patterns": (np.int32, (-1,)),
            "move_patterns": (np.int32, (game.max_legal, -1)),
            "occupancy": (np.float32, (game.occupancy_size,)),
            "transform": (np.int64, (-1,)),
            "possible": (np.bool_, hands),
            "compatible": (np.float64, hands),
            "terminal_values": (np.float64, hands),
            "at_stake": (np.float64, ()),
        }
        return (layouts[method][0], (count, *layouts[method][1])) if method in layouts else None


def differs(first: Array, second: Array) -> Bools:
    """[B] by row. Numbers need only be close."""
    if first.shape != second.shape:
        return np.ones(len(first), bool)
    is_float = first.dtype.kind == "f"
    is_same = np.isclose(first, second, rtol=1e-5, atol=1e-6) if is_float else first == second
    return ~np.asarray(is_same.all(axis=tuple(range(1, first.ndim))))
