"""A game's turns or phases, as a person writes them in CSV or YAML."""

import math
from collections.abc import Mapping
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from league.evaluation.depth.formula import Turn, check_settings
from league.solvers.io.documents import read_document
from league_base.errors import InputError, suggest
from league_base.files import content_suffix, read_text
from league_base.notes import counted, notes
from league_base.numbers import NumberStyle
from league_base.tables import LOOSE_SUMMARY, SUMMARY, find_table, plain_name

SUFFIXES = ".csv", ".tsv", ".txt", ".yaml", ".yml"
MAX_TURNS = 100_000
_VERSION, _MAX_MEGABYTES = 1, 1
_SPELLINGS = {
    "moves": ("legal", "legalmoves", "allmoves"),
    "legitimate": ("legitimatemoves",),
    "turns": ("count", "repeat"),
    "lookahead": (),
    "execution": (),
    "hidden": ("hiddenshare",),
    "hidden_factor": ("hiddenfactor", "h"),
    "memorised": ("memorized",),
    "phase": ("name", "turn", "note", "notes", "comment", "comments", "remarks", "description"),
}
_COLUMNS = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "0"), False)

Row = tuple[str, Mapping[Any, Any]]  # Where it is, and its cells.


def read_table(
    path: Path, lookahead: float | None, hidden_factor: float | None
) -> tuple[str, list[Turn]]:
    """The game's name and its turns. The two settings, if given, replace the table's."""
    name = path.name.partition(".")[0]
    shared: dict[str, Any] = {}
    if content_suffix(path) in (".yaml", ".yml"):
        title, shared, rows = _yaml_rows(path)
        name, separator, layout = title or name, ",", "YAML"
    else:
        rows, separator, layout = _csv_rows(path)
    rows = _without_summaries(path, rows)
    numbers = (str(v) for _, cells in rows for k, v in cells.items() if _column(k) != "phase")
    style = NumberStyle.of(numbers, separator)
    given = {"lookahead": lookahead, "hidden_factor": hidden_factor}
    given = {key: value for key, value in given.items() if value is not None}
    turns: list[Turn] = []
    for place, cells in rows:
        try:
            own = _named(cells)
            # A row's own hidden share outranks a factor that is given for the whole table.
            base = {k: v for k, v in shared.items() if k != "hidden_factor" or "hidden" not in own}
            count, turn = _turn(base | own | given, style)
            if len(turns) + count > MAX_TURNS:
                raise InputError(f"the table passes the limit of {MAX_TURNS:,} turns")
        except InputError as error:
            raise InputError(f"{path}, {place}: {error}") from None
        turns += [turn] * count
    if not turns:
        raise InputError(f"{path} has no turns")
    _require_no_total(path, rows, style)
    read = counted(len(rows), "row"), counted(len(turns), "turn")
    notes.info("Read %s: %s, %s (%s).", path.name, *read, layout)
    return name, turns


def _csv_rows(path: Path) -> tuple[list[Row], str, str]:
    """The rows, their separator, and which columns they have."""
    lines = list(enumerate(read_text(path, _MAX_MEGABYTES).split("\n"), start=1))
    table = find_table(lines, lambda names: {"moves", "legitimate"} <= set(map(_column, names)))
    if table is None:
        raise InputError(f"{path} needs a header such as turns,moves,legitimate,lookahead")
    table.require_distinct(path, lambda name: None if _column(name) == "phase" else _column(name))
    rows: list[Row] = []
    for number, record in enumerate(table.records(lines), start=1):
        place = f"row {number} (line {record.line})"
        if record.fault:
            raise InputError(f"{path}, {place}: {record.fault}")
        rows.append((place, record.cells))
    return rows, table.separator, table.describe(lambda name: _column(name) is not None)


def _without_summaries(path: Path, rows: list[Row]) -> list[Row]:
    kept = []
    for place, cells in rows:
        names = [cell for key, cell in cells.items() if _column(key) == "phase"]
        if any(SUMMARY.fullmatch(str(cell)) for cell in [*names[:1], *list(cells.values())[:1]]):
            notes.warning("%s, %s, sums up other rows, and is left out.", path, place)
        else:
            kept.append((place, cells))
    return kept


