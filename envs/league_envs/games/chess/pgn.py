"""PGN: games streamed from a file, the main line of movetext, and games as text.

python-chess's own reader passes over what it does not understand, and so reads the German `Sf3`
as the pawn move `f3`. Here every word of the main line must be a legal move.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from league_base.errors import InputError
from league_envs.games.chess import fen

MAX_GAME_CHARACTERS = 1 << 20
NULL_MOVES = ("--", "Z0", "z0", "0000", "@@@@", "<>", "null", "pass")
TAG = re.compile(r'\[\s*(\w+)\s+["“”]((?:\\.|[^\\]){0,2000}?)["“”]\s*\]')
# What a forum puts round a game.
WRAPPER = re.compile(r"[\[<]/?(?:pgn|code|pre)(?:[ =][^\[\]<>]{0,200})?[\]>]", re.IGNORECASE)
COMMENT = re.compile(r"\{[^}]*\}?|;[^\n]*\n?")

_DASH = r"(?:[-‐‑–—−:]| [-‐‑–—−:] )"
_HALF = r"(?:1/2|½|0?[.,]5)"
_RESULT = re.compile(rf"\*|1{_DASH}0|0{_DASH}1|{_HALF}{_DASH}{_HALF}|½|1/2")
_ENDING = re.compile(rf"(?<![\d*])(?:{_RESULT.pattern})$")
_IN_WORD = r"[^\s,;{()$]"
_REMARK = (  # What books print after a move
    r"(?i:(?:and )?(?:(?:white|black) )?(?:resign(?:s|ed)|wins|won|lost)(?: on time)?"
    r"|drawn?(?: agreed)?|(?:check|stale)?mate|check|e\. ?p\b\.?|ep)[.+#!?]*|T?N"
)
_SPACED_MOVE = (
    r"[0Oo](?: [-–—] [0Oo]){1,2}|[♔-♘♚-♞][ \xa0][a-h1-8]?[x×]?[a-h][1-8]"
    r"|[a-h](?:[x×:]?[a-h])?[18](?: ?\([QRBN]\)| = [QRBN])"
)
_WORD = re.compile(
    rf"{COMMENT.pattern}|[()]|\$\d+|\d+\s*[.…]+|(?:{_RESULT.pattern}|{_REMARK})(?![^\s,;{{()])"
    rf"|(?:--|Z0)(?=[!?]+(?!{_IN_WORD}))|(?:{_SPACED_MOVE})[+#!?]*"
    rf"|{_IN_WORD}{{0,6}}?(?:[a-h][1-8]|O-O|[+#!?])(?=\d+\.)"  # A number may follow with no space.
    rf"|{_IN_WORD}+|\$"
)
_NOTE = re.compile(rf"[{{;].*|\$\d+|\d+\s*[.…]+|[-+#!?=/:~.…±∓∞⩲⩱–—−□⨀↑→⇆]+|{_REMARK}", re.DOTALL)
_UNSEEN = r"\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_MAY_BE_UNTIDY = re.compile(rf'[\[>`"“”{_UNSEEN}]|\*\*|[-–/½]\S?\.')
_UNTIDY = re.compile(
    rf"(?P<comment>{COMMENT.pattern})"
    r"|(?P<variation>\[\d+\s*[.…](?:[^\[\]{};]|\{[^{}]*\})*+\])"  # As ChessBase prints one
    rf'|{WRAPPER.pattern}|(?m:^>[> ]*)|\*\*|[`"“”]|(?<![a-zA-Z])[{_UNSEEN}]+'
    r"|(?:(?<=[-–][01½])|(?<=[-–]1/2))\.(?!\S)",
    re.IGNORECASE,
)
_MOVE = r"(?:\d+\s*\.+\s*)?(?:[^\s;]{0,4}[a-z][0-9][^\s;]{0,4}|[oO0](?:-[oO0]){1,2}[+#!?]*)"
_GOES_ON = re.compile(rf";\s*{_MOVE}(?:\s*;|\s*$|[\s,]+{_MOVE}(?![^\s;,]))")
_NUMBER = re.compile(r"([1-9][0-9]{0,3})\s*[.…]*")
_ELLIPSIS = re.compile(r"\.\.|…")
_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
_STANDARD = re.compile("(?:standard|normal|classical|orthodox)?(?:chess)?")
_CHESS960 = re.compile(
    "(?:chess)?(?:960|9lx|(?:double)?fischer?random|freestyle)(?:chess|960)*|d?frc|wildfr"
)
ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
ROSTER |= {"White": "?", "Black": "?", "Result": "*"}


class Numbering(NamedTuple):
    """Where a move stands by the record's own numbers, which a FEN's need not match."""

    number: int = 0  # The last that was written, if any
    plies: int = 0  # Since that number
    side: int | None = None  # Who moves at that number, if the record shows it

    def expects(self, number: int) -> bool:
        """Books print move numbers without dots. Such a number must be the next one."""
        if self.plies == 0:
            return self.number == 0
        return number > 1 and number - (self.number or 1) in (
            self.plies // 2,
            (self.plies + 1) // 2,
        )

    def at(self, number: int, is_blacks: bool) -> "Numbering":
        is_next = self.number > 0 and number == self.number + 1
        return Numbering(number, 0, 1 if is_blacks else 0 if is_next else None)


class NumberedMove(str):
    """A move's text, which lets an error name the move as its record does."""

    numbering: Numbering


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
        return tidied("\n".join(self.lines))

    @cached_property
    def plies(self) -> list[Ply]:
        return annotated_line(self.movetext)

    @property
    def moves(self) -> list[str]:
        return [ply.move for ply in self.plies]

    def position(self) -> str | None:
        """The FEN, with castling rights as the Variant means them, and the record's move number."""
        require_variant(variant := self.tags.get("variant", ""))
        if not (start := self.tags.get("fen")):
            return None
        start = in_variant(start, variant)
        first = _NUMBER.match(COMMENT.sub(" ", self.movetext).lstrip())
        return fen.numbered_from(start, int(first[1])) if first and "." in first[0] else start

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


