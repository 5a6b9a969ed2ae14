"""FEN, with castling rights as KQkq or as the files of the rooks (X-FEN and Shredder-FEN)."""

import logging
import re
from collections.abc import Collection
from itertools import combinations

import numpy as np

from league_base.arrays import State
from league_base.errors import InputError
from league_envs.games.chess.bitboards import as_set, squares_of
from league_envs.games.chess.board import BOARD_WIDTH, Board
from league_envs.games.chess.rules import CLOCK, MOVE_NUMBER, STATE_WIDTH, TURN, settle

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
FILES = "abcdefgh"
PIECES = "pnbrqk"
SQUARES = [file + rank for rank in "12345678" for file in FILES]
PLAIN_PUNCTUATION = str.maketrans("“”„–—−", '"""---')  # Undoes a word processor.
_EMPTY = "."
_log = logging.getLogger(__name__)


def parse_fen(text: str, chess960: bool | None) -> State:
    """Any playable position, reachable or not. Fields after the side to move may be left out.

    If `chess960` is None, the position shows whether KQkq are rights of Chess960.
    """
    fields = text.translate(PLAIN_PUNCTUATION).strip().strip("\"'").split()
    try:
        if not 2 <= len(fields) <= 6:
            raise InputError(f"a FEN has 2 to 6 fields, as in '{START}'")
        return _build([*fields, *["-", "-", "0", "1"][len(fields) - 2 :]], chess960)
    except InputError as error:
        raise InputError(f"cannot use the FEN '{text[:120]}': {error}") from None


def numbered_from(text: str, number: int) -> str:
    """The FEN at this move, unless it counts its own."""
    fields = text.split()
    if number == 1 or len(fields) < 2 or fields[5:] not in ([], ["0"], ["1"]):
        return text
    return " ".join([*fields[:5], *["-", "-", "0"][len(fields) - 2 :], str(number)])


