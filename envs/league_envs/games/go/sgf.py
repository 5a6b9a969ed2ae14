"""SGF, as positions, games and problems. sgfmill parses it; this module gives it meaning."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sgfmill import sgf, sgf_grammar, sgf_properties

from league_base.arrays import State
from league_base.errors import InputError
from league_base.files import decode, read_bytes
from league_envs.core.game import MAX_HISTORY
from league_envs.games.go import layout as at
from league_envs.games.go.board import COLOUR_NAMES, Board
from league_envs.games.go.layout import NOBODY
from league_envs.games.go.rulesets import UNNAMED, name_of, parse_rules

MAX_MEGABYTES = 64
MAX_TREE_MEGABYTES = 8
Node: TypeAlias = sgf.Tree_node
_LETTERS = "BW"
_PRISONERS = "XP"  # Black's and White's. SGF has no property of its own for them.
_SETUP = {"AE": NOBODY, "AB": at.BLACK, "AW": at.WHITE}
_TAG_PROPERTIES = {"Event": "EV", "Round": "RO", "Date": "DT", "Black": "PB", "White": "PW"}
_START = re.compile(rb"\(\s*;")
_ROOT = re.compile(rb"\(\s*;[^;()]*\b(GM|FF|SZ)\s*\[")
_NO_NODE = re.compile(r"\((?=\s*[A-Z]{1,2}\[)")  # Tygem leaves out the first semicolon.
_TO_BRACKET = re.compile(rb"(?:[\sA-Za-z;]++|\[(?:[^\\\]]++|\\.)*+\])*+([()]?)", re.DOTALL)
_MOVE = re.compile(rb";\s*[BW]\s*\[")
_SWALLOWED = re.compile(rb"[\x80-\xff]\\\]\s*(?:;\s*[BW]\[|\)\s*\(\s*;)")
_CHARSET = re.compile(rb"(?<![A-Za-z])CA\s*\[\s*([\w -]{1,40}?)\s*\]")
# Programs name the old standards, and write their supersets.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "big5": "cp950"}
_SUPERSETS |= {"euc_kr": "cp949", "iso8859-1": "cp1252"}
_LEAST_ODD_KOMI = 50  # From here on, a whole number is likelier to be in tenths or hundredths.


class Tree(NamedTuple):
    line: int
    root: Node | None
    problem: str = ""  # Why there is no root
    source: tuple[bytes, int, int] = (b"", 0, 0)  # The whole text, and where this tree is in it.

    def surroundings(self) -> tuple[bytes, bytes]:
        content, start, end = self.source
        return content[:start], content[end:]


class Move(NamedTuple):
    colour: int
    action: int


def read_trees(path: Path) -> Iterator[Tree]:
    """Each game tree of a file. One that is malformed does not hide those after it."""
    return parse_trees(read_source(path))


def read_source(path: Path) -> str:
    return decode_source(read_bytes(path, MAX_MEGABYTES))


def decode_source(content: bytes) -> str:
    """A file's text. Each game may declare a charset, in which a backslash is half a character."""
    starts, charsets, after = [0], [None], 0
    for declaration in _CHARSET.finditer(content):
        if (charset := _codec(declaration[1].decode())) != charsets[-1]:
            nodes = _START.finditer(content, after, declaration.start())
            starts.append(max((node.start() for node in nodes), default=after))
            charsets.append(charset)
        after = declaration.end()
    parts = zip(starts, [*starts[1:], None], charsets, strict=True)
    return "".join(decode(content[start:end], charset) for start, end, charset in parts)


def _codec(charset: str) -> Any:
    try:
        name = codecs.lookup(charset).name
    except LookupError:
        return None
    return None if name.startswith("utf") else _SUPERSETS.get(name, name)


def parse_trees(text: str) -> Iterator[Tree]:
    content, line, position = _NO_NODE.sub("(;", text).encode(errors="replace"), 1, 0
    scanned = 0  # A game that is never closed seems to hold those after it, up to here.
    while start := _START.search(content, position):
        line += content.count(b"\n", position, start.start())
        position = start.start()
        limit = position + (MAX_TREE_MEGABYTES << 20)
        root = _ROOT.search(content, position + 1, scanned)
        end, is_closed = _end_of(content, position, root.start() if root else limit)
        is_cut_off = not root and (end >= limit or content[end : end + 1] == b"[")
        if not is_closed and (root := _ROOT.search(content, position + 1, end)):
            scanned, end = end, root.start()
        elif not is_closed and is_cut_off and len(content) > limit:
            raise InputError(
                f"the SGF game at line {line} is past the limit of {MAX_TREE_MEGABYTES} MB"
            )
        try:
            yield Tree(line, _root_of(content, position, end), source=(content, position, end))
        except ValueError as error:
            yield Tree(line, None, f"the SGF is malformed ({error})")
            # Its remaining variations are not games. The next game starts with a root property.
            root = _ROOT.search(content, end)
            end = root.start() if root else len(content)
        line += content.count(b"\n", position, end)
        position = end