def _require_no_total(path: Path, rows: list[Row], style: NumberStyle) -> None:
    """Totals under any other name, or none."""
    named = [_named(cells) for _, cells in rows]
    sums = {
        name: [_number(cells, name, 0, style) for cells in named]
        for name in ("turns", "moves", "legitimate", "lookahead")
        if name in named[-1]
    }
    starts: dict[float, int] = {}  # By a count of turns, the first row that follows so many.
    for at, before in enumerate(accumulate([0.0, *sums.get("turns", [])][:-1])):
        starts.setdefault(before, at)
        covered = at - starts.get(before - sums["turns"][at], at)
        if covered > 1 and LOOSE_SUMMARY.fullmatch(str(named[at].get("phase", ""))):
            raise InputError(
                f"{path}, {rows[at][0]}: its turns are the sum of those above it. If it is a row "
                "of totals, name it Total or remove it; if it is a phase, give it another name"
            )
    is_total = all(math.isclose(sum(column[:-1]), column[-1]) for column in sums.values())
    if is_total and len(rows) > 2 and len(sums) > 1 and len(rows) + len(sums) > 5:
        raise InputError(
            f"{path}, {rows[-1][0]}: each number is the sum of those above it. If it is a row of "
            "totals, name it Total or remove it; if it is a turn, move it up"
        )


def _yaml_rows(path: Path) -> tuple[str, dict[str, Any], list[Row]]:
    """Keys beside the list of turns hold for every row that does not set them."""
    document = read_document(path, "depth table", _VERSION, _MAX_MEGABYTES)
    keys = {plain_name(key): value for key, value in document.items()}
    if len(keys) < len(document):
        raise InputError(f"{path} gives a key twice, in two spellings; keep one")
    lists = [key for key in ("turns", "phases") if isinstance(keys.get(key), list)]
    if len(lists) != 1:
        raise InputError(f"{path} needs one list, under 'turns' or 'phases'")
    rows = [(f"row {n}", row) for n, row in enumerate(keys.pop(lists[0]), start=1)]
    titles = [keys.pop(key, None) for key in ("name", "game")]
    for place, row in rows:
        if not isinstance(row, dict):
            raise InputError(f"{path}, {place}: write it as {{moves: 5, legitimate: 2}}")
    try:
        return str(titles[0] or titles[1] or ""), _named(keys), rows
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _named(cells: Mapping[Any, Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for key, value in cells.items():
        if (name := _column(key)) is None:
            raise InputError(f"'{key}' is unknown. {suggest(str(key), _SPELLINGS)}")
        if name in named and name != "phase":
            raise InputError(f"it gives {name} twice")
        if value is not None:
            named[name] = value
    return named


def _turn(cells: dict[str, Any], style: NumberStyle) -> tuple[int, Turn]:
    number = partial(_number, cells, style=style)
    count = number("turns", 1)
    if count < 0 or count != int(count):
        raise InputError(f"turns is {count:g}; give a whole number")
    is_memorised = _ANSWERS.get(str(cells.get("memorised", "no")).lower())
    if is_memorised is None:
        raise InputError(f"memorised is '{cells['memorised']}'; give yes or no")
    legitimate = number("legitimate", 0 if is_memorised else None)
    is_idle = is_memorised or legitimate <= 1  # It scores 0, so the rest may be left out.
    moves = number("moves", max(legitimate, 1) if is_idle else None)
    if moves < 1 or legitimate < 0:
        raise InputError("a turn has at least 1 move, and at least 0 legitimate ones")
    if legitimate > moves:
        raise InputError(f"it has more legitimate moves ({legitimate:g}) than legal ({moves:g})")
    execution, hidden = number("execution", 1), number("hidden", 0)
    for name, share in ("execution", execution), ("hidden", hidden):
        if not 0 <= share <= 1:
            raise InputError(f"{name} is {share:g}, which is out of range; give 0 to 1")
    lookahead = number("lookahead", 1 if is_idle else None)
    factor = number("hidden_factor", 1 + hidden)
    check_settings(lookahead, factor)
    legitimate = min(legitimate, 1) if is_memorised else legitimate
    return int(count), Turn(moves, legitimate, lookahead, factor, execution)


def _number(cells: dict[str, Any], name: str, default: float | None, style: NumberStyle) -> float:
    if name not in cells:
        if default is None:
            raise InputError(f"it needs a value for {name}")
        return default
    text = str(cells[name]).strip()
    style = style if isinstance(cells[name], str) else NumberStyle(".")
    number = style.parse(text.removesuffix("%").strip())
    if number is None or not abs(number) < 1e300:
        raise InputError(f"{name} is '{text[:40]}', which is not a number")
    return number / 100 if text.endswith("%") else number


def _column(key: object) -> str | None:
    """A first column with no name holds the names of the rows."""
    return "phase" if key == "column 1" else _COLUMNS.get(plain_name(key))
