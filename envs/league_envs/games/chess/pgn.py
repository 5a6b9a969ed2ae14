"""PGN: games streamed from a file, the main line of movetext, and games as text.

python-chess's own reader passes over what it does not understand, and so reads the German `Sf3`
as the pawn move `f3`. Here every word of the main line must be a legal move.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from league_envs._util.errors import InputError

MAX_GAME_CHARACTERS = 1 << 20
RESULTS = ("1-0", "0-1", "1/2-1/2", "½-½", "*")

_TAG = re.compile(r'\[\s*(\w+)\s+["“”]((?:\\.|[^\\]){0,2000}?)["“”]\s*\]')
_COMMENT = re.compile(r"\{[^}]*\}?|;[^\n]*")
_WORD = re.compile(r"\{[^}]*\}?|[()]|\$\d+|\d+\s*[.…]+|[^\s,;{()$]+")
_NOT_A_MOVE = re.compile(r"\{.*|\$\d+|\d+\s*[.…]*|[-+#!?=/.…±∓∞⩲⩱]+|e\.p\.", re.DOTALL)
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
_ROSTER |= {"White": "?", "Black": "?", "Result": "*"}


@dataclass
class PgnGame:
    line: int  # Where it starts in its file.
    tags: dict[str, str] = field(default_factory=dict)  # Names are in lower case.
    movetext: str = ""

    @property
    def moves(self) -> list[str]:
        return main_line(_COMMENT.sub(" ", self.movetext))

    @property
    def comments(self) -> list[str]:
        return [comment.strip("{};").strip() for comment in _COMMENT.findall(self.movetext)]


def has_tags(lines: Iterable[str]) -> bool:
    return any(_TAG.match(line.strip()) for line in lines)


def main_line(movetext: str) -> list[str]:
    """The moves, without their numbers, comments, variations, annotations or the result."""
    moves: list[str] = []
    depth = 0
    for word in _WORD.findall(movetext):
        depth += (word == "(") - (word == ")")
        is_move = word not in (")", *RESULTS) and (word == "--" or not _NOT_A_MOVE.fullmatch(word))
        if depth < 0 or (word.startswith("{") and not word.endswith("}")):
            raise InputError(f"the '{word[0]}' after {len(moves)} moves has no partner")
        if depth == 0 and is_move:
            moves.append(word)
    if depth:
        raise InputError(f"the '(' after {len(moves)} moves is never closed")
    return moves


def read_games(lines: Iterable[tuple[int, str]]) -> Iterator[PgnGame]:
    """A game ends at its result, or where the next one's tags begin."""
    game, in_comment = None, False
    for number, line in lines:
        text = line.strip()
        if not text or (text.startswith("%") and not in_comment):
            continue
        tags = {n.lower(): re.sub(r"\\(.)", r"\1", value) for n, value in _TAG.findall(text)}
        if _TAG.match(text) and (not in_comment or "event" in tags):
            if game and (game.movetext or game.tags.keys() & tags.keys()):
                yield game
                game = None
            game = game or PgnGame(number)
            game.tags.update(tags)
            text, in_comment = _TAG.sub("", text).strip(), False
            if not text:
                continue
        game = game or PgnGame(number)
        game.movetext += text + "\n"
        if len(game.movetext) > MAX_GAME_CHARACTERS:
            limit = f"{MAX_GAME_CHARACTERS:,} characters"
            raise InputError(f"the game at line {game.line} is past the limit of {limit}")
        probe = _COMMENT.sub(_mark_if_open, "{" * in_comment + text)
        in_comment = probe.endswith("{")
        if probe.rstrip().endswith(RESULTS):
            yield game
            game = None
    if game:
        yield game


def write_game(tags: Mapping[str, str], moves: Sequence[str], first_ply: int) -> str:
    """Export format. `first_ply` counts from 0 for White's first move."""
    tags = {**_ROSTER, **tags}
    words = []
    for ply, move in enumerate(moves, start=first_ply):
        number = f"{ply // 2 + 1}{'...' if ply % 2 else '.'} "
        words.append(number + move if ply % 2 == 0 or ply == first_ply else move)
    movetext = textwrap.fill(" ".join([*words, tags["Result"]]), 79, break_on_hyphens=False)
    header = "".join(_tag_line(name, value) for name, value in tags.items())
    return f"{header}\n{movetext}\n\n"


def _mark_if_open(comment: re.Match[str]) -> str:
    return "{" if comment[0].startswith("{") and not comment[0].endswith("}") else " "


def _tag_line(name: str, value: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", " ".join(str(value).split()))
    return f'[{re.sub(r"[^A-Za-z0-9_]", "", name)} "{escaped}"]\n'
