"""Puzzles for any game, as the rows of a CSV or JSON Lines file."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from league.agents.requests import check_decision
from league.evaluation.conventions import as_typed, counted_from_one, meant_by
from league.evaluation.puzzles.puzzle import (
    Puzzle,
    ReadOptions,
    Step,
    solve_exactly,
    step_from_results,
)
from league_base.arrays import State
from league_base.documents import parse_json, without_repeats
from league_base.errors import InputError
from league_base.files import MAX_LINE_CHARACTERS
from league_base.notes import notes, printable
from league_base.tables import Line, Record, find_table, is_blank, plain_name
from league_envs.core.game import Game

Row = dict[str, str]  # The cells that are not empty, by lower-case column.
Rows = Iterator[tuple[int, Callable[[], Row]]]  # Each row's line, and what checks and gives it.

ANSWER_KEYS = {"best", "avoid", "value"}
_KEYS = {"id", "position", "moves", "hand", "margin", "rating", "themes", *ANSWER_KEYS}
# These describe a puzzle, even where they hold something that could be a move.
_REMARK = re.compile(
    r"column 1|unnamed0|index|no?|nr|num(ber)?|row|name|title|notes?|comments?|description|source"
    r"|url|author|date|year|level|difficulty|depth|pl(y|ies)|score|result|outcome|player|tomove"
    r"|side|turn|tags?|group|set|category|mark|.*id"
)
_MORE_ANSWERS = re.compile(r"(?:best|avoid)(?:move)?[0-9]+|also(?:best|right|correct)?")
_MAX_UNUSED_KEYS = 20


def find_rows(
    game: Game, path: Path, head: list[Line], lines: Iterable[Line], own_keys: Collection[str] = ()
) -> Rows | None:
    """None if `head`, the first few of `lines`, shows no such file. `own_keys` are the game's."""
    is_indented = re.match(r'[\s\[]*\{ *\n\s*"', "\n".join(t for _, t in head if not is_blank(t)))
    if is_indented or any(re.match(r'[\s\[]*\{\s*"', line) for _, line in head):
        texts = _joined(path, lines) if is_indented else lines
        records = _json_records(path, texts, {*_KEYS, *own_keys})
    elif table := find_table(head, partial(_is_header, {"moves", "position", *own_keys})):
        is_used = {*_KEYS, *own_keys}.__contains__
        table.require_distinct(path, lambda name: name if is_used(name) else None)
        notes.info("%s: %s.", path.name, table.describe(is_used))
        records = table.records(lines)
    else:
        return None
    check = KeyCheck(game, own_keys)
    records = counted_from_one(game, path, records, _moves_in)
    return ((record.line, partial(check, record)) for record in records)


class KeyCheck:
    """Refuses a row in which a default would stand in for what an unknown key seems to give."""

    def __init__(self, game: Game, own_keys: Collection[str] = ()) -> None:
        self._game, self._starts = game, {"position", "moves", *own_keys}
        self._holds_moves: set[str] = set()  # What one row shows of a key holds for the rest.

    def __call__(self, record: Record) -> Row:
        row = record.checked()
        for key in row:
            if _MORE_ANSWERS.fullmatch(key):
                raise InputError(
                    f"'{key[:40]}' is not a key that is read; give all such moves in one cell, "
                    "with spaces between them, or rename it to notes"
                )
            is_unknown = key not in _KEYS and key not in self._starts and not _REMARK.fullmatch(key)
            if is_unknown and (meant := self._meaning(key, record)):
                raise InputError(
                    f"'{key[:40]}' is not a key that is read, and there is no '{meant}'; rename it "
                    f"to {meant} if that is what it holds, and else to notes"
                )
        if not row.keys() & {"hand", *self._starts, *ANSWER_KEYS}:
            raise InputError("it has neither a position nor an answer")
        return {key: as_typed(cell) for key, cell in row.items()}

    def _meaning(self, key: str, record: Record) -> str | None:
        row, meant = record.cells, meant_by(key)
        has_answer = bool(row.keys() & {"movescore", *ANSWER_KEYS})
        is_missing = {
            "position": "position" not in record.columns,
            "moves": "moves" not in record.columns,
            "best": "best" not in row,
            "avoid": not row.keys() & {"best", "avoid"},
            "value": not has_answer,
            "margin": "value" in row and "margin" not in row,
        }
        if meant:
            return meant if is_missing[meant] else None
        if self._starts.isdisjoint(record.columns):
            return "moves"
        if not has_answer and (key in self._holds_moves or self._are_moves(row[key], row)):
            self._holds_moves.add(key)
            return "best"
        return None

    def _are_moves(self, cell: str, row: Row) -> bool:
        try:
            state = self._game.replay(row.get("position"), row.get("moves", ""))
            return bool([self._game.parse_move(state, name) for name in move_names(cell)[:1]])
        except InputError:
            return False


