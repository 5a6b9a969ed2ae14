"""Puzzles for any game, as the rows of a CSV or JSON Lines file."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from league.evaluation.puzzles.puzzle import (
    Puzzle,
    ReadOptions,
    Step,
    solve_exactly,
    step_from_results,
)
from league.team.advice import check_decision
from league_envs._util.errors import InputError
from league_envs._util.tables import Table, find_table
from league_envs.core.game import Game

Row = dict[str, str]  # The cells that are not empty, by lower-case column.
_KNOWN_COLUMNS = {"id", "position", "moves", "hand", "best", "avoid", "value", "rating", "themes"}


def find_rows(
    head: list[tuple[int, str]], lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, Callable[[], Row]]] | None:
    """Each row of `lines`, unparsed; or None if `head`, their first few, shows no such file."""
    if any(line.lstrip().startswith('{"') for _, line in head):
        return _json_rows(lines)
    table = find_table(head, _is_header)
    return None if table is None else _table_rows(table, lines)


def parse_row(game: Game, read: Callable[[], Row], options: ReadOptions) -> Puzzle | None:
    row = read()
    rating, themes = rating_and_themes(row)
    if not options.wants(rating, themes):
        return None
    state = game.replay(row.get("position"), row.get("moves", ""))
    check_decision(game, state)
    value, margin, step = None, options.margin, Step(state, {})
    if "best" in row or "avoid" in row:
        best, avoid = (_actions(game, step, row, column) for column in ("best", "avoid"))
        right = (best or set(game.legal_moves(state).values())) - avoid
        step = Step(state, dict.fromkeys(right, 1.0))
    elif "value" in row:
        value = _number(row, "value")
        margin = _number(row, "margin") if "margin" in row else margin
        if abs(value) > game.max_payoff or margin < 0:
            raise InputError(f"value must be within ±{game.max_payoff:g}, and margin at least 0")
    else:
        step = step_from_results(state, solve_exactly(game, state, options.solver_nodes))
    return Puzzle(row.get("id", ""), (step,), value, margin, rating=rating, themes=themes)


def rating_and_themes(row: Row) -> tuple[int | None, tuple[str, ...]]:
    rating = round(_number(row, "rating")) if "rating" in row else None
    themes = unicodedata.normalize("NFC", row.get("themes", ""))
    return rating, tuple(re.findall(r"""[^\s,;|'"\[\]]+""", themes))  # Also a printed list


def _is_header(columns: set[str]) -> bool:
    is_lichess = "fen" in columns
    is_alone = len(columns - {""}) == 1
    has_more = len(columns & _KNOWN_COLUMNS) > 1
    return bool(columns & {"moves", "position"}) and (is_alone or has_more) and not is_lichess


def _table_rows(
    table: Table, lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, Callable[[], Row]]]:
    for number, line in lines:
        is_blank = not line.strip(f' \t"{table.separator}')
        if number > table.header_line and not (is_blank or table.is_header(line)):
            yield number, partial(_table_row, table, line)


def _table_row(table: Table, line: str) -> Row:
    return _checked(table.row(line))


def _json_rows(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Callable[[], Row]]]:
    for number, line in lines:
        if text := line.strip().strip("[],"):  # Also a JSON array with an object on each line.
            yield number, partial(_json_row, text)


def _json_row(text: str) -> Row:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not one JSON object on one line: {error}") from None
    if not isinstance(record, dict):
        raise InputError("it is not a JSON object")
    cells = {
        key.strip().lower(): " ".join(map(str, cell)) if isinstance(cell, list) else str(cell)
        for key, cell in record.items()
        if cell is not None
    }
    return _checked({key: cell.strip() for key, cell in cells.items() if cell.strip()})


def _checked(row: Row) -> Row:
    if not row.keys() & _KNOWN_COLUMNS - {"id"}:
        raise InputError("it has neither a position nor an answer")
    return row


def _actions(game: Game, step: Step, row: Row, column: str) -> set[int]:
    actions = set()
    for name in re.findall(r"[^\s,;|]+", row.get(column, "")):
        try:
            actions.add(game.parse_move(step.state, name))
        except InputError as error:
            raise InputError(f"{column} move '{name}' is illegal: {error}") from None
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
        raise InputError(f"{column} '{row[column]}' is not a number")
    return number
