"""PGN: games streamed from a file, the main line of movetext, and games as text.

python-chess's own reader passes over what it does not understand, and so reads the German `Sf3`
as the pawn move `f3`. Here every word of the main line must be a legal move.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from league_base.errors import InputError

MAX_GAME_CHARACTERS = 1 << 20
RESULTS = ("1-0", "0-1", "1/2-1/2", "½-½", "*")

_TAG = re.compile(r'\[\s*(\w+)\s+["“”]((?:\\.|[^\\]){0,2000}?)["“”]\s*\]')
_COMMENT = re.compile(r"\{[^}]*\}?|;[^\n]*")
_WORD = re.compile(r"\{[^}]*\}?|[()]|\$\d+|\d+\s*[.…]+|[^\s,;{()$]+|\$")
_NOT_A_MOVE = re.compile(r"\{.*|\$\d+|\d+\s*[.…]+|[-+#!?=/.…±∓∞⩲⩱]+|e\.p\.", re.DOTALL)
_NUMBER = re.compile(r"[1-9][0-9]{0,3}")
_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
_STANDARD = {"", "standard", "chess", "normal", "classical", "orthodox", "fromposition"}
_CHESS960 = {"chess960", "960", "fischerandom", "fischerrandom", "frc", "freestyle"}
_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
_ROSTER |= {"White": "?", "Black": "?", "Result": "*"}


@dataclass
class Ply:
    move: str
    mark: str = ""  # Such as ! or ??, whether it follows the move or is a numeric glyph.
    alternatives: list["Ply"] = field(default_factory=list)  # The first moves of its variations.

    @property
    def is_good(self) -> bool:
        return self.mark in ("!", "!!")

    @property
    def is_bad(self) -> bool:
        return self.mark in ("?", "??", "?!")


@dataclass
class PgnGame:
    line: int  # Where it starts in its file.
    tags: dict[str, str] = field(default_factory=dict)  # Names are in lower case.
    lines: list[str] = field(default_factory=list)  # of movetext

    @cached_property
    def movetext(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def plies(self) -> list[Ply]:
        return annotated_line(_COMMENT.sub(" ", self.movetext))

    @property
    def moves(self) -> list[str]:
        return [ply.move for ply in self.plies]

    @property
    def result(self) -> str:
        """The tag's, or else the one that ends the moves."""
        tag = re.sub(r"\s*[-–—:]\s*", "-", self.tags.get("result", "*").strip())
        text = _COMMENT.sub(" ", self.movetext).rstrip()
        ending = next((result for result in RESULTS if text.endswith(result)), "*")
        return tag if tag in RESULTS[:-1] else ending

    @property
    def comments(self) -> list[str]:
        return [comment.strip("{};").strip() for comment in _COMMENT.findall(self.movetext)]


def has_tags(lines: Iterable[str]) -> bool:
    return any(_TAG.match(line.strip()) for line in lines)


def require_variant(variant: str, is_chess960: bool) -> None:
    """The rules that a record declares must be the game's. Chess is one start of Chess960."""
    name = re.sub(r"[\W_]", "", variant.lower())
    if name not in _STANDARD and not (is_chess960 and name in _CHESS960):
        remedy = "use the game chess960" if name in _CHESS960 else "its rules are not the game's"
        raise InputError(f"its variant is {variant[:40]}; {remedy}")


def main_line(movetext: str) -> list[str]:
    """The moves, without their numbers, comments, variations, annotations or the result."""
    return [ply.move for ply in annotated_line(movetext)]


def annotated_line(movetext: str) -> list[Ply]:
    """A word that is not plainly something else is kept as a move, to be refused as one."""
    lines: list[list[Ply]] = [[]]  # The main line, and the variations that are open.
    plies, words = lines[0], _WORD.findall(movetext)
    result, numbered = "", (0, 0)  # The last move number, and how many plies came before it.
    for place, word in enumerate(words, start=1):
        if (word == ")" and len(lines) == 1) or (word[0] == "{" and word[-1] != "}"):
            raise InputError(f"the '{word[0]}' after {len(plies)} moves has no partner")
        if word == "(":
            lines.append([])
        elif word == ")":
            variation = lines.pop()
            if lines[-1]:
                lines[-1][-1].alternatives += variation[:1]
        elif word in RESULTS:
            result = word if len(lines) == 1 else result
        elif _NUMBER.fullmatch(word.rstrip(".… ")) and (
            not word.isdigit() or (place < len(words) and _is_due(int(word), numbered, lines))
        ):
            numbered = (int(word.rstrip(".… ")), len(plies)) if len(lines) == 1 else numbered
        elif word != "--" and _NOT_A_MOVE.fullmatch(word):
            if lines[-1] and (mark := _GLYPHS.get(word, _mark_of(word))):
                lines[-1][-1].mark = mark
        elif result and len(lines) == 1:
            raise InputError(f"'{word[:20]}' follows the result {result}; remove one of them")
        else:
            lines[-1].append(Ply(word, _mark_of(word)))
    if len(lines) > 1:
        raise InputError(f"the '(' after {len(plies)} moves is never closed")
    return plies


def _is_due(number: int, numbered: tuple[int, int], lines: list[list[Ply]]) -> bool:
    """Books print move numbers without dots. Such a number must be the next one."""
    (last, before), played = numbered, len(lines[0])
    if len(lines) > 1 or played == last == 0:
        return True
    since = played - before
    return since > 0 and number - (last or 1) in (since // 2, (since + 1) // 2) and number > 1


def _mark_of(word: str) -> str:
    word = "" if word[0] == "{" else word.rstrip("+#")
    return word[len(word.rstrip("!?")) :]


def read_games(lines: Iterable[tuple[int, str]]) -> Iterator[PgnGame]:
    """A game ends at its result, or where the next one's tags begin."""
    game, in_comment, size = None, False, 0
    for number, line in lines:
        text = line.strip()
        if not text or (text.startswith(("%", "```")) and not in_comment):
            continue
        tags = {n.lower(): re.sub(r"\\(.)", r"\1", value) for n, value in _TAG.findall(text)}
        if _TAG.match(text) and (not in_comment or "event" in tags):
            if game and (game.lines or game.tags.keys() & tags.keys()):
                yield game
                game = None
            game, size = (game, size) if game else (PgnGame(number), 0)
            game.tags.update(tags)
            text, in_comment = _TAG.sub("", text).strip(), False
        game, size = (game, size + len(line)) if game else (PgnGame(number), len(line))
        if size > MAX_GAME_CHARACTERS:
            limit = f"{MAX_GAME_CHARACTERS:,} characters"
            raise InputError(f"the game at line {game.line} is past the limit of {limit}")
        if not text:
            continue
        game.lines.append(text)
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
