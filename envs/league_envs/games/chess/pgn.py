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
NULL_MOVES = ("--", "Z0")
TAG = re.compile(r'\[\s*(\w+)\s+["“”]((?:\\.|[^\\]){0,2000}?)["“”]\s*\]')
WRAPPER = re.compile(r"\[/?pgn(?:[ =][^\[\]]{0,200})?\]", re.IGNORECASE)  # A forum's
COMMENT = re.compile(r"\{[^}]*\}?|;[^\n]*\n?")

_DASH = r"(?:[-‐‑–—−:]| [-‐‑–—−:] )"
_HALF = r"(?:1/2|½|0?[.,]5)"
_RESULT = re.compile(rf"\*|1{_DASH}0|0{_DASH}1|{_HALF}{_DASH}{_HALF}")
_ENDING = re.compile(rf"(?<!\d)(?:{_RESULT.pattern})$")
_WORD = re.compile(
    rf"{COMMENT.pattern}|[()]|\$\d+|(?:{_RESULT.pattern})(?![^\s,;{{()])"
    r"|\d+\s*[.…]+|[^\s,;{()$]+|\$"
)
_NOTE = re.compile(
    r"[{;].*|\$\d+|\d+\s*[.…]+|[-+#!?=/.…±∓∞⩲⩱–−□⨀↑→⇆]+|e\.?p\.?[+#!?]*|N", re.DOTALL
)
_MOVE = r"(?:\d+\s*\.+\s*)?(?:[^\s;]{0,4}[a-z][0-9][^\s;]{0,4}|[oO0](?:-[oO0]){1,2}[+#!?]*)"
_GOES_ON = re.compile(rf";\s*{_MOVE}(?:\s*;|\s*$|[\s,]+{_MOVE}(?![^\s;,]))")
_NUMBER = re.compile(r"[1-9][0-9]{0,3}")
_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
_VARIANTS = {"", "standard", "chess", "normal", "classical", "orthodox", "fromposition"}
_VARIANTS |= {"chess960", "960", "fischerandom", "fischerrandom", "frc", "freestyle"}
ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
ROSTER |= {"White": "?", "Black": "?", "Result": "*"}


