"""Standard algebraic notation, through python-chess, which is an optional extra."""

import re
from typing import Any

from league_base.errors import InputError, MissingExtraError

_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞×:–‑‐—−", "KQRBNKQRBNxx-----", "♙♟\ufe0e\ufe0f")
_FIGURINES |= str.maketrans("аесхО", "aecxO")  # Cyrillic letters, which look the same.
_ANNOTATION = re.compile(
    r"(?<=.)[-+=/.x]{1,3}$|[+#!?†‡±∓∞⩲⩱()]|(?<=[36])e\.?p\.?|(?<=[18])/|(?<=[2-7])N$|^P(?=[a-hx])"
)
_FOREIGN = re.compile(r"[ACDFGHJLSTVWКЛСФ].*[a-h][1-8]")


def san_to_uci(fen: str, text: str, chess960: bool) -> str:
    """The legal move that `text` names. Check marks and annotations need not be right."""
    board = _library().Board(fen, chess960=chess960)
    plain = _ANNOTATION.sub("", text.translate(_FIGURINES)).replace("0", "O")
    plain = {"OO": "O-O", "OOO": "O-O-O"}.get(plain.upper(), plain)
    if short := re.fullmatch("([a-h])x?([a-h])|x([a-h][1-8])", plain):  # As in ed, or Pxd5
        wanted = f"{short[1] or '[a-h]'}x{short[2] or short[3]}"
        captures = [san for san in map(board.san, board.legal_moves) if re.match(wanted, san)]
        plain = captures[0] if len(captures) == 1 else plain
    # Letter case matters only where it tells a bishop from the b-pawn, so as written comes first.
    for spelling in dict.fromkeys([plain, plain.lower(), plain.capitalize(), plain.upper()]):
        try:
            if move := board.parse_san(spelling):  # The null move is false.
                return str(board.uci(move))
        except _library().AmbiguousMoveError:
            raise InputError("more than one piece can go there; add its file or rank") from None
        except ValueError:
            continue
    hint = "pieces have their English letters, and " if _FOREIGN.match(text) else ""
    raise InputError(f"{hint}the legal moves are {' '.join(map(board.san, board.legal_moves))}")


def _library() -> Any:
    try:
        import chess
    except ImportError:
        raise MissingExtraError(
            "reading SAN needs python-chess: pip install 'selfplay-league[chess]'. "
            "Legal moves in UCI notation, such as e2e4, work without it"
        ) from None
    return chess
