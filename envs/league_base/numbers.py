"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from league_base.errors import InputError

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})(?:/({_DECIMAL}))?")
_SIGN = r"[-+−–]?"
_LEAD = rf"{_SIGN}[1-9][0-9]{{0,2}}"
_EITHER = re.compile(rf"{_LEAD}([.,])[0-9]{{3}}")  # 1.200 is 1.2 in London and 1200 in Berlin.
_OTHER = {".": ",", ",": "."}
# By decimal mark: digits grouped by the other mark, and a plain decimal.
_GROUPED = {
    mark: re.compile(rf"{_LEAD}(?:[{other}][0-9]{{3}})+(?:[{mark}][0-9]+)?")
    for mark, other in _OTHER.items()
}
_PLAIN = {mark: re.compile(rf"{_SIGN}[0-9]*[{mark}][0-9]+(?:[eE][-+]?[0-9]+)?%?") for mark in ".,"}


def parse_number(text: str) -> float | None:
    """A decimal or a fraction, or None if `text` is neither."""
    match = _NUMBER.fullmatch(text.replace("−", "-").replace("–", "-")) if len(text) < 400 else None
    if match is None or float(match[2] or 1) == 0:
        return None
    return float(match[1]) / float(match[2] or 1)


def is_number(cell: str) -> bool:
    """In some style."""
    return _parse(_undressed(cell), ".") is not None


class NumberStyle(NamedTuple):
    """What a whole file shows of its decimal mark. A cell such as 1,200 follows the others."""

    # Empty if the file shows neither, and a point is then a decimal point. None if it is in doubt.
    mark: str | None

    @staticmethod
    def of(cells: Iterable[str], separator: str = ",") -> "NumberStyle":
        shown: set[str] = set()
        for cell in cells:
            marks = [mark for mark in ".," if mark not in shown]
            if any(mark in cell or cell.count(_OTHER[mark]) > 1 for mark in marks):
                plain = _undressed(cell).replace(" %", "%")
                shown.update(mark for mark in marks if _shows(plain, mark))
        if not shown and separator != ";":  # Semicolons come from where decimals have commas.
            return NumberStyle("")
        return NumberStyle(shown.pop() if len(shown) == 1 else None)

    def parse(self, cell: str) -> float | None:
        """None if it is no number; an InputError if it has two readings."""
        plain = _undressed(cell)
        either = _EITHER.fullmatch(plain)
        if either and (self.mark is None or (self.mark, either[1]) == ("", ",")):
            whole, fraction = plain.split(either[1])
            raise InputError(
                f"{cell!r} is ambiguous: it has two readings, and the other numbers do not "
                f"settle which; write {whole}{fraction} or {whole}.{fraction}0"
            )
        return _parse(plain, self.mark or ".")


def _shows(plain: str, mark: str) -> bool:
    is_shaped = _PLAIN[mark].fullmatch(plain) or _GROUPED[mark].fullmatch(plain)
    return bool(is_shaped) and not _EITHER.fullmatch(plain)


def _parse(plain: str, mark: str) -> float | None:
    if _EITHER.fullmatch(plain):
        plain = plain.replace(_OTHER[mark], "")
    elif grouped := next((m for m in ".," if _GROUPED[m].fullmatch(plain)), None):
        plain = plain.replace(_OTHER[grouped], "")
    return parse_number(plain.replace(",", "."))


def _undressed(cell: str) -> str:
    """Without a spreadsheet's dress: spaced digits, a text marker, brackets for a loss."""
    cell = cell.removeprefix("'")
    if cell.startswith("(") and cell.endswith(")"):
        cell = f"-{cell[1:-1]}"
    return re.sub(r"(?<=\d)[ '’\u202f](?=\d{3}\b)", "", cell)