def format_fen(state: State) -> str:
    cells, board, view = diagram(state), board_of(state), flip_of(state)
    placement = "/".join(cells[start : start + 8] for start in range(56, -8, -8))
    placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), placement)
    rooks = [square ^ view for square in squares_of(board.castling)]
    rooks.sort(key=lambda square: (square // 8, -square))
    pairs = [(cells.index("K" if rook < 8 else "k"), rook) for rook in rooks]
    by_file = not (_share_a_start(pairs) or _is_a_start(cells))  # KQkq would pass for leftovers.
    rights = "".join(_right_name(cells, rook, by_file) for rook in rooks)
    en_passant = "".join(SQUARES[square ^ view] for square in squares_of(board.en_passant))
    clocks = f"{state[CLOCK]} {state[MOVE_NUMBER]}"
    return f"{placement} {'wb'[state[TURN]]} {rights or '-'} {en_passant or '-'} {clocks}"


def has_chess960_castling(state: State) -> bool:
    """Whether a castling right is one that only Chess960 grants."""
    board = board_of(state)
    sides = [
        (squares_of(board.kings & side)[0], rook)
        for side in (board.ours, board.theirs)
        for rook in squares_of(board.castling & side)
    ]
    return not all(_is_usual(king, rook) for king, rook in sides)


def board_of(state: State) -> Board:
    return Board(*state[:BOARD_WIDTH].tolist())


def flip_of(state: State) -> int:
    """A square's number, xor this, is its number from the mover's side; and the other way round."""
    return 56 * int(state[TURN])


def diagram(state: State) -> str:
    """A FEN letter or a dot for each square from a1 to h8."""
    board, view = board_of(state), flip_of(state)
    white = board.theirs if view else board.ours
    cells = [_EMPTY] * 64
    for letter, members in zip(PIECES, board, strict=False):
        for square in squares_of(members):
            cells[square ^ view] = letter.upper() if white >> square & 1 else letter
    return "".join(cells)


def chess960_fen(number: int) -> str:
    """The start with this number in Scharnagl's scheme, where 518 is the usual one."""
    number, light = divmod(number, 4)
    number, dark = divmod(number, 4)
    knights, queen = divmod(number, 6)
    rank = list("rkr")
    for file in list(combinations(range(5), 2))[knights]:
        rank.insert(file, "n")
    rank.insert(queen, "q")
    for file in sorted((2 * light + 1, 2 * dark)):
        rank.insert(file, "b")
    back = "".join(rank)
    return f"{back}/pppppppp/8/8/8/8/PPPPPPPP/{back.upper()} w KQkq - 0 1"


def _build(fields: list[str], chess960: bool | None) -> State:
    placement, side, rights, en_passant, clock, move_number = fields
    cells = _read_placement(placement)
    if side.lower() not in ("w", "b"):
        raise InputError(f"the side to move is '{side}'; write w or b")
    if not re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{clock} {move_number}"):
        raise InputError("the last two fields must be whole numbers, as in '0 1'")
    turn = int(side.lower() == "b")
    sides = [PIECES.upper(), PIECES][:: -1 if turn else 1]
    groups = [letter + letter.upper() for letter in PIECES] + sides
    sets = [[square for square in range(64) if cells[square] in group] for group in groups]
    sets += [_read_rights(cells, rights, chess960), _read_en_passant(cells, en_passant, turn)]
    state = np.zeros(STATE_WIDTH, np.int64)
    state[:BOARD_WIDTH] = [as_set([square ^ 56 * turn for square in squares]) for squares in sets]
    state[[TURN, CLOCK, MOVE_NUMBER]] = turn, int(clock), max(1, int(move_number))
    if not settle(state):
        raise InputError("the side that is not to move is in check; is the side to move right?")
    return state


def _read_placement(placement: str) -> str:
    if stray := re.search(r"[^pnbrqkPNBRQK1-8/]", placement):
        raise InputError(f"'{stray[0]}' is not a piece; use PNBRQK, pnbrqk and 1 to 8")
    ranks = re.sub(r"\d", lambda gap: _EMPTY * int(gap[0]), placement.rstrip("/")).split("/")
    if [len(rank) for rank in ranks] != [8] * 8:
        raise InputError("the board must have 8 ranks of 8 squares")
    cells = "".join(reversed(ranks))
    if cells.count("K") != 1 or cells.count("k") != 1:
        raise InputError("each side needs exactly one king")
    if "p" in (ranks[0] + ranks[7]).lower():
        raise InputError("a pawn cannot stand on the first or the last rank")
    return cells


def _read_rights(cells: str, rights: str, chess960: bool | None) -> list[int]:
    if not re.fullmatch(r"[-KQkqA-Ha-h]{1,4}", rights):
        raise InputError(f"the castling rights are '{rights}'; write some of KQkq, or -")
    rooks = {letter: _castling_rook(cells, letter) for letter in rights.replace("-", "")}
    kings = {letter: cells.index("K" if letter.isupper() else "k") for letter in rooks}
    held = {name: (kings[name], rook) for name, rook in rooks.items() if rook is not None}
    # Board editors leave KQkq behind. Rights that no one start explains are such leftovers.
    if chess960 is None:
        chess960 = len(held) == len(rooks) and _share_a_start(held.values())
    if not (chess960 or _is_a_start(cells) or any(name.lower() in FILES for name in held)):
        held = {name: pair for name, pair in held.items() if _is_usual(*pair)}
    for letter in sorted(rooks.keys() - held.keys()):
        remedy = "" if rooks[letter] is None else " For Chess960, name the rook's file."
        _log.warning("Dropped castling right %s: the king or the rook has moved.%s", letter, remedy)
    return list({(king, rook > king): rook for king, rook in held.values()}.values())


def _is_usual(king: int, rook: int) -> bool:
    return king % 8 == 4 and rook % 8 in (0, 7)


def _is_a_start(cells: str) -> bool:
    """Of any shuffled chess, in which the two sides may differ."""
    return cells[8:56] == "P" * 8 + _EMPTY * 32 + "p" * 8 and _EMPTY not in cells[:8] + cells[56:]


def _share_a_start(pairs: Collection[tuple[int, int]]) -> bool:
    """Whether these kings and rooks stand as in one start of Chess960."""
    kings = {king % 8 for king, _ in pairs}
    sides = [{rook % 8 for king, rook in pairs if (rook > king) == side} for side in (False, True)]
    return kings.isdisjoint((0, 7)) and all(len(files) <= 1 for files in (kings, *sides))


def _castling_rook(cells: str, letter: str) -> int | None:
    """The square of the rook that a castling letter names. K and Q name the outermost rooks."""
    corner, king, rook = (0, "K", "R") if letter.isupper() else (56, "k", "r")
    rank = cells[corner : corner + 8]
    if king not in rank:
        return None
    outside_in = {"k": range(7, rank.index(king), -1), "q": range(rank.index(king))}
    files = outside_in.get(letter.lower(), [FILES.find(letter.lower())])
    return next((corner + file for file in files if rank[file] == rook), None)


def _right_name(cells: str, rook: int, by_file: bool) -> str:
    letters = "kq" * (not by_file) + FILES[rook % 8]
    names = (letter.upper() if rook < 8 else letter for letter in letters)
    return next(name for name in names if _castling_rook(cells, name) == rook)


def _read_en_passant(cells: str, name: str, turn: int) -> list[int]:
    if name == "-":
        return []
    if name.lower() not in SQUARES:
        raise InputError(f"the en passant square is '{name}'; write a square, or -")
    square = SQUARES.index(name.lower())
    file = cells[square % 8 :: 8]
    just_passed = [(square // 8, file[4:7]) == (5, "p.."), (square // 8, file[1:4]) == (2, "..P")]
    if just_passed[turn]:
        return [square]
    if just_passed[1 - turn]:
        raise InputError(
            f"the en passant square {name} shows that the side to move has just moved; give the "
            "other side the move, or write - for the square"
        )
    _log.warning("Dropped en passant square %s: no pawn has just passed over it.", name)
    return []
