"""A played game of chess as people paste or save it, and the same text with a review put in.

The text is edited, not written anew, so whatever else it holds stays as it was.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from league.evaluation.analysis import marks
from league.evaluation.analysis.marks import ReviewedMove
from league.evaluation.analysis.records import Record, named_players, pick_game
from league_base.arrays import State, States
from league_base.errors import InputError
from league_base.outputs import STAMP
from league_envs.games.chess import fen, pgn
from league_envs.games.chess.game import Chess

_MAX_RESPELLED = 3_000  # Moves, the main line first. It bounds the work; any more stay as typed.
_GLYPHS = {"blunder": ("$4", "??"), "mistake": ("$2", "?"), "inaccuracy": ("$6", "?!")}
_LINE_NOTE = r"\s+".join(map(re.escape, marks.LINE_NOTE.split()))
_OUR_LINE = re.compile(rf"\s*\([^(){{}};$!?]*\{{\s*{_LINE_NOTE}\s*\}}\s*\)")
_FIRST_MOVE = r"[0-9]+\s*\.|[a-hKQRBN]\S*[1-8]\b"
_AFTER_POSITION = re.compile(rf"\bmoves\b:?|\s(?=[0-9]+\.)|\n(?={_FIRST_MOVE})")
_WRAPPED = re.compile(
    r"[\[<](?:pgn|code|pre)(?:[ =][^\[\]<>]*)?[\]>]((?:[^\[<]++|[\[<](?!/?(?:pgn|code|pre)\b))*+)"
    r"[\[<]/(?:pgn|code|pre)[\]>]",
    re.IGNORECASE,
)
_HEADER = re.compile(rf"(?:\s*{pgn.TAG.pattern})*")
_GAP = re.compile(r"(\{[^}]*\}|;.*)|\n\s*\n")
_EVALUATION = re.compile(r"(?:\+/?[-=]|[-=]/?\+|[=±∓∞⩲⩱])$")

Edit = tuple[int, int, str]  # What replaces the text from one place to another.


def read_pgn(text: str, number: int | None) -> Record:
    """Also a list of moves, which may follow a FEN or UCI's `position`."""
    text = _as_pgn(text)
    found = pick_game(games_in(text) if text else [pgn.PgnGame(1)], number)
    position = found.position()
    players = named_players(found.tags.get("white", ""), found.tags.get("black", ""))
    result = None if found.result == "*" else found.result
    return Record(position, found.moves, players, result, text, number or 1)


def annotate_pgn(game: Chess, record: Record, moves: Sequence[ReviewedMove]) -> str:
    text = record.text or _from_list(record.position, record.moves)
    found, lines = pick_game(games_in(text), record.number), text.split("\n")
    first, stop = found.line - 1, found.line - 1 + len(found.lines)
    source, states = "\n".join(lines[first:stop]), game.history(record.position, record.moves)[0]
    deals = int(game.format_position(states[0]) is None)  # Chess960's first move sets the board.
    states, by_index = states[deals:], {move.ply - 1 - deals: move for move in moves if move.mark}
    source = _edited(source, _tidy(found))
    source = _edited(source, [(ply.start, ply.ends[0], "") for ply in found.plies[:deals]])
    source = _edited(source, _complete(source, game.start_tags(states[0])))
    source = _edited(source, _remove_review(source))
    source = _edited(source, _respell(source, game, states[0]))
    source = _edited(source, _add_review(source, game, states, by_index))
    return "\n".join([*lines[:first], source, *lines[stop:], ""])


# Reading


def _as_pgn(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text)
    if not re.search(r"(?m)^[^>\n]", text):  # It is all quoted, as in a reply.
        text = re.sub(r"(?m)^>[> ]*", "", text)
    parts = _WRAPPED.split(text)
    if len(parts) > 1 and not pgn.has_tags("\n".join(parts[::2]).split("\n")):
        parts[::2] = [textwrap.indent(prose.strip(), "% ") for prose in parts[::2]]
        text = "\n\n".join(part.strip() for part in parts if part.strip())
    if pgn.has_tags(text.split("\n")):
        return text
    start, *moves = _AFTER_POSITION.split(text, maxsplit=1)
    start = re.sub(r"^(position\s+)?(fen\b:?)?", "", start, flags=re.IGNORECASE).strip()
    if start.lower() == "startpos" or re.match(r"\S*?/[^\s/-]+/", start):
        return _from_list(start, "".join(moves))
    return _from_list(None, text)


def _from_list(position: str | None, moves: str | Sequence[str]) -> str:
    if not isinstance(moves, str):
        moves = textwrap.fill(" ".join(moves), 50, break_on_hyphens=False)
    movetext = pgn.as_movetext(moves).strip()
    if not position:
        return movetext
    start = fen.START if position.strip().lower() == "startpos" else position.strip("\"'“” ")
    return f"{pgn.write_tags({'FEN': start})}\n{movetext}"


def games_in(text: str) -> Iterator[pgn.PgnGame]:
    """Among games with tags, what has none is prose, unless it runs from a move to a result."""
    has_tags = pgn.has_tags(lines := text.split("\n"))
    for found in pgn.read_games(enumerate(lines, start=1)):
        words = pgn.COMMENT.sub(" ", found.movetext).strip()
        is_game = (re.match(_FIRST_MOVE, words) and found.ending) if has_tags else words
        if found.tags or is_game:
            yield found


