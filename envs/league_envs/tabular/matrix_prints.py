"""The rows of a matrix as a program prints it: a nested array, or a data frame."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from league_base.errors import InputError
from league_base.tables import Row

_ROW_MARK = "\0"
_PROMPT = r"(?m)^(?:>>>|In ?\[\d*\]:)"
_NOT_PAYOFFS = re.compile(
    r"(?m:^(?:```.*|Out ?\[\d*\]:))|#.*|\bshape=\([\d, ]*\)|\bnumpy="
    r"|\b(?:dtype|device|grad_fn|requires_grad|weak_type) ?= ?['\"]?[\w.:<>]+['\"]?"
)
_SCALAR = re.compile(r"\b(?:(?:np|numpy)\.\w+|Decimal|tensor)\('?([-+.\w]+)'?\)")
_FRACTION = re.compile(r"\b(?:Fraction|Rational)\((-?\d+), ?(\d+)\)")
# Only calls that keep the payoffs as they are. A transpose or a sign would change the game.
_CALL = r"(?:\w+\.){0,2}(?i:array|asarray|matrix|mat|tensor|constant|dataframe)\("
_NESTED = re.compile(rf"[\[({{]\s*(?:{_CALL})?[\[({{]\s*['\"]?(?:[-+−]?[.\d]|nan|-?inf|True|False)")
_ROW = re.compile(r"\[([^\[\](){}]*)\]|\(([^\[\](){}]*)\)|\{([^\[\](){}]*)\}")
_NAME = r"(?:[^\n\0]*[=:]|[\w ]*[^\W\d] )?[\s,]*+"
_ONE_MATRIX = re.compile(
    rf"(?:(?!.*[(*] *\n)[^\n\0]*+\n)*?{_NAME}(?:{_CALL}\s*)?[\[({{]"
    rf"(?:\s*(?:{_CALL}\0[\s,]*\)|\0)\s*,?)++\s*[\])}}][\s,;)>}}]*"
)
_BARE_ROWS = re.compile(
    rf"(?:[^\d\0,(]*?[:\n])?\s*(?:\w+\s*=\s*)?(?:{_CALL})?\0(?:,? *\n\s*\0)*+[\s,;)]*"
)
_MATLAB_ROW = re.compile(r"[^;\s][^;\n]*")
_NUMPY_WIDTHS = range(60, 76)  # Of a line that numpy has wrapped
_FRAME_SIZE = re.compile(r"\[\d+ rows x \d+ columns\]")
_MOST_TITLES, _MOST_TITLE_CHARACTERS = 30, 2000


def array_rows(path: Path, text: str, most_cells: int) -> Iterator[Row] | None:
    """None unless the text is in brackets. A row is cut short just past `most_cells`."""
    if not any(opening in text[: 50 * _MOST_TITLE_CHARACTERS] for opening in ("[", "((", "{{")):
        return None
    text = _NOT_PAYOFFS.sub("", _without_prompts(text)).replace(_ROW_MARK, "")
    text = _FRACTION.sub(r"\1/\2", _SCALAR.sub(r"\1", text))
    start = nested.start() if (nested := _NESTED.search(text)) else 0
    outline = text[:start] + _ROW.sub(_ROW_MARK, text[start:])
    has_rows = _ROW_MARK in outline[:_MOST_TITLE_CHARACTERS]
    is_bare = has_rows and "[" in text[start:] and _BARE_ROWS.fullmatch(outline)
    if not (nested or is_bare):
        return None
    if "..." in text[start:]:
        raise InputError(f"{path} leaves out payoffs, with '...'; save them with numpy.savetxt")
    if not (is_bare or (has_rows and _ONE_MATRIX.fullmatch(outline))):
        raise InputError(
            f"{path} is not one matrix; give the row player's payoffs alone, with no sign, factor "
            "or transpose round them"
        )
    spans: Iterator[tuple[int, int]]
    spans = ((row.start() + 1, row.end() - 1) for row in _ROW.finditer(text, start))
    if is_bare and outline.count(_ROW_MARK) == 1:
        spans = (row.span() for row in _flat_rows(path, text, *next(spans)))
    return _cut(text, spans, most_cells)


def _without_prompts(text: str) -> str:
    """A session's output; or, if that has no brackets, what was typed."""
    output = re.sub(rf"{_PROMPT}.*(?:\n *\.\.\.:? .*)*", lambda m: "\n" * m[0].count("\n"), text)
    return output if "[" in output else re.sub(rf"{_PROMPT}|^ *\.\.\.:? ", "", text)


