"""A PGN game as a tree with all its notes, and such a tree as PGN."""

import re
from collections.abc import Iterator

from league.evaluation.analysis.records import Record, pick_game
from league.evaluation.formats.pgn_records import games_in
from league.evaluation.formats.trees import GameTree, Node, replay
from league_envs.core.game import TERMINAL
from league_envs.games.chess import pgn
from league_envs.games.chess.game import Chess

_WIDTH = 79
_SIGNS = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6, "□": 7, "=": 10, "∞": 13}
_SIGNS |= {"⩲": 14, "+=": 14, "+/=": 14, "⩱": 15, "=+": 15, "=/+": 15, "±": 16, "+/-": 16}
_SIGNS |= {"∓": 17, "-/+": 17, "+-": 18, "-+": 19, "⨀": 22, "↑": 36, "→": 40, "⇆": 132, "N": 146}
_SIGN = "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))
_NOTE = re.compile(rf"{pgn.COMMENT.pattern}|[()]|\$[0-9]{{1,3}}|{_SIGN}")
_AFTER_MOVE = re.compile(r"(?<=[1-8QRBNO0])[^\w]*$")
_USUAL_TAGS = {name.lower(): name for name in (*pgn.ROSTER, "FEN", "SetUp", "Variant")}


def pgn_titles(record: Record) -> Iterator[dict[str, str]]:
    """The usual tags of each game in the record's text."""
    for found in games_in(record.text or ""):
        yield {name: found.tags[key] for key, name in _USUAL_TAGS.items() if key in found.tags}


def read_pgn_tree(game: Chess, record: Record) -> GameTree:
    if not record.text:
        return GameTree(None, Node(), {})
    found = pick_game(games_in(record.text), record.number)
    source = record.text.split("\n")[found.line - 1 :][: len(found.lines)]
    names = {name.lower(): name for name, _ in pgn.TAG.findall("\n".join(source))} | _USUAL_TAGS
    tags = {names.get(key, key): value for key, value in found.tags.items()}
    tags = {name: value for name, value in tags.items() if name not in ("LeagueReview", "Result")}
    if record.result:
        tags["Result"] = record.result
    tree = GameTree(record.position, _with_notes(found), tags)
    replay(game, tree, _as_comment)
    return tree


def _with_notes(found: pgn.PgnGame) -> Node:
    plies = list(found.plies)
    for ply in plies:
        plies += [other for variation in ply.variations for other in variation]
    moves = {ply.start: ply for ply in plies}
    root = node = parent = Node()
    opened: list[tuple[Node, Node]] = []
    preface: str | None = None  # It is text from a variation's bracket to its first move.
    for at, word in _words(found.movetext, moves):
        if at in moves:
            parent, node = node, node.add(word)
            node.preface, preface = (preface or "").strip(), None
        elif word == "(":
            opened.append((node, parent))
            node, preface = parent, ""
        elif word == ")":
            node, parent = opened.pop()
            node.note(preface or "")
            preface = None
        elif word[0] in "{;" and preface is not None:
            preface += f" {_comment_in(word)}"
        elif word[0] in "{;":
            node.note(_comment_in(word))
        elif (glyph := _SIGNS.get(word) or int(word[1:])) not in node.glyphs and node is not root:
            node.glyphs.append(glyph)
    return root


def _words(movetext: str, moves: dict[int, pgn.Ply]) -> Iterator[tuple[int, str]]:
    """The moves by where they start, and the notes and brackets between them."""
    done = 0
    for start in [*sorted(moves), len(movetext)]:
        yield from ((-1, word) for word in _NOTE.findall(movetext, done, start))
        if ply := moves.get(start):
            yield start, ply.move
            signs = _AFTER_MOVE.search(ply.move)
            yield from ((-1, word) for word in re.findall(_SIGN, signs[0] if signs else ""))
            done = ply.ends[0]


def _comment_in(word: str) -> str:
    return _plain(word[1:].removesuffix("}" if word[0] == "{" else ""))


def _plain(comment: str) -> str:
    """PGN cannot escape a closing brace, and a line that looks like a tag may start a new game."""
    return re.sub(r"\n\s*(?=\[)", " ", comment.replace("}", ")")).strip()


def _as_comment(parent: Node, first: Node) -> None:
    for node in first.walk():
        node.label = node.move
    words = " ".join(_movetext(Node(children=[first])))
    parent.note(f"({_plain(words.replace('{', '('))})")


def write_pgn_tree(game: Chess, tree: GameTree) -> str:
    root, main = tree.root, tree.root.line()
    states = game.history(tree.position, [node.move for node in main])[0]
    if main and main[0].number is None:  # Chess960's first move sets the board.
        root, states = main[0], states[1:]
    result = pgn.plain_result(tree.tags.get("Result", "*"))
    if result == "*" and game.player(states[-1:])[0] == TERMINAL:
        result = {1: "1-0", -1: "0-1", 0: "1/2-1/2"}[int(game.payoff(states[-1:])[0])]
    tags = pgn.ROSTER | tree.tags | {"Result": result}
    if game.format_position(states[0]):
        tags |= game.start_tags(states[0])
    if "PlyCount" in tags:
        tags["PlyCount"] = str(len(states) - 1)
    lines = [""]
    for word in [*_movetext(root), result]:
        if lines[-1] and len(lines[-1]) + len(word) >= _WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    return f"{pgn.write_tags(tags)}\n" + "\n".join(lines) + "\n"


def _movetext(root: Node) -> Iterator[str]:
    def braced(comment: str) -> list[str]:
        return [f"{{ {_plain(comment)} }}"] if comment.strip() else []

    def written(node: Node, is_numbered: bool) -> list[str]:
        number = node.number if is_numbered or node.player == 0 else None
        move = f"{number} {node.label}" if number else node.label
        return [move, *(f"${glyph}" for glyph in node.glyphs)]

    # Words, and nodes whose children are still to come, with whether Black's move needs a number.
    waiting: list[str | tuple[Node, bool]] = [(root, True), *braced(root.comment)]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            yield item
        elif item[0].children:
            main, *sides = item[0].children
            # Only a variation can start with a comment, so a promoted one's follows its move.
            notes = braced(f"{main.preface} {main.comment}")
            parts: list[str | tuple[Node, bool]] = [*written(main, item[1]), *notes]
            for side in sides:
                parts += ["(", *braced(side.preface), *written(side, True), *braced(side.comment)]
                parts += [(side, bool(side.comment)), ")"]
            waiting += [(main, bool(sides or notes)), *reversed(parts)]
