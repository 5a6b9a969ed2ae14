"""Chess puzzles from Lichess's CSV, from EPD and from PGN."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from league.agents.requests import check_decision
from league.evaluation.conventions import JUDGED_ROWS, meant_by
from league.evaluation.puzzles.puzzle import Entry, Puzzle, ReadOptions, Step
from league.evaluation.puzzles.rows import (
    ANSWER_KEYS,
    KeyCheck,
    names_an_answer,
    parse_row,
    rating_and_themes,
)
from league_base.arrays import State
from league_base.errors import InputError
from league_base.notes import notes
from league_base.tables import Line, Record, Table, find_row, find_table, is_blank
from league_envs.core.game import PAD, Game
from league_envs.games.chess import epd, pgn

_LICHESS_COLUMNS: tuple[str, ...]
_LICHESS_COLUMNS = ("puzzleid", "fen", "moves", "rating", "deviation", "likes", "plays", "themes")
_LICHESS_COLUMNS += ("gameurl", "openingtags", "openingvariation", "dailydate")
_USED_COLUMNS = {"puzzleid", "id", "fen", "moves", "rating", "themes", "margin", "variant"}
_USED_COLUMNS |= ANSWER_KEYS
_UCI_LINE = re.compile(r"(?:[a-h][1-8][a-h][1-8][nbrq]?\s*){2,}", re.IGNORECASE)
_MOVE = re.compile(r"[^\s,+#!?]+")
_DRAW = re.compile(r"\bdrawn?\b|1/2-1/2|½-½", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:no|not|avoid\w*|wins?|loses?)\b", re.IGNORECASE)
_WINS = [
    re.compile(
        rf"\b{side} (?:to (?:play|move|win)|wins)\b(?!\W+(?:and|but) los)"
        rf"|(?<!\S)(?:{glyphs})(?!\S)",
        re.IGNORECASE,
    )
    for side, glyphs in [("white", r"\+-|\$18|\$20"), ("black", r"-\+|\$19|\$21")]
]
_SIDES = {"white": 0, "w": 0, "black": 1, "b": 1}
_PROMPT = re.compile(r"\b(?:your (?:turn|move)|find (?:the|an?))\b", re.IGNORECASE)
_POINTS = re.compile(r"\s*(\S+?)\s*=\s*([0-9]{1,6})\s*")


def chess_entries(
    game: Game, path: Path, head: list[Line], lines: Iterable[Line], options: ReadOptions
) -> Iterator[Entry] | None:
    """The entries of `lines`; or None if `head`, their first few, shows no such file."""
    if pgn.has_tags(text for _, text in head):
        return ((r.line, partial(_from_pgn, game, r, options)) for r in pgn.read_games(lines))
    if table := find_table(head, _is_header) or _headless_lichess_table(head):
        return _table_entries(game, path, table, lines, options)
    if any(epd.PLACEMENT.search(text) for _, text in head):
        return ((n, partial(_from_epd, game, t, options)) for n, t in lines if not is_blank(t))
    return None


# Lines of moves


def _line_steps(
    game: Game, fen: str, plies: Sequence[pgn.Ply], solver_first: bool
) -> tuple[Step, ...]:
    """The solver must find every move of the line, but any mate is right and ends it."""
    states, branches = game.history(fen, [ply.move for ply in plies])
    steps = []
    for at in range(0 if solver_first else 1, len(branches), 2):
        if branches[at] in game.null_moves.values():
            raise InputError("the solver's move is a null move")
        if plies[at].is_bad:
            raise InputError(f"the solver's move {plies[at].move} is marked as a mistake")
        mates = _mates(game, states[at])
        also = _actions(
            game, states[at], " ".join(p.move for p in plies[at].alternatives if p.is_good)
        )
        steps.append(Step(states[at], dict.fromkeys([branches[at], *mates, *also], 1.0)))
        if mates:
            break
    if not steps:
        raise InputError("it has no move for the solver to find")
    return tuple(steps)


def _mates(game: Game, state: State) -> list[int]:
    legal = game.legal(state[None])[0]
    legal = legal[legal != PAD]
    return legal[game.payoff(game.step(np.tile(state, (len(legal), 1)), legal)) != 0].tolist()


# Tables


def _is_header(columns: set[str]) -> bool:
    return "fen" in columns and (names_an_answer(columns) or "moves" in map(meant_by, columns))


def _headless_lichess_table(head: list[Line]) -> Table | None:
    """Older dumps have no header, and nor has a slice that `grep` or `tail` made."""

    def is_lichess(cells: list[str]) -> bool:
        return len(cells) > 2 and all(
            [epd.PLACEMENT.match(cells[1]), _UCI_LINE.fullmatch(cells[2])]
        )

    found = find_row(head, is_lichess)
    return found and Table(found[0], _LICHESS_COLUMNS)


def _table_entries(
    game: Game, path: Path, table: Table, lines: Iterable[Line], options: ReadOptions
) -> Iterator[Entry]:
    table.require_distinct(path, lambda name: name if name in _USED_COLUMNS else None)
    notes.info("%s: %s.", path.name, table.describe(_USED_COLUMNS.__contains__))
    records, check = table.records(lines), KeyCheck(game, ["fen"])
    if ANSWER_KEYS.isdisjoint(table.columns) and "puzzleid" not in table.columns:
        head = list(islice(records, JUDGED_ROWS))
        records = chain(head, records)
        odd = [r.line for r in head if _count_moves(r) % 2]
        if len(head) < 4 * len(odd) < 4 * len(head):
            raise InputError(
                f"{path} mixes odd and even numbers of moves, as on line {odd[0]}, so it is not "
                "clear who solves. Start each line with the opponent's move and end it with the "
                "solver's, as Lichess does, or give the answer in a column named best"
            )
    return ((r.line, partial(_from_row, game, check, r, options)) for r in records)


def _count_moves(record: Record) -> int:
    try:
        return len(pgn.main_line(record.cells.get("moves", "")))
    except InputError:
        return 0


def _from_row(game: Game, check: KeyCheck, record: Record, options: ReadOptions) -> Puzzle | None:
    if "fen" not in record.checked():
        raise InputError("it has no FEN")
    row = record.cells
    name = row.get("puzzleid", row.get("id", ""))
    fen = pgn.in_variant(row["fen"], row.get("variant", ""))
    if not ANSWER_KEYS.isdisjoint(record.columns):
        return parse_row(game, {**check(record), "position": fen, "id": name}, options)
    missing = ("best",) if "moves" in row else ("best", "moves")
    if key := next((key for key in row if meant_by(key) in missing), None):
        raise InputError(
            f"'{key[:40]}' is not a key that is read; name it best if it holds the right moves, "
            "or moves if it holds a line that starts with the opponent's move"
        )
    rating, themes = rating_and_themes(row)
    if not options.wants(rating, themes):
        return None
    plies = pgn.annotated_line(row.get("moves", ""))
    if len(plies) % 2:
        raise InputError(
            "a Lichess line starts with the opponent's move and ends with the solver's, "
            f"but this one has {len(plies)} moves"
        )
    steps, mark = _line_steps(game, fen, plies, False), "a line that the opponent starts"
    return Puzzle(name, steps, rating=rating, themes=themes, marked_by=mark)


# PGN


def _from_pgn(game: Game, record: pgn.PgnGame, options: ReadOptions) -> Puzzle:
    fen, name = (
        record.position() or _is_lesson(record) * "startpos",
        record.tags.get("puzzleid", ""),
    )
    if not fen:
        raise InputError("it has no FEN tag")
    if not record.plies:
        remarks = [record.result, *record.comments]
        return _value_puzzle(game, name, game.parse_position(fen), remarks, options)
    solver, reason = _solver_of(game, record, fen)
    steps = _line_steps(game, fen, record.plies, solver_first=solver == 0)
    return Puzzle(name, steps, marked_by=f"the main line, and the solver's side by {reason}")


def _is_lesson(record: pgn.PgnGame) -> bool:
    return record.tags.get("chaptermode", "").strip().lower() == "gamebook"


def _solver_of(game: Game, record: pgn.PgnGame, fen: str) -> tuple[int, str]:
    """0 if the solver moves first, or else 1; and what shows it."""
    plies, states = record.plies, game.history(fen, record.moves)[0]
    first, last = int(game.player(states[:1])[0]), (len(plies) - 1) % 2
    below = _SIDES.get(record.tags.get("orientation", "").strip().lower())
    below = None if below is None else below ^ first
    if below is not None and _is_lesson(record):
        return below, "the lesson's orientation"  # The pupil plays that side.
    if game.payoff(states[-1:])[0] != 0:
        return last, "the mate"
    shown: dict[str, int] = {}
    if record.result in ("1-0", "0-1"):
        shown["the result"] = first ^ (record.result == "0-1")
    if len(erring := {at % 2 for at, ply in enumerate(plies) if ply.is_bad}) == 1:
        shown["a ? mark"] = 1 - erring.pop()
    praised = {at % 2 for at, ply in enumerate(plies) if ply.is_good}
    if praised == {0} or praised == {last}:  # A defence may be praised too.
        shown["a ! mark"] = praised.pop()
    if below is not None:
        shown["the orientation"] = below
    named = {first ^ player for player in _named_winners(record)}
    if below == 1 and _PROMPT.search(record.movetext, plies[0].ends[0], plies[0].ends[-1]):
        named = named or {1}
    if len(named) == 1 and (not shown or named == {below}):
        shown["the record's words"] = named.pop()
    if not shown and last == 1:
        raise InputError(
            "nothing shows who solves; add a Result or an Orientation, or end the main line with "
            "the solver's move"
        )
    # One sign alone may mislead: the result may be the whole game's, the orientation a default,
    # and a marked first move the one to improve on.
    is_doubtful = len(shown) == 1 and (plies[0].alternatives if "a ? mark" in shown else last == 0)
    if len(sides := set(shown.values())) > 1 or (sides == {1} and is_doubtful):
        raise InputError(
            f"{' and '.join(shown)} and the line disagree on who solves; end the main line with "
            "the solver's move, and make the result and the marks agree with it"
        )
    return (sides.pop(), next(iter(shown))) if shown else (0, "the last move")


def _named_winners(record: pgn.PgnGame) -> set[int]:
    """The players that a task such as "White to play", or an evaluation such as +-, names."""
    text = " ".join([*record.tags.values(), record.movetext])
    return {player for player, words in enumerate(_WINS) if words.search(text)}


# EPD


def _from_epd(game: Game, text: str, options: ReadOptions) -> Puzzle:
    fen, listed = epd.split_epd(text)
    operations = _by_opcode(listed)
    state = game.parse_position(pgn.in_variant(fen, operations.get("variant", "")))
    check_decision(game, state)
    name = operations.get("id", "")
    if (mate_in := _mate_distance(operations)) is not None:
        return Puzzle(name, (Step(state, {}),), mate_in=mate_in, marked_by="a mate distance")
    best, avoid = (_actions(game, state, operations.get(opcode, "")) for opcode in ("bm", "am"))
    if set(best) & set(avoid):
        raise InputError("a move is in both bm and am; keep it in one")
    points = _sts_points(game, state, operations)
    if not (best or avoid or points):
        remarks = [f"{code} {operands}" for code, operands in listed if code.lower() != "id"]
        return _value_puzzle(game, name, state, remarks, options)
    if not (best or points):
        best = list(game.legal_moves(state).values())
    points |= dict.fromkeys(best, 1.0)
    step = Step(state, {action: p for action, p in points.items() if action not in avoid})
    return Puzzle(name, (step,), marked_by="bm, am or points")


def _by_opcode(listed: list[tuple[str, str]]) -> dict[str, str]:
    """Some suites write several moves as `bm Be3; Bd2; Bc1`."""
    operations: dict[str, str] = {}
    last = ""
    for opcode, operands in listed:
        if last in ("bm", "am") and not operands and epd.SAN.fullmatch(opcode):
            operands = opcode
        else:
            last = opcode.lower()
        operations[last] = f"{operations.get(last, '')} {operands}".strip()
    return operations


def _mate_distance(operations: dict[str, str]) -> int | None:
    best = operations.get("bm", "")
    if best.startswith("#"):
        distance = best[1:].split()[0] if best[1:].strip() else ""
    elif "dm" in operations and not best:
        distance = operations["dm"]
    else:
        return None
    if not re.fullmatch(r"[+-]?0*[1-9][0-9]{0,3}", distance):
        raise InputError(f"the mate distance '{distance[:20]}' is not a number of moves")
    return int(distance)


def _actions(game: Game, state: State, text: str) -> list[int]:
    actions = []
    for name in _MOVE.findall(re.sub(r"\s*=\s*", "=", text).replace("e.p.", "")):
        try:
            actions.append(game.parse_move(state, name))
        except InputError as error:
            raise InputError(f"move '{name[:20]}' is illegal: {error}") from None
    return actions


def _sts_points(game: Game, state: State, operations: dict[str, str]) -> dict[int, float]:
    """The Strategic Test Suite's points, as shares of the most that a move earns."""
    names, points = (
        operations.get("c9") or operations.get("c7", ""),
        operations.get("c8", "").split(),
    )
    if not (names and points and all(re.fullmatch(r"[0-9]{1,6}", p) for p in points)):
        pairs = [_POINTS.fullmatch(pair) for pair in operations.get("c0", "").split(",")]
        if not all(pair and epd.SAN.fullmatch(pair[1]) for pair in pairs):
            return {}
        names, points = " ".join(p[1] for p in pairs if p), [p[2] for p in pairs if p]
    actions, top = _actions(game, state, names), max(1, *map(int, points))
    if len(actions) != len(points):
        raise InputError(f"it gives {len(points)} points for {len(actions)} moves")
    return {action: int(earned) / top for action, earned in zip(actions, points, strict=True)}


def _value_puzzle(
    game: Game, name: str, state: State, remarks: list[str], options: ReadOptions
) -> Puzzle:
    check_decision(game, state)
    if not any(_DRAW.search(remark) and not _DENIAL.search(remark) for remark in remarks):
        raise InputError("it states no answer: no best move, move to avoid, mate distance or draw")
    return Puzzle(
        name, (Step(state, {}),), value=0.0, margin=options.margin, marked_by="a stated draw"
    )