def _end_of(content: bytes, position: int, stop: int) -> tuple[int, bool]:
    """Where the game ends or stops being SGF, and whether it is closed. It builds nothing."""
    depth = 0
    for stretch in _TO_BRACKET.finditer(content, position, stop):
        depth += stretch[1] == b"("
        depth -= stretch[1] == b")"
        if not (depth and stretch[1]):
            break
    return stretch.end(), not depth


def _root_of(content: bytes, start: int, end: int) -> Node:
    coarse = sgf_grammar.parse_sgf_game(content[start:end])
    if _SWALLOWED.search(content, start, end):
        raise ValueError(
            "a comment runs on into the moves; name the file's charset, as in CA[Shift_JIS], or "
            "save it as UTF-8"
        )
    following = _START.search(content, end)
    if _MOVE.search(content, end, following.start() if following else len(content)):
        raise ValueError("moves follow its last ')'")
    return sgf.Sgf_game.from_coarse_game_tree(coarse, "UTF-8").get_root()


def parse_root(text: str) -> Node:
    """The root of the first game in `text`."""
    tree = next(parse_trees(text), Tree(1, None, "it is not SGF, such as (;SZ[9];B[ee];W[cc])"))
    if tree.root is None:
        raise InputError(f"cannot read the position: {tree.problem}")
    return tree.root


def main_line(node: Node) -> list[Node]:
    """The node, and first children from there on."""
    nodes = [node]
    while len(nodes[-1]):
        nodes.append(nodes[-1][0])
    if len(nodes) > MAX_HISTORY:
        raise InputError(f"{len(nodes):,} SGF nodes is past the limit of {MAX_HISTORY:,}")
    return nodes


def text_of(node: Node, name: str) -> str:
    """All of a property's values, or nothing if it is absent."""
    values = node.get_raw_property_map().get(name, [])
    return b" ".join(map(sgf_grammar.simpletext_value, values)).decode(errors="replace").strip()


def move_of(board: Board, node: Node) -> Move | None:
    if "" in node.properties():
        raise InputError("SGF property names are in capitals, as in B[ee]")
    colour, raw = node.get_raw_move()
    if colour is None:
        return None
    try:
        point = sgf_properties.interpret_go_point(raw.strip().lower(), board.size)
    except ValueError:
        name = f"{colour.upper()}[{text_of(node, colour.upper())}]"
        raise InputError(f"{name} is not a point of a {board.size}×{board.size} board") from None
    action = board.points if point is None else point[0] * board.size + point[1]
    return Move(_LETTERS.index(colour.upper()), action)


def size_of(root: Node, default: int) -> int:
    """The board size. SGF's own default is 19, but a fragment with no header suits any board."""
    return root.get_size() if {"SZ", "GM", "FF"} & set(root.properties()) else default


def rules_of(root: Node, default: int | None) -> int | None:
    name = text_of(root, "RU")
    return default if name.lower() in ("", "?", "unknown") else parse_rules(name)


def states_along(
    board: Board, nodes: Sequence[Node], default_komi: float, default_rules: int | None = None
) -> list[State]:
    """The state after each node of a line that starts at the root."""
    root = nodes[0]
    if text_of(root, "GM") not in ("", "1"):
        raise InputError(f"GM[{text_of(root, 'GM')}] is not Go, which is GM[1]")
    if (size := size_of(root, board.size)) != board.size:
        raise InputError(f"the SGF is for a {size}×{size} board; use go:size={size}")
    start = board.arrange(_implied_handicap(board, root), at.BLACK, _komi(root, default_komi))
    if prisoners := re.fullmatch("([0-9]{1,4}):([0-9]{1,4})", text_of(root, _PRISONERS)):
        start[board.layout.rules_at + at.PRISONERS :][:2] = list(map(int, prisoners.groups()))
    if (rules := rules_of(root, default_rules)) is not None:
        return _replay(board, board.with_rules(start, rules, handicap_of(root)), nodes)
    for rules in UNNAMED[:-1]:  # A long cycle or a suicide shows that the game's rules allowed it.
        with suppress(InputError):
            return _replay(board, board.with_rules(start, rules), nodes)
    return _replay(board, board.with_rules(start, UNNAMED[-1]), nodes)


def _replay(board: Board, state: State, nodes: Sequence[Node]) -> list[State]:
    states, moves, number = [], 0, 0  # The record may number its moves otherwise, with MN.
    for node in nodes:
        if node.has_setup_stones():
            state = _set_up(board, state, node)
        if re.fullmatch("[0-9]{1,5}", stated := text_of(node, "MN")):
            number = int(stated) - 1
        if move := _numbered_move(board, node, number + 1):
            moves, number = moves + 1, number + 1
            state = _play(board, state, move, number)
        if (mover := _next_mover(board, node, state, moves)) != state[at.MOVER]:
            state = board.resume(state, mover)
        states.append(state)
    return states


def _numbered_move(board: Board, node: Node, number: int) -> Move | None:
    try:
        return move_of(board, node)
    except InputError as error:
        raise InputError(f"move {number} of the SGF: {error}") from None


