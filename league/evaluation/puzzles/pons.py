"""Pascal Pons' Connect Four test sets: `moves score`, then perhaps the score of each column."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from league.evaluation.puzzles.puzzle import (
    Entry,
    Puzzle,
    ReadOptions,
    solve_exactly,
    step_from_results,
)
from league.team.advice import check_decision
from league_envs._util.errors import InputError
from league_envs.core.game import Game

_CELL = re.compile(r"""[^\s,;|"']+""")
_SCORE = re.compile(r"[+-]?\d{1,3}")


def is_pons_row(line: str) -> bool:
    cells = _cells(line)
    return len(cells) in (2, 9) and cells[0].isdigit() and bool(_SCORE.fullmatch(cells[1]))


def pons_entries(
    game: Game, lines: Iterable[tuple[int, str]], options: ReadOptions
) -> Iterator[Entry]:
    has_begun = False
    for number, line in lines:
        cells = _cells(line)
        has_begun = has_begun or (bool(cells) and cells[0].isdigit())  # What is before is a title.
        if has_begun and cells and not cells[0].startswith("#"):
            yield number, partial(_parse, game, cells, options)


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
    return Puzzle(moves, (step_from_results(state, results),))


def _sign(score: str) -> float:
    if not _SCORE.fullmatch(score):
        raise InputError(f"the score '{score}' is not a whole number")
    return float((int(score) > 0) - (int(score) < 0))
