"""Standard algebraic notation, through python-chess, which is an optional extra."""

import re
from typing import Any

from league_base.errors import InputError, MissingExtraError

_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞×:–‑‐—−", "KQRBNKQRBNxx-----", "♙♟\ufe0e\ufe0f")
_ANNOTATION = re.compile(r"(?<=.)[-+=/]{1,3}$|[+#!?†‡±∓∞⩲⩱]|(?<=[36])e\.?p\.?")


def san_to_uci(fen: str, text: str, chess960: bool) -> str:
    """The legal move that `text` names. Check marks and annotations need not be right."""
    board = _library().Board(fen, chess960=chess960)
    plain = _ANNOTATION.sub("", text.translate(_FIGURINES)).replace("0", "O")
    # Letter case matters only where it tells a bishop from the b-pawn, so as written comes first.
    for spelling in dict.fromkeys([plain, plain.lower(), plain.capitalize(), plain.upper()]):
        try:
            if move := board.parse_san(spelling):  # The null move is false.
                return str(board.uci(move))
        except _library().AmbiguousMoveError:
            raise InputError("more than one piece can go there; add its file or rank") from None
        except ValueError:
            continue
    raise InputError(f"the legal moves are {' '.join(board.san(m) for m in board.legal_moves)}")


def _library() -> Any:
    try:
        import chess
    except ImportError:
        raise MissingExtraError(
            "reading SAN needs python-chess: pip install 'selfplay-league[chess]'. "
            "Legal moves in UCI notation, such as e2e4, work without it"
        ) from None
    return chess