def parse_row(
    game: Game,
    row: Row,
    options: ReadOptions,
    state: State | None = None,
    results: Mapping[int, float] | None = None,
) -> Puzzle | None:
    """`state` and the moves' `results` are for a row that gives them in the game's own way."""
    rating, themes = rating_and_themes(row)
    if not options.wants(rating, themes):
        return None
    state = game.replay(row.get("position"), row.get("moves", "")) if state is None else state
    check_decision(game, state)
    value, margin, step = None, options.margin, Step(state, {})
    if "best" in row or "avoid" in row:
        best, avoid = (_actions(game, state, row, column) for column in ("best", "avoid"))
        right = (best or set(game.legal_moves(state).values())) - avoid
        if not right or best & avoid:
            raise InputError("a move is both best and to be avoided, or no move is left")
        step, mark = Step(state, dict.fromkeys(right, 1.0)), "the file's best or avoid"
    elif "value" in row:
        value, mark = _number(row, "value"), "the file's value"
        margin = _number(row, "margin") if "margin" in row else margin
        if abs(value) > game.max_payoff or margin < 0:
            raise InputError(f"value must be within ±{game.max_payoff:g}, and margin at least 0")
    else:
        mark = "the file's scores" if results else "the exact solver, as the file gives none"
        step = step_from_results(state, results or solve_exactly(game, state, options.solver_nodes))
    name = row.get("id", "")
    return Puzzle(name, (step,), value, margin, rating=rating, themes=themes, marked_by=mark)


def rating_and_themes(row: Row) -> tuple[int | None, tuple[str, ...]]:
    rating = round(_number(row, "rating")) if "rating" in row else None
    if rating is not None and abs(rating) > 10**6:
        raise InputError(f"rating '{row['rating'][:20]}' is out of range")
    themes = unicodedata.normalize("NFC", row.get("themes", ""))
    return rating, tuple(re.findall(r"""[^\s,;|'"\[\]]+""", themes))  # Also a printed list


def move_names(cell: str) -> list[str]:
    return re.findall(r"[^\s,;|]+", cell)


def names_an_answer(columns: set[str]) -> bool:
    return bool(columns & ANSWER_KEYS) or any(meant_by(c) in ("best", "avoid") for c in columns)


def _is_header(starts: set[str], columns: set[str]) -> bool:
    if "fen" in columns:  # Lichess's.
        return False
    if columns & starts:
        return len(columns) == 1 or len(columns & (_KEYS | starts)) > 1 or names_an_answer(columns)
    return bool(columns & ANSWER_KEYS) and any(meant_by(c) in starts for c in columns)


def _moves_in(record: Record) -> str:
    keys = () if record.is_summary else ("moves", "best", "avoid")
    return " ".join(as_typed(record.cells.get(key, "")) for key in keys)


def _joined(path: Path, lines: Iterable[Line]) -> Iterator[Line]:
    """Each object of indented JSON, as one line."""
    parts: list[Line] = []
    depth = size = 0
    for number, line in lines:
        parts.append((number, line))
        bare = re.sub(r'"(?:[^"\\]|\\.)*+"?', "", line)
        depth += bare.count("{") - bare.count("}")
        size += len(line) + 1
        if size > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path}: the object at line {parts[0][0]} passes the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters; close it, or give each puzzle one of its own"
            )
        if depth <= 0:
            yield parts[0][0], " ".join(text for _, text in parts)
            parts, depth, size = [], 0, 0
    if parts:
        yield parts[0][0], " ".join(text for _, text in parts)


def _json_records(path: Path, lines: Iterable[Line], used: set[str]) -> Iterator[Record]:
    """Also of a JSON array, with one or all of its objects on each line."""
    unused: set[str] = set()
    for number, line in lines:
        text = line.strip().strip("[], ")
        if not text or is_blank(line):
            continue
        try:
            records = [_json_record(number, item) for item in parse_json(f"[{text}]")]
        except ValueError as error:
            records = [Record(number, (), {}, f"it is not one JSON object on one line: {error}")]
        for record in records:
            for key in sorted(record.cells.keys() - used - unused)[
                : _MAX_UNUSED_KEYS - len(unused)
            ]:
                unused.add(key)
                notes.info("%s: the key '%s' is not used.", path.name, key[:40])
            yield record


def _json_record(line: int, item: object) -> Record:
    if not isinstance(item, dict):
        return Record(line, (), {}, "it is not a JSON object")
    texts = without_repeats([(plain_name(key), _as_text(cell)) for key, cell in item.items()])
    return Record(line, texts.keys(), {key: text for key, text in texts.items() if text})


def _as_text(cell: object) -> str:
    parts = cell if isinstance(cell, list) else [] if cell is None else [cell]
    return printable(" ".join(map(str, parts))).strip()


def _actions(game: Game, state: State, row: Row, column: str) -> set[int]:
    actions = set()
    for name in move_names(row.get(column, "")):
        try:
            actions.add(game.parse_move(state, name))
        except InputError as error:
            raise InputError(f"{column} move '{name[:20]}' is illegal: {error}") from None
    if column in row and not actions:
        raise InputError(f"{column} '{row[column][:20]}' names no move")
    return actions


def _number(row: Row, column: str) -> float:
    text = row[column].replace("−", "-")
    # A comma marks thousands in a rating, and decimals anywhere else.
    text = re.sub(r"[,.'\s](?=\d{3}$)", "", text) if column == "rating" else text
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{column} '{row[column][:20]}' is not a number")
    return number