def _flat_rows(path: Path, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """In one pair of brackets, as in MATLAB, a semicolon or a new line starts a row."""
    first, breaks, _ = text[start:end].strip().partition("\n")
    if breaks and ";" not in first and (first.endswith(",") or len(first) in _NUMPY_WIDTHS):
        raise InputError(
            f"{path} may be one long list, or rows; put each row in brackets of its own, or end it "
            "with a semicolon"
        )
    return _MATLAB_ROW.finditer(text, start, end)


def _cut(text: str, spans: Iterator[tuple[int, int]], most_cells: int) -> Iterator[Row]:
    line, place = 1, 0
    for start, end in spans:
        line, place, row = line + text.count("\n", place, start), start, text[start:end]
        if "/" in row or "_" in row or "'" in row or '"' in row:
            row = re.sub(r" ?(/) ?|(?<=\d)_(?=\d)|['\"]", r"\1", row)
        if "," in row:  # Then a space is no separator: 1 -2 may be a difference.
            cells = list(map(str.strip, row.strip().removesuffix(",").split(",", most_cells)))
        else:
            cells = row.split(None, most_cells)
        yield Row(line, cells)


def frame_rows(path: Path, text: str) -> Iterator[Row] | None:
    """As pandas prints: row labels flush left, a blank corner, and columns flush right."""
    top = text.split("\n", _MOST_TITLES)[:_MOST_TITLES]
    at = next((n for n, line in enumerate(top) if line[:1] == " " and line.strip()), None)
    if at is None or re.search(r"[,;|\t]", "".join(top[at + 1 : at + 2])):
        return None
    if top[at].rstrip().endswith(" \\") or (_FRAME_SIZE.search(text) and " ... " in text):
        raise InputError(f"{path} is a data frame that was wrapped or cut; save it with to_csv")
    if any(len(re.findall(r"(?<!\S)[-+]?[\d.]+(?!\S)", line)) > 1 for line in top[:at]):
        return None
    numbered = islice(enumerate(map(str.rstrip, text.split("\n")), start=1), at, None)
    lines = {n: line for n, line in numbered if line and not re.match(r"```|>>>|\[\d+ rows", line)}
    header, *body = lines.values() or [""]
    if not body or any(line[0] == " " or len(line) != len(body[0]) for line in body):
        return None
    corner = len(header) - len(header.lstrip())
    edges = [word.end() for word in re.finditer(r"\S+", body[0]) if word.end() > corner]
    if not edges or len(header) > edges[-1] or any(header[e : e + 1].strip() for e in edges):
        return None
    names, first = _columns(header, edges), _columns(body[0], edges)[0].rpartition(" ")[0].strip()
    if not (all(names) and first) or re.search(r"  | -\d", first):  # A label is missing.
        return None
    return (Row(n, _labelled(_columns(line, edges), line is header)) for n, line in lines.items())


def _columns(line: str, edges: list[int]) -> list[str]:
    return [line[start:end].strip() for start, end in pairwise([0, *edges])]


def _labelled(columns: list[str], is_header: bool) -> list[str]:
    """The first column also holds the row's label."""
    label, _, first = ("", "", columns[0]) if is_header else columns[0].rpartition(" ")
    return [label.strip(), first, *columns[1:]]