@dataclass
class Ply:
    move: str
    start: int  # Where the move stands in the movetext.
    ends: list[int]  # Where it ends, and then each of its glyphs, comments and variations.
    is_numbered: bool
    mark: str  # Such as ! or ??, whether it follows the move or is a numeric glyph.
    variations: list[list["Ply"]] = field(default_factory=list)

    @property
    def alternatives(self) -> list["Ply"]:
        return [variation[0] for variation in self.variations]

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
    # With spaces for all that is not movetext, so that a place here is the same place in the file.
    lines: list[str] = field(default_factory=list)
    has_movetext: bool = False

    @cached_property
    def movetext(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def plies(self) -> list[Ply]:
        return annotated_line(self.movetext)

    @property
    def moves(self) -> list[str]:
        return [ply.move for ply in self.plies]

    @property
    def ending(self) -> re.Match[str] | None:
        """The result that ends the movetext, as it is written."""
        return _ENDING.search(COMMENT.sub(_blank, self.movetext).rstrip())

    @property
    def result(self) -> str:
        """The tag's, or else the one that ends the moves."""
        tag = plain_result(self.tags.get("result", ""))
        return plain_result(ending[0]) if tag == "*" and (ending := self.ending) else tag

    @property
    def comments(self) -> list[str]:
        return [comment.strip("{};").strip() for comment in COMMENT.findall(self.movetext)]


def has_tags(lines: Iterable[str]) -> bool:
    return any(TAG.match(WRAPPER.sub("", line).strip()) for line in lines)


def plain_result(text: str) -> str:
    """As PGN writes it, from any way of printing it."""
    if not _RESULT.fullmatch(text := "".join(text.split())):
        return "*"
    return {"1": "0-1", "0": "1-0", "*": "*"}.get(text[-1], "1/2-1/2")


def require_variant(variant: str) -> None:
    if re.sub(r"[\W_]", "", variant.lower()) not in _VARIANTS:
        raise InputError(f"its variant is {variant[:40]}; its rules are not the game's")


def main_line(text: str) -> list[str]:
    """The moves, without their numbers, comments, variations, annotations or the result."""
    return [ply.move for ply in annotated_line(as_movetext(text))]


def as_movetext(text: str) -> str:
    """Without commas between moves. So too semicolons, unless they begin comments as in PGN."""
    comments = [comment for comment in COMMENT.findall(text) if comment[0] == ";"]
    kept = r"\{[^}]*\}?" if any(map(_GOES_ON.search, comments)) else COMMENT.pattern
    return re.sub(rf"({kept}|(?m:^%.*))|(?:;|,(?!5)) ?", lambda found: found[1] or " ", text)


def annotated_line(movetext: str) -> list[Ply]:
    """A word that is not plainly something else is kept as a move, to be refused as one."""
    lines: list[list[Ply]] = [[]]  # The main line, and the variations that are open.
    plies, words = lines[0], list(_WORD.finditer(movetext))
    result, numbered = "", (0, 0)  # The last move number, and how many plies came before it.
    is_numbered = False
    for found in words:
        word = found[0]
        if (word == ")" and len(lines) == 1) or (word[0] == "{" and word[-1] != "}"):
            raise InputError(f"the '{word[0]}' after {len(plies)} moves has no partner")
        if word == "(":
            lines.append([])
        elif word == ")":
            variation = lines.pop()
            if lines[-1]:
                lines[-1][-1].variations += [variation] if variation else []
                lines[-1][-1].ends.append(found.end())
        elif _RESULT.fullmatch(word):
            result = word if len(lines) == 1 else result
        elif _NUMBER.fullmatch(number := word.rstrip(".… \t\n")) and (
            word != number or (found is not words[-1] and _is_due(int(word), numbered, lines))
        ):
            numbered = (int(number), len(plies)) if len(lines) == 1 else numbered
            is_numbered = True
        elif word not in NULL_MOVES and _NOTE.fullmatch(word):
            if lines[-1] and not (result and len(lines) == 1):
                lines[-1][-1].mark = mark_of(word) or lines[-1][-1].mark
                lines[-1][-1].ends += [] if is_numbered else [found.end()]
        elif result and len(lines) == 1:
            raise InputError(f"'{word[:20]}' follows the result {result}; remove one of them")
        else:
            lines[-1].append(Ply(word, found.start(), [found.end()], is_numbered, mark_of(word)))
            is_numbered = False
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


def mark_of(word: str) -> str:
    """The judgement, such as ! or ??, that a word of movetext holds."""
    word = "" if word[0] in "{;(" else _GLYPHS.get(word, word).rstrip("+#")
    return word[len(word.rstrip("!?")) :]


def read_games(lines: Iterable[tuple[int, str]]) -> Iterator[PgnGame]:
    """A game ends at its result, or where the next one's tags begin."""
    game, in_comment, size = None, False, 0
    for number, line in lines:
        is_escaped = line.lstrip().startswith(("%", "```")) and not in_comment
        text = " " * len(line) if is_escaped else WRAPPER.sub(_blank, line)
        tags = {n.lower(): re.sub(r"\\(.)", r"\1", value) for n, value in TAG.findall(text)}
        if TAG.match(text.lstrip()) and (not in_comment or "event" in tags):
            if game and (game.has_movetext or game.tags.keys() & tags.keys()):
                yield game
                game = None
            game, size = (game, size) if game else (PgnGame(number), 0)
            game.tags.update(tags)
            text, in_comment = TAG.sub(_blank, text), False
        if not (game or text.strip()):
            continue
        game, size = (game, size + len(line) + 1) if game else (PgnGame(number), len(line))
        if size > MAX_GAME_CHARACTERS:
            limit = f"{MAX_GAME_CHARACTERS:,} characters"
            raise InputError(f"the game at line {game.line} is past the limit of {limit}")
        game.lines.append(text)
        game.has_movetext |= text.lstrip()[:1] not in ("", ";")
        probe = COMMENT.sub(_mark_if_open, "{" * in_comment + text)
        in_comment = probe.endswith("{")
        if _ENDING.search(probe.rstrip()[-12:]):
            yield game
            game = None
    if game:
        yield game


def write_game(tags: Mapping[str, str], moves: Sequence[str], first_ply: int) -> str:
    """Export format. `first_ply` counts from 0 for White's first move."""
    tags = {**ROSTER, **tags}
    words = []
    for ply, move in enumerate(moves, start=first_ply):
        number = f"{ply // 2 + 1}{'...' if ply % 2 else '.'} "
        words.append(number + move if ply % 2 == 0 or ply == first_ply else move)
    movetext = textwrap.fill(" ".join([*words, tags["Result"]]), 79, break_on_hyphens=False)
    return f"{write_tags(tags)}\n{movetext}\n\n"


def write_tags(tags: Mapping[str, str]) -> str:
    return "".join(_tag_line(name, value) for name, value in tags.items())


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _mark_if_open(comment: re.Match[str]) -> str:
    return "{" if comment[0].startswith("{") and not comment[0].endswith("}") else " "


def _tag_line(name: str, value: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", " ".join(str(value).split()))
    return f'[{re.sub(r"[^A-Za-z0-9_]", "", name)} "{escaped}"]\n'
