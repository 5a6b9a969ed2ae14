"""A game's turns or phases, as a person writes them in CSV or YAML."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from league.evaluation.depth.formula import Turn, check_settings
from league.solvers.documents import read_document
from league_envs._util.errors import InputError, suggest
from league_envs._util.files import content_suffix, read_text
from league_envs._util.tables import find_table, split_row
from league_envs.tabular.explicit import parse_number, without_fences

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
    "phase": ("name", "turn", "note", "notes", "comment"),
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
        name = title or name
    else:
        rows = list(_csv_rows(path))
    given = {"lookahead": lookahead, "hidden_factor": hidden_factor}
    given = {key: value for key, value in given.items() if value is not None}
    turns: list[Turn] = []
    for place, cells in rows:
        try:
            own = _named(cells)
            # A row's own hidden share outranks a factor that is given for the whole table.
            base = {k: v for k, v in shared.items() if k != "hidden_factor" or "hidden" not in own}
            count, turn = _turn(base | own | given)
            if len(turns) + count > MAX_TURNS:
                raise InputError(f"the table passes the limit of {MAX_TURNS:,} turns")
        except InputError as error:
            raise InputError(f"{path}, {place}: {error}") from None
        turns += [turn] * count
    if not turns:
        raise InputError(f"{path} has no turns")
    return name, turns


def _csv_rows(path: Path) -> Iterator[Row]:
    text = without_fences(read_text(path, _MAX_MEGABYTES))
    lines = list(enumerate(text.splitlines(), start=1))
    table = find_table(lines, lambda names: {"moves", "legitimate"} <= set(map(_column, names)))
    if table is None:
        raise InputError(f"{path} needs a header such as turns,moves,legitimate,lookahead")
    names = [_column(name) or name for name in table.columns if name]
    if repeated := [name for name in names if name != "phase" and names.count(name) > 1]:
        raise InputError(f"{path}, line {table.header_line}: two columns are '{repeated[0]}'")
    rows = [row for row in table.body(lines) if row[1].strip(" \t|:-")]  # Not a Markdown rule.
    for number, (at, line) in enumerate(rows, start=1):
        place = f"row {number} (line {at})"
        if any(split_row(line, table.separator)[len(table.columns) :]):
            raise InputError(f"{path}, {place}: it has more cells than the header")
        yield place, {name: cell for name, cell in table.row(line).items() if name}


def _yaml_rows(path: Path) -> tuple[str, dict[str, Any], list[Row]]:
    """Keys beside the list of turns hold for every row that does not set them."""
    document = read_document(path, "depth table", _VERSION, _MAX_MEGABYTES)
    keys = {_plain(key): value for key, value in document.items()}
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


def _turn(cells: dict[str, Any]) -> tuple[int, Turn]:
    count = _number(cells, "turns", 1)
    if count < 0 or count != int(count):
        raise InputError(f"turns is {count:g}; give a whole number")
    is_memorised = _ANSWERS.get(str(cells.get("memorised", "no")).lower())
    if is_memorised is None:
        raise InputError(f"memorised is '{cells['memorised']}'; give yes or no")
    legitimate = _number(cells, "legitimate", 0 if is_memorised else None)
    is_idle = is_memorised or legitimate <= 1  # It scores 0, so the rest may be left out.
    moves = _number(cells, "moves", max(legitimate, 1) if is_idle else None)
    if moves < 1 or legitimate < 0:
        raise InputError("a turn has at least 1 move, and at least 0 legitimate ones")
    if legitimate > moves:
        raise InputError(f"it has more legitimate moves ({legitimate:g}) than legal ({moves:g})")
    execution, hidden = _number(cells, "execution", 1), _number(cells, "hidden", 0)
    for name, share in ("execution", execution), ("hidden", hidden):
        if not 0 <= share <= 1:
            raise InputError(f"{name} is {share:g}, which is out of range; give 0 to 1")
    lookahead = _number(cells, "lookahead", 1 if is_idle else None)
    factor = _number(cells, "hidden_factor", 1 + hidden)
    check_settings(lookahead, factor)
    legitimate = min(legitimate, 1) if is_memorised else legitimate
    return int(count), Turn(moves, legitimate, lookahead, factor, execution)


def _number(cells: dict[str, Any], name: str, default: float | None) -> float:
    if name not in cells:
        if default is None:
            raise InputError(f"it needs a value for {name}")
        return default
    text = str(cells[name]).strip()
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise InputError(f"{name} is '{text}', which has two readings; write it without the comma")
    number = parse_number(text.removesuffix("%").strip().replace(",", "."))
    if number is None or not abs(number) < 1e300:
        raise InputError(f"{name} is '{text[:40]}', which is not a number")
    return number / 100 if text.endswith("%") else number


def _column(key: object) -> str | None:
    return _COLUMNS.get(_plain(key))


def _plain(key: object) -> str:
    return re.sub(r"[^a-z0-9]", "", str(key).lower())
