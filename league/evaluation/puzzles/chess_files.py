"""Chess puzzles from Lichess's CSV, from EPD and from PGN."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from league.evaluation.puzzles.puzzle import Entry, Puzzle, ReadOptions, Step
from league.evaluation.puzzles.rows import parse_row, rating_and_themes
from league.team.advice import check_decision
from league_envs._util.arrays import State
from league_envs._util.errors import InputError
from league_envs._util.tables import SEPARATORS, Table, find_table, is_blank, split_row
from league_envs.core.game import PAD, Game
from league_envs.games.chess import epd, pgn

Lines = Iterable[tuple[int, str]]

_LICHESS_COLUMNS = ("puzzleid", "fen", "moves", "rating", "deviation", "likes", "plays", "themes")
_ANSWER_COLUMNS = {"best", "avoid", "value"}
_UCI_LINE = re.compile(r"(?:[a-h][1-8][a-h][1-8][nbrq]?\s*){2,}", re.IGNORECASE)
_MOVE = re.compile(r"[^\s,+#!?]+")
_DRAW = re.compile(r"\bdrawn?\b|1/2-1/2|½-½", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:no|not|avoid\w*|wins?|loses?)\b", re.IGNORECASE)
_POINTS = re.compile(r"\s*(\S+?)\s*=\s*([0-9]{1,6})\s*")


def chess_entries(
    game: Game, head: list[tuple[int, str]], lines: Lines, options: ReadOptions
) -> Iterator[Entry] | None:
    """The entries of `lines`; or None if `head`, their first few, shows no such file."""
    if pgn.has_tags(text for _, text in head):
        return ((r.line, partial(_from_pgn, game, r, options)) for r in pgn.read_games(lines))
    table = find_table(head, _is_header) or _headless_lichess_table(head)
    if table:
        return ((n, partial(_from_row, game, table, t, options)) for n, t in table.body(lines))
    if any(epd.PLACEMENT.search(text) for _, text in head):
        return ((n, partial(_from_epd, game, t, options)) for n, t in lines if not is_blank(t))
    return None


# Lines of moves


def _line_steps(game: Game, fen: str, moves: Sequence[str], solver_first: bool) -> tuple[Step, ...]:
    """The solver must find every move of the line, but any mate is right and ends it."""
    states, branches = game.history(fen, moves)
    steps = []
    for ply in range(0 if solver_first else 1, len(branches), 2):
        mates = _mates(game, states[ply])
        steps.append(Step(states[ply], dict.fromkeys([branches[ply], *mates], 1.0)))
        if mates:
            break
    if not steps:
        raise InputError("it has no move for the solver to find")
    return tuple(steps)


def _mates(game: Game, state: State) -> list[int]:
    legal = game.legal(state[None])[0]
    legal = legal[legal != PAD]
    return legal[game.payoff(game.step(np.tile(state, (len(legal), 1)), legal)) != 0].tolist()


def _is_header(columns: set[str]) -> bool:
    return "fen" in columns and bool(columns & {"moves", *_ANSWER_COLUMNS})


def _headless_lichess_table(head: Lines) -> Table | None:
    """Older dumps have no header, and nor has a slice that `grep` or `tail` made."""
    for _, text in head:
        for separator in SEPARATORS:
            cells = split_row(text, separator)
            if len(cells) > 2 and epd.PLACEMENT.match(cells[1]) and _UCI_LINE.fullmatch(cells[2]):
                return Table(separator, _LICHESS_COLUMNS)
    return None


def _from_row(game: Game, table: Table, text: str, options: ReadOptions) -> Puzzle | None:
    row = table.row(text)
    if "fen" not in row:
        raise InputError("it has no FEN")
    if row.keys() & _ANSWER_COLUMNS:
        return parse_row(game, lambda: {**row, "position": row["fen"]}, options)
    rating, themes = rating_and_themes(row)
    if not options.wants(rating, themes):
        return None
    moves = game.split_moves(row.get("moves", ""))
    if len(moves) % 2:
        raise InputError(
            "a Lichess line starts with the opponent's move and ends with the solver's, "
            f"but this one has {len(moves)} moves"
        )
    steps = _line_steps(game, row["fen"], moves, solver_first=False)
    return Puzzle(row.get("puzzleid", row.get("id", "")), steps, rating=rating, themes=themes)


def _from_pgn(game: Game, record: pgn.PgnGame, options: ReadOptions) -> Puzzle:
    if "fen" not in record.tags:
        raise InputError("it has no FEN tag")
    fen, moves, name = record.tags["fen"], record.moves, record.tags.get("puzzleid", "")
    if not moves:
        remarks = [record.tags.get("result", ""), *record.comments]
        return _value_puzzle(game, name, game.parse_position(fen), remarks, options)
    # The solver moves first, unless the line shows the other side giving mate.
    is_mated = len(moves) % 2 == 0 and game.payoff(game.replay(fen, moves)[None])[0] != 0
    return Puzzle(name, _line_steps(game, fen, moves, solver_first=not is_mated))


# EPD


def _from_epd(game: Game, text: str, options: ReadOptions) -> Puzzle:
    fen, listed = epd.split_epd(text)
    state = game.parse_position(fen)
    check_decision(game, state)
    operations = _by_opcode(listed)
    name = operations.get("id", "")
    if (mate_in := _mate_distance(operations)) is not None:
        return Puzzle(name, (Step(state, {}),), mate_in=mate_in)
    best, avoid = (_actions(game, state, operations.get(opcode, "")) for opcode in ("bm", "am"))
    points = _sts_points(game, state, operations)
    if not (best or avoid or points):
        remarks = [f"{code} {operands}" for code, operands in listed if code.lower() != "id"]
        return _value_puzzle(game, name, state, remarks, options)
    if not (best or points):
        best = list(game.legal_moves(state).values())
    points |= dict.fromkeys(best, 1.0)
    return Puzzle(name, (Step(state, {a: p for a, p in points.items() if a not in avoid}),))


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
    return Puzzle(name, (Step(state, {}),), value=0.0, margin=options.margin)
