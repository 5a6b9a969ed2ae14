"""Opening books for any game: tables, lines of moves, PGN and EPD for chess, SGF for Go."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from league.evaluation.conventions import as_typed, counted_from_one, meant_by
from league_base.arrays import State
from league_base.errors import InputError
from league_base.files import content_suffix, read_lines
from league_base.notes import counted, notes, warn_if_mostly_skipped
from league_base.tables import Line, Record, Table, find_table, is_blank, peek
from league_envs.core.game import TERMINAL, Game
from league_envs.games.chess import epd, pgn
from league_envs.games.chess.san import MissingExtraError

MAX_OPENINGS = 100_000
MAX_OPENING_PLIES = 400
_MAX_WARNINGS = 20
_MOVE_COLUMNS = ("uci", "moves", "pgn")
_POSITION_COLUMNS = ("position", "fen", "epd")
_NAME_COLUMNS = ("eco", "name", "opening")
_USED_COLUMNS = {*_MOVE_COLUMNS, *_POSITION_COLUMNS, *_NAME_COLUMNS}


class Opening(NamedTuple):
    """`game.replay(position, moves)` is a state in which the game goes on."""

    name: str
    position: str | None  # None for the game's own start.
    moves: tuple[str, ...]  # As `game.format_move` writes them.


# A line number, and a function that parses the entry there, so that one bad entry spoils no other.
_Entry = tuple[int, Callable[[], Opening]]


def read_book(game: Game, path: Path) -> list[Opening]:
    """The first MAX_OPENINGS openings. Each that cannot be used is logged with its line."""
    openings: list[Opening] = []
    problems: list[str] = []
    check = _Checker(game)
    for line, parse in _entries(game, path):
        if len(openings) == MAX_OPENINGS:
            notes.warning("%s: only the first %s openings are used.", path, f"{MAX_OPENINGS:,}")
            break
        try:
            opening = check(parse())
            openings.append(opening._replace(name=opening.name or f"line {line}"))
        except MissingExtraError:
            raise
        except InputError as error:
            problems.append(f"line {line}: {error}")
            if len(problems) > len(openings) + 100:
                break
    if not openings or len(problems) > len(openings) + 100:
        reason = problems[0] if problems else "it is empty"
        raise InputError(f"{path} is not an opening book for {game.spec}; {reason}")
    for problem in problems[:_MAX_WARNINGS]:
        notes.warning("%s: skipped %s", path, problem)
    if len(problems) > _MAX_WARNINGS:
        notes.warning("%s: skipped %d more.", path, len(problems) - _MAX_WARNINGS)
    notes.info("Read %s from %s.", counted(len(openings), "opening"), path.name)
    warn_if_mostly_skipped(path, len(openings), len(problems))
    return openings


def _entries(game: Game, path: Path) -> Iterator[_Entry]:
    if game.record_suffix == content_suffix(path) == ".sgf":
        yield from _sgf_entries(game, path)
        return
    head, lines = peek(read_lines(path))
    is_chess = game.record_suffix == ".pgn"
    if is_chess and (content_suffix(path) == ".pgn" or pgn.has_tags(text for _, text in head)):
        for record in pgn.read_games(lines):
            yield record.line, partial(_from_pgn, game, record)
    elif table := find_table(
        head, lambda names: bool(names & {*_MOVE_COLUMNS, *_POSITION_COLUMNS})
    ):
        yield from _table_entries(game, path, table, lines)
    else:
        filled = (line for line in lines if not is_blank(line[1]))
        for number, text in counted_from_one(game, path, filled, lambda line: line[1]):
            is_epd = is_chess and epd.PLACEMENT.search(text)
            yield number, partial(_from_epd if is_epd else _from_moves, game, text)


def _table_entries(game: Game, path: Path, table: Table, lines: Iterable[Line]) -> Iterator[_Entry]:
    table.require_distinct(path, lambda name: name if name in _USED_COLUMNS else None)
    for meant, columns in ("moves", _MOVE_COLUMNS), ("position", _POSITION_COLUMNS):
        others = [name for name in table.columns if meant_by(name) == meant]
        if others and set(columns).isdisjoint(table.columns):
            raise InputError(
                f"{path}: '{others[0]}' is not a column that is read; rename it to {meant} if "
                "that is what it holds, and else to notes"
            )
    notes.info("%s: %s.", path.name, table.describe(_USED_COLUMNS.__contains__))
    records = counted_from_one(game, path, table.records(path, lines), _moves_in)
    return ((record.line, partial(_from_row, game, record)) for record in records)


def _moves_in(record: Record) -> str:
    cells = {} if record.is_summary else record.cells
    return next((as_typed(cells[name]) for name in _MOVE_COLUMNS if name in cells), "")


def _sgf_entries(game: Any, path: Path) -> Iterator[_Entry]:
    """Each tree gives the position at the end of its main line."""
    from league_envs.games.go import sgf

    def parse(tree: sgf.Tree) -> Opening:
        if tree.root is None:
            raise InputError(tree.problem)
        states = sgf.states_along(game.board, sgf.main_line(tree.root), game.komi)
        return Opening(sgf.text_of(tree.root, "GN"), game.format_position(states[-1]), ())

    return ((tree.line, partial(parse, tree)) for tree in sgf.read_trees(path))


def _from_pgn(game: Game, record: pgn.PgnGame) -> Opening:
    pgn.require_variant(record.tags.get("variant", ""), game.name == "chess960")
    name = " ".join(
        record.tags[tag] for tag in ("eco", "opening", "variation") if tag in record.tags
    )
    return Opening(name, record.tags.get("fen"), tuple(record.moves))


def _from_epd(game: Game, text: str) -> Opening:
    position, operations = epd.split_epd(text)
    named = {opcode.lower(): operands for opcode, operands in reversed(operations)}
    pgn.require_variant(named.get("variant", ""), game.name == "chess960")
    return Opening(named.get("id", ""), position, ())


def _from_moves(game: Game, text: str) -> Opening:
    return Opening("", None, tuple(game.split_moves(text.strip().strip('"'))))


def _from_row(game: Game, record: Record) -> Opening:
    row, moves = record.checked(), _moves_in(record)
    # Beside moves, Lichess's `epd` column is where they end.
    position = row.get("position") or row.get("fen") or (None if moves else row.get("epd"))
    name = " ".join(row[column] for column in _NAME_COLUMNS if column in row)
    return Opening(name, position, tuple(game.split_moves(moves)))


class _Checker:
    """Replays openings. Neighbours in a book share their first moves, which are parsed once."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._replay = lru_cache(maxsize=4096)(self._extend)

    def __call__(self, opening: Opening) -> Opening:
        if not opening.position and not opening.moves:
            raise InputError("there are no moves and no position")
        if len(opening.moves) > MAX_OPENING_PLIES:
            raise InputError(f"it is past the limit of {MAX_OPENING_PLIES} plies")
        for length in range(len(opening.moves) + 1):
            state, moves = self._replay(opening.position, opening.moves[:length])
            if self._game.player(state[None])[0] == TERMINAL:
                raise InputError("the game is already over")
        # The position as the game writes it, since it may go to another program.
        start = self._replay(opening.position, ())[0]
        position = opening.position and (self._game.format_position(start) or opening.position)
        return Opening(opening.name, position, moves)

    def _extend(
        self, position: str | None, moves: tuple[str, ...]
    ) -> tuple[State, tuple[str, ...]]:
        if not moves:
            return self._game.replay(position), ()
        state, names = self._replay(position, moves[:-1])
        try:
            branch = self._game.parse_move(state, moves[-1])
        except InputError as error:
            raise type(error)(f"move {len(moves)}, '{moves[-1][:20]}': {error}") from None
        return self._game.after(state, branch), (*names, self._game.format_move(state, branch))