# Writing. Each step reads the one game of `source`, and says how to edit it.


def _parsed(source: str) -> pgn.PgnGame:
    return next(pgn.read_games(enumerate(source.split("\n"), start=1)))


def _edited(source: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        parts += [source[done:start], text]
        done = end
    return "".join(parts) + source[done:]


def _tidy(found: pgn.PgnGame) -> Iterator[Edit]:
    pairs = enumerate(zip("\n".join(found.lines), found.movetext, strict=True))
    return ((at, at + 1, new) for at, (old, new) in pairs if old != new)


def _complete(source: str, start_tags: Mapping[str, str]) -> Iterator[Edit]:
    """What other programs need: tags, a result, and no empty line among the moves."""
    found = _parsed(source)
    roster = pgn.ROSTER | {"Result": found.result} if found.tags.keys() <= {"fen"} else {}
    wanted = {**roster, **start_tags, "LeagueReview": STAMP}
    tags = pgn.write_tags({k: v for k, v in wanted.items() if k.lower() not in found.tags})
    at = len(header[0]) if (header := _HEADER.match(source)) else 0
    yield at, at, f"\n{tags}".rstrip() if at else f"{tags}\n"
    movetext = found.movetext.rstrip()
    for gap in _GAP.finditer(source, len(movetext) - len(movetext.lstrip()), len(movetext)):
        yield *gap.span(), gap[1] or "\n"
    if ending := found.ending:
        yield *ending.span(), pgn.plain_result(ending[0])
    else:
        space = "\n" if ";" in movetext.rpartition("\n")[2] else " "
        yield len(movetext), len(movetext), space + found.result


def _remove_review(source: str) -> Iterator[Edit]:
    def cut(start: int, end: int) -> Edit:
        return start, end, "" if source[end].isspace() else " "

    for ply in _parsed(source).plies:
        notes = {span: source[slice(*span)] for span in pairwise(ply.ends)}
        glyphs: list[str] = []
        for span, note in notes.items():
            rest, given = marks.without_verdicts(note) if note.endswith("}") else (note, [])
            glyphs += [glyph for mark in given for glyph in _GLYPHS[mark]]
            if _OUR_LINE.fullmatch(note):
                yield cut(*span)
            elif rest != note:
                yield (*span, rest) if rest.strip("{} \n") else cut(*span)
        if ours := [span for span, note in notes.items() if note.strip() in glyphs]:
            yield cut(*ours[0])
        elif pgn.mark_of(ply.move) in glyphs:  # Another program has since saved the file.
            yield ply.start, ply.ends[0], re.sub("[!?]", "", ply.move)


def _respell(source: str, game: Chess, start: State) -> Iterator[Edit]:
    """Moves in numbered SAN, since other programs read less than we do. Illegal ones stay."""
    waiting, allowance = [(_parsed(source).plies, start)], iter(range(_MAX_RESPELLED))
    while waiting:
        line, state = waiting.pop()
        with suppress(InputError):
            for ply, _ in zip(line, allowance, strict=False):
                waiting += [(variation, state) for variation in ply.variations]
                number = "" if ply.is_numbered else _number(game, state, ply is line[0])
                name, state = _play(game, state, ply.move)
                name += "".join(re.findall("[!?]", ply.move))
                name += "".join(f" {sign}" for sign in _EVALUATION.findall(ply.move))
                space = " " * source[ply.ends[0]].isdigit()  # The next number may have had none.
                yield ply.start, ply.ends[0], number + name + space


def _add_review(
    source: str, game: Chess, states: States, marked: Mapping[int, ReviewedMove]
) -> Iterator[Edit]:
    def insert(at: int, text: str) -> Edit:
        return at, at, f"{text}\n" if source[at - 1] == "\n" else f" {text}"

    plies = _parsed(source).plies
    for index, move in marked.items():
        ply, (glyph, sign) = plies[index], _GLYPHS[str(move.mark)]
        if not ply.mark:
            yield insert(ply.ends[0], glyph)
        variations = (start for start, end in pairwise(ply.ends) if source[end - 1] == ")")
        yield insert(next(variations, ply.ends[-1]), f"{{{marks.verdict(move, ply.mark == sign)}}}")
        words, state = list[str](), states[index]
        for name in move.line[: marks.LINE_PLIES]:
            number = _number(game, state, not words)
            label, state = _play(game, state, name)
            words.append(number + label)
        if move.best_san not in [first.move.rstrip("!?") for first in ply.alternatives]:
            yield insert(ply.ends[-1], f"({' '.join(words)} {{{marks.LINE_NOTE}}})")


def _play(game: Chess, state: State, name: str) -> tuple[str, State]:
    """A move's SAN, and the state after it."""
    branch = game.null_moves[name] if name in game.null_moves else game.parse_move(state, name)
    return game.move_labels(state[None], [branch])[0], game.reopen(game.after(state, branch))


def _number(game: Chess, state: State, begins_line: bool) -> str:
    return f"{game.move_number(state)} " if begins_line or game.player(state[None])[0] == 0 else ""
