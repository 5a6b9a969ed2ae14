"""Connect Four's own formats: Pascal Pons' test sets, and Kaggle's ConnectX boards.

A row of Pons' is `moves score`, then perhaps the score of each column.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from league.agents.requests import check_decision
from league.evaluation.conventions import counted_from_one
from league.evaluation.puzzles.puzzle import (
    Entry,
    Puzzle,
    ReadOptions,
    solve_exactly,
    step_from_results,
)
from league_base.arrays import State
from league_base.errors import InputError
from league_base.tables import Line
from league_envs.core.game import Game
from league_envs.games.connect_four import rules

_CELL = re.compile(r"""[^\s,;|"']+""")
_SCORE = re.compile(r"[+-]?\d{1,3}")


def is_pons_row(line: str) -> bool:
    cells = _cells(line)
    return len(cells) in (2, 9) and cells[0].isdigit() and bool(_SCORE.fullmatch(cells[1]))


def pons_entries(
    game: Game, path: Path, lines: Iterable[Line], options: ReadOptions
) -> Iterator[Entry]:
    rows = counted_from_one(game, path, _pons_rows(lines), lambda row: row[1][0])
    return ((number, partial(_parse, game, cells, options)) for number, cells in rows)


def parse_board(game: Game, row: dict[str, str]) -> tuple[State, dict[int, float]]:
    """`board` lists the cells from the top left. `move score` gives each column's result."""
    marks = "".join(_cells(re.sub(r"[\[\]]", " ", row["board"])))
    if not re.fullmatch(f"[012]{{{rules.CELLS}}}", marks):
        raise InputError(f"a board has {rules.CELLS} cells from the top left, each 0, 1 or 2")
    state = _state_of(np.array(list(map(int, marks))).reshape(rules.ROWS, rules.COLUMNS)[::-1])
    scores = _cells(re.sub(r"[\[\]]", " ", row.get("movescore", "")))
    if len(scores) not in (0, rules.COLUMNS):
        raise InputError(f"it has {len(scores)} move scores for {rules.COLUMNS} columns")
    results = {c: _sign(scores[c]) for c in game.legal_moves(state).values()} if scores else {}
    if results and "score" in row and max(results.values()) != _sign(row["score"]):
        raise InputError(f"the score {row['score']} is not the result of the best move")
    return state, results


def _state_of(cells: np.ndarray) -> State:
    """`cells` is [row from the bottom, column]."""
    bits = 1 << np.arange(rules.ROWS)[:, None] + rules.STRIDE * np.arange(rules.COLUMNS)
    discs = [int(bits[cells == mark].sum()) for mark in (1, 2)]
    mover = discs[0].bit_count() - discs[1].bit_count()
    if ((cells[1:] > 0) & (cells[:-1] == 0)).any():
        raise InputError("a disc floats; list the board from the top left")
    if mover not in (0, 1):
        raise InputError("the discs do not alternate; 1 is the first player's, and 2 the second's")
    if cells.all() or any(map(rules.has_four, discs)):
        raise InputError("the game is over")
    state = np.zeros(4, np.int64)
    fields = [rules.OWN, rules.TAKEN, rules.PLY, rules.PLAYER]
    state[fields] = discs[mover], sum(discs), np.count_nonzero(cells), mover
    return state


def _pons_rows(lines: Iterable[Line]) -> Iterator[tuple[int, list[str]]]:
    has_begun = False
    for number, line in lines:
        cells = _cells(line)
        if cells and not cells[0].startswith(("#", "```")):
            has_begun = has_begun or cells[0][0].isdigit()  # What is before is a title.
            if has_begun:
                yield number, cells


def _cells(line: str) -> list[str]:
    return _CELL.findall(line.replace("−", "-"))


def _parse(game: Game, cells: list[str], options: ReadOptions) -> Puzzle:
    if len(cells) not in (2, 2 + game.num_actions):
        raise InputError("expected moves and a score, then perhaps the score of each column")
    moves, score, *by_column = cells
    state = game.replay(moves=moves)
    check_decision(game, state)
    if by_column:
        results = {c: _sign(text) for c, text in enumerate(by_column) if text.lower() != "x"}
        if set(results) != set(game.legal_moves(state).values()):
            raise InputError("the columns marked x are not the full ones")
    else:
        results = solve_exactly(game, state, options.solver_nodes)
    if max(results.values()) != _sign(score):
        raise InputError(f"the score {score} is not the result of the best move")
    mark = "the file's scores" if by_column else "the exact solver, checked against the score"
    return Puzzle(moves, (step_from_results(state, results),), marked_by=mark)


def _sign(score: str) -> float:
    if not _SCORE.fullmatch(score):
        raise InputError(f"the score '{score}' is not a whole number")
    return float((int(score) > 0) - (int(score) < 0))