def require_variant(variant: str) -> bool | None:
    """Whether it is Chess960, if it says."""
    name = re.sub(r"[\W_]", "", variant.lower()).removeprefix("fromposition")
    if not (_STANDARD.fullmatch(name) or _CHESS960.fullmatch(name)):
        raise InputError(f"its variant is {variant[:40]}; its rules are not the game's")
    return not _STANDARD.fullmatch(name) if name else None


def in_variant(position: str, variant: str) -> str:
    """The FEN, with castling rights that mean the same without the variant's name."""
    if (chess960 := require_variant(variant)) is None or position.strip().lower() == "startpos":
        return position
    return fen.format_fen(fen.parse_fen(position, chess960))


def main_line(text: str) -> list[str]:
    """The moves, without their numbers, comments, variations, annotations or the result."""
    return [ply.move for ply in annotated_line(tidied(as_movetext(text)))]


def as_movetext(text: str) -> str:
    """Without commas between moves. So too semicolons, unless they begin comments as in PGN."""
    comments = [comment for comment in COMMENT.findall(text) if comment[0] == ";"]
    kept = r"\{[^}]*\}?" if any(map(_GOES_ON.search, comments)) else COMMENT.pattern
    return re.sub(rf"({kept}|(?m:^%.*))|(?:;|,(?!5)) ?", lambda found: found[1] or " ", text)


def tidied(movetext: str) -> str:
    """Without what forums and word processors add to moves. Everything keeps its place."""

    def mended(found: re.Match[str]) -> str:
        if found["variation"]:
            return f"({found[0][1:-1]})"
        return found["comment"] or " " * len(found[0])

    if re.match(r"\s*[0-9]+\)", movetext):  # A list that is numbered 1) 2) 3)
        numbered = rf"({COMMENT.pattern})|(?<![^\s,])([0-9]+)\)"
        movetext = re.sub(numbered, lambda found: found[1] or f"{found[2]}.", movetext)
    return _UNTIDY.sub(mended, movetext) if _MAY_BE_UNTIDY.search(movetext) else movetext


def annotated_line(movetext: str) -> list[Ply]:
    """A word that is not plainly something else is kept as a move, to be refused as one."""
    lines: list[list[Ply]] = [[]]  # The main line, and the variations that are open.
    counts = [Numbering()]  # Of each line's next move
    plies, words, result = lines[0], list(_WORD.finditer(movetext)), ""
    for index, found in enumerate(words, start=1):
        word, count, after = found[0], counts[-1], words[index][0] if index < len(words) else ""
        is_numbered = count.number > 0 and count.plies == 0
        if (word == ")" and len(lines) == 1) or (word[0] == "{" and word[-1] != "}"):
            raise InputError(f"the '{word[0]}' after {len(plies)} moves has no partner")
        if word == "(":
            lines.append([])
            counts.append(Numbering())
        elif word == ")":
            variation, _ = lines.pop(), counts.pop()
            if lines[-1]:
                lines[-1][-1].variations += [variation] if variation else []
                lines[-1][-1].ends.append(found.end())
        elif _RESULT.fullmatch(word):
            result = word if len(lines) == 1 else result
        elif (number := _number_in(word)) and (
            not word.isdigit() or (after and (len(lines) > 1 or count.expects(number)))
        ):
            counts[-1] = count.at(number, is_blacks=bool(_ELLIPSIS.search(word + after[:2])))
        elif (
            not (is_null := word in NULL_MOVES or _fills_a_turn(word, count, after))
        ) and _NOTE.fullmatch(word):
            if lines[-1] and not (result and len(lines) == 1):
                lines[-1][-1].mark = mark_of(word) or lines[-1][-1].mark
                lines[-1][-1].ends += [] if is_numbered else [found.end()]
        elif result and len(lines) == 1:
            raise InputError(f"'{word[:20]}' follows the result {result}; remove one of them")
        else:
            move = NumberedMove(NULL_MOVES[0] if is_null else _plainly(word))
            move.numbering, counts[-1] = count, Numbering(count.number, count.plies + 1, count.side)
            lines[-1].append(Ply(move, found.start(), [found.end()], is_numbered, mark_of(move)))
    if len(lines) > 1:
        raise InputError(f"the '(' after {len(plies)} moves is never closed")
    return plies


def _number_in(word: str) -> int:
    return int(found[1]) if (found := _NUMBER.fullmatch(word)) else 0


def _fills_a_turn(word: str, count: Numbering, after: str) -> bool:
    """A word processor makes one dash of a null move's two. The numbers show that it is one."""
    if word not in ("–", "—"):
        return False
    if count.plies == 0:
        return count.side == 0
    return count.plies == 1 and count.side != 1 and _number_in(after) == count.number + 1


def _plainly(word: str) -> str:
    """A move without its spaces and unseen characters, and with ?! for ⁈."""
    if not word.isascii():
        word = re.sub(f"[{_UNSEEN}]", "", unicodedata.normalize("NFKC", word))
    return word.replace(" ", "")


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
