"""EPD: a position, then operations such as `bm Qg6; id "WAC.001";`. A plain FEN is a line too."""

import re

from league_base.errors import InputError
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
_WORD = re.compile(r'"[^"]*"|\S+')
_OPCODE = re.compile(r"ac[dns]|[abdps]m|ce|eco|fmvn|hmvc|id|pv|rc|c[09]|v[0-9]", re.IGNORECASE)
_COMMENT = re.compile(r"c[0-9]", re.IGNORECASE)


def split_epd(line: str) -> tuple[str, list[tuple[str, str]]]:
    """The FEN, and each operation as (its opcode as written, its operands without quotes)."""
    match = _POSITION.fullmatch(line.translate(PLAIN_PUNCTUATION).strip())
    if not match:
        raise InputError("the line does not start with a FEN")
    operations = [
        (opcode, " ".join(operands).strip('"').strip())
        for text in _OPERATION.findall(match["operations"])
        for opcode, *operands in _operations(_WORD.findall(text))
    ]
    named = {opcode.lower(): operands for opcode, operands in operations}
    fields = [*match["fen"].split(), "-", "-"][:4]
    clocks = match["clocks"].split() or [named.get("hmvc", "0"), named.get("fmvn", "1")]
    return " ".join(fields + clocks), operations


def _operations(words: list[str]) -> list[list[str]]:
    """Semicolons may be missing, so a known opcode begins an operation wherever it stands."""
    operations: list[list[str]] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        # c1 to c8 are also pawn moves, and a comment without quotes may hold any word.
        is_opcode = _OPCODE.fullmatch(word) or (_COMMENT.fullmatch(word) and following[:1] == '"')
        if not operations or (is_opcode and following and _is_complete(operations[-1])):
            operations.append([])
        operations[-1].append(word)
    return operations


def _is_complete(operation: list[str]) -> bool:
    if _COMMENT.fullmatch(operation[0]):
        return operation[-1].endswith('"')
    return len(operation) > 1 or not _OPCODE.fullmatch(operation[0])
