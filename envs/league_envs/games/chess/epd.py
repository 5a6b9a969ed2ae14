"""EPD: a position, then operations such as `bm Qg6; id "WAC.001";`. A plain FEN is a line too."""

import re

from league_envs._util.errors import InputError
from league_envs.games.chess.fen import PLAIN_PUNCTUATION

PLACEMENT = re.compile(r"(?:[A-Za-z0-9]{1,8}/){7}[A-Za-z0-9]{1,8}")
SAN = re.compile(r"(?:[KQRBN]?[a-h]?[1-8]?[x-]?[a-h][1-8](?:=?[QRBNqrbn])?|O-O(?:-O)?)[+#!?]*")
_POSITION = re.compile(
    r"""["']?(?P<fen>\S+/\S+\s+\w\b
    (?:\s+(?:-|[KQkqA-Ha-h]{1,4})(?![\w]))?(?:\s+(?:-|[a-hA-H][1-8])(?![\w]))?)
    (?P<clocks>(?:\s+[0-9]+\b(?![-/:.])){0,2})["']?(?P<operations>.*)""",
    re.VERBOSE,
)
_OPERATION = re.compile(r'(?:"[^"]*"|[^;])+')


def split_epd(line: str) -> tuple[str, list[tuple[str, str]]]:
    """The FEN, and each operation as (its opcode as written, its operands without quotes)."""
    match = _POSITION.fullmatch(line.translate(PLAIN_PUNCTUATION).strip())
    if not match:
        raise InputError("the line does not start with a FEN")
    operations = []
    for operation in _OPERATION.findall(match["operations"]):
        if words := operation.strip().split(maxsplit=1):
            operations.append((words[0], "".join(words[1:]).strip('"').strip()))
    named = {opcode.lower(): operands for opcode, operands in operations}
    fields = [*match["fen"].split(), "-", "-"][:4]
    clocks = match["clocks"].split() or [named.get("hmvc", "0"), named.get("fmvn", "1")]
    return " ".join(fields + clocks), operations