def _play(board: Board, state: State, move: Move, number: int) -> State:
    try:
        return board.place(state, *move)
    except InputError as error:
        name = f"{COLOUR_NAMES[move.colour]} {board.vertex(move.action)}"
        raise InputError(f"move {number} of the SGF, {name}, is illegal: {error}") from None


def _next_mover(board: Board, node: Node, state: State, moves: int) -> int:
    if player := text_of(node, "PL").upper():
        if player[0] not in "BW12":
            raise InputError(f"PL[{player}] names no player; write PL[B] or PL[W]")
        return "BW12".index(player[0]) % 2
    if len(node) and (following := node[0].get_raw_move()[0]):
        return _LETTERS.index(following.upper())
    colours = board.colours(state)
    only_black = (colours == at.BLACK).sum() > 1 and not (colours == at.WHITE).any()
    is_handicap = only_black and (moves == 0 or moves == handicap_of(node))
    return at.WHITE if is_handicap else int(state[at.MOVER])


def _set_up(board: Board, state: State, node: Node) -> State:
    colours, presenter = board.colours(state), sgf_properties.Presenter(board.size, "UTF-8")
    for name, colour in _SETUP.items():
        values = [raw.strip().lower() for raw in node.get_raw_property_map().get(name, [])]
        try:
            points = sgf_properties.interpret_point_list(list(filter(None, values)), presenter)
        except ValueError:
            raise InputError(f"{name} names a point that is not on the board") from None
        colours[[row * board.size + column for row, column in points]] = colour
    return board.rearrange(state, colours, state[at.MOVER])


def handicap_of(node: Node) -> int:
    text = text_of(node.owner.get_root(), "HA")
    return int(text) if re.fullmatch(r"[0-9]{1,3}", text) else 0


def _implied_handicap(board: Board, root: Node) -> np.ndarray:
    """Some servers write HA and leave the fixed points to the reader."""
    colours = np.full(board.points, NOBODY)
    if handicap_of(root) > 1:
        marks = (name for n in main_line(root) for name in ("AB", "B", "W") if n.has_property(name))
        if next(marks, "W") == "W":
            colours[board.handicap_points(handicap_of(root))] = at.BLACK
    return colours


def _komi(root: Node, default: float) -> float:
    name = "KO" if not text_of(root, "KM") and re.search(r"\d", text_of(root, "KO")) else "KM"
    text = text_of(root, name)  # KO is Tygem's name for it.
    try:
        komi = float(text.replace(",", ".").replace("−", "-")) if text else default
    except ValueError:
        raise InputError(f"{name}[{text[:20]}] is not a number; write it as in KM[7.5]") from None
    is_fox, is_whole = "foxwq" in text_of(root, "AP").lower(), not re.search("[.,]", text)
    if not is_fox and komi == default:
        return komi
    # Servers write hundredths, and Chinese records count in stones, each of which is two points.
    least = 100 if is_fox else 250 if is_whole else 400
    if komi % 25 == 0 and least <= abs(komi) < 1000:
        return komi / 50 if abs(komi) < 400 else komi / 100
    if is_fox and abs(komi) == 50:
        return komi / 100
    if is_whole and komi >= _LEAST_ODD_KOMI:
        raise InputError(
            f"komi {komi:g} is absurd, and may be in tenths or hundredths; write it in points "
            f"with a decimal point, as in KM[6.5] or KM[{komi:.1f}]"
        )
    return 2 * komi if komi % 0.5 == 0.25 else komi


def write_game(board: Board, start: State, actions: Sequence[int], tags: Mapping[str, str]) -> str:
    """`tags` are SGF properties or PGN's names for them; any others go in the game comment."""
    game = sgf.Sgf_game(board.size)
    root = game.get_root()
    komi, rules = board.komi(start), board.rules(start)
    bonus, by_black, by_white = start[board.layout.rules_at + at.BONUS :][:3].tolist()
    if rules & at.TERRITORY and (by_black or by_white):
        root.set_raw(_PRISONERS, f"{by_black}:{by_white}".encode())
    if bonus:
        root.set("HA", bonus + bool(rules & at.FIRST_STONE_FREE))
    root.set_raw("KM", (f"{komi:g}" if abs(komi) < _LEAST_ODD_KOMI else f"{komi:.1f}").encode())
    root.set("RU", name_of(rules))
    colours = board.colours(start)
    black, white = (np.flatnonzero(colours == colour).tolist() for colour in (at.BLACK, at.WHITE))
    root.set_setup_stones(*([divmod(p, board.size) for p in side] for side in (black, white)))
    if black or white or start[at.MOVER] == at.WHITE:
        root.set("PL", "bw"[start[at.MOVER]])
    known = {**_TAG_PROPERTIES, "RE": "RE"}
    for name in known.keys() & tags.keys():
        root.set(known[name], tags[name])
    if others := [f"{name}: {value}" for name, value in tags.items() if name not in known]:
        root.set("GC", "\n".join(others))
    for ply, action in enumerate(actions):
        point = None if action == board.points else divmod(int(action), board.size)
        game.extend_main_sequence().set_move("bw"[(start[at.MOVER] + ply) % 2], point)
    return game.serialise(wrap=None).decode()
