"""An SGF game as a tree with all its properties, and such a tree as SGF."""

import re
from collections.abc import Iterator
from contextlib import suppress

from sgfmill import sgf_grammar

from league.evaluation.analysis.records import Record, log, pick_game
from league.evaluation.formats.sgf_records import (
    comment_of,
    main_turns,
    root_of,
    set_comment,
    sized,
)
from league.evaluation.formats.trees import GameTree, Node, replay
from league_base.errors import InputError
from league_envs.games.go import sgf
from league_envs.games.go.game import Go

_TAGS = {"PB": "Black", "PW": "White", "BR": "BlackRank", "WR": "WhiteRank", "RE": "Result"}
_TAGS |= {"EV": "Event", "DT": "Date"}
_GLYPHS = {("TE", "1"): 1, ("BM", "1"): 2, ("TE", "2"): 3, ("BM", "2"): 4, ("IT", ""): 5}
_GLYPHS |= {("DO", ""): 6}
_MARKUP = ("LB", "TR", "SQ", "CR", "MA")


def sgf_titles(record: Record) -> Iterator[dict[str, str]]:
    return (_tags_of(tree.root) if tree.root is not None else {} for tree in _trees(record))


def _trees(record: Record) -> Iterator[sgf.Tree]:
    return sgf.parse_trees(record.text or "")


def _tags_of(root: sgf.Node) -> dict[str, str]:
    return {tag: text for name, tag in _TAGS.items() if (text := sgf.text_of(root, name))}


def read_sgf_tree(game: Go, record: Record) -> GameTree:
    top = root_of(sized(game, pick_game(_trees(record), record.number)))
    start, turns, _ = main_turns(game, top)
    if turns and turns[0][0] is top:
        _move_down(top)
        start, turns, _ = main_turns(game, top)
    played, line = [node for node, _ in turns if node is not None], sgf.main_line(top)
    header = line[: line.index(played[0])] if played else line
    root, tags = Node(), _tags_of(top)
    sources = _grow(
        game, root, header[-1], int(game.player(start[None])[0]), set(line), set(played)
    )
    tree = GameTree(record.position, root, tags)
    replay(game, tree, lambda parent, node: parent.unplayable.append(_text_of(sources[node])))
    root.comment = "\n\n".join(filter(None, [*map(comment_of, header), root.comment])).strip()
    for node in header:
        _unset(node, "C")
    marks = {name: _values(header[-1], name) for name in _MARKUP if header[-1].has_property(name)}
    root.properties |= marks
    _unset(header[-1], *marks)
    _unset(top, *_TAGS, "LR")
    for child in list(header[-1]):
        child.delete()
    return tree._replace(header=bytes(top.owner.serialise(wrap=None)).decode().strip())


def _move_down(top: sgf.Node) -> None:
    """Give the move of a root a node of its own, so that it can have variations."""
    children, (colour, point) = list(top), top.get_raw_move()
    first = top.new_child()
    first.set_raw(colour.upper(), point)
    top.unset(colour.upper())
    for child in children:
        child.reparent(first)


def _grow(
    game: Go, root: Node, last: sgf.Node, mover: int, main: set[sgf.Node], played: set[sgf.Node]
) -> dict[Node, sgf.Node]:
    """Add what follows `last`, and say where each move came from. Of the `main` line, only the
    moves `played` count. A node with no move hands its notes to the move beside it."""
    sources = {}
    waiting = [(child, root, mover, Node()) for child in reversed(last)]
    while waiting:
        source, node, mover, carried = waiting.pop()
        try:
            move = sgf.move_of(game.board, source)
            is_playable = not source.has_setup_stones()
        except InputError:
            is_playable = False
        # After a main line that has ended, a variation would pass for more of the game.
        if not is_playable or (source.parent in main and source not in main and not node.children):
            log.warning("A variation that cannot be played here is saved with the game, unseen.")
            node.unplayable.append(_text_of(source))
            node.note(carried.comment)
            continue
        is_variation = bool(carried.comment) or source.parent[0] is not source
        if move and (source in played or source not in main):
            for action in [game.pass_action] * (move.colour != mover) + [move.action]:
                node = node.add(game.board.vertex(action))
                sources[node], node.preface = source, carried.comment
                node.properties, carried = carried.properties, Node()
            mover, is_variation = 1 - move.colour, False
        _take_notes(carried if is_variation and len(source) else node, source)
        waiting += [
            (child, node, mover, carried if child is source[0] else Node())
            for child in reversed(source)
        ]
        if not len(source):
            node.note(carried.comment)
    return sources


def _take_notes(node: Node, source: sgf.Node) -> None:
    node.comment = f"{node.comment}\n\n{comment_of(source)}".strip()
    for name in [name for name in source.properties() if name not in ("B", "W", "C", "PL")]:
        values = _values(source, name)
        if glyph := _GLYPHS.get((name, values[0].strip())):
            node.glyphs.append(glyph)
        else:
            node.properties.setdefault(name, values)


def _values(node: sgf.Node, name: str) -> list[str]:
    return [value.decode() for value in node.get_raw_list(name)]


def _unset(node: sgf.Node, *names: str) -> None:
    for name in names:
        with suppress(KeyError):
            node.get_raw_property_map().pop(name)


def _text_of(node: sgf.Node) -> str:
    coarse = sgf_grammar.make_coarse_game_tree(node, list, lambda n: n.get_raw_property_map())
    return bytes(sgf_grammar.serialise_game_tree(coarse, None)).decode().strip()


def write_sgf_tree(game: Go, tree: GameTree) -> str:
    top = sgf.parse_root(tree.header or game.format_record(tree.position, [], {}))
    branches = game.history(tree.position, [node.move for node in tree.root.line()])[1]
    counted = _tags_of(sgf.parse_root(game.format_record(tree.position, branches, {})))
    tags = counted | tree.tags
    for name, tag in _TAGS.items():
        if tag in tags:
            top.set(name, tags[tag])
    targets = {tree.root: sgf.main_line(top)[-1]}
    try:
        if top.get_size() != game.size:
            raise ValueError(f"its header needs SZ[{game.size}]")
        for node in tree.root.walk():
            targets |= _write_node(game, node, targets[node])
    except ValueError as error:
        raise InputError(f"the record's SGF is malformed: {error}") from None
    return bytes(top.owner.serialise(wrap=None)).decode()


def _write_node(game: Go, node: Node, target: sgf.Node) -> dict[Node, sgf.Node]:
    """Its notes go to `target`, and its children get nodes of their own."""
    set_comment(target, f"{node.preface}\n\n{node.comment}".strip())
    for name, values in node.properties.items():
        if not re.fullmatch("(?!A?[BW]$|AE$)[A-Z]+", name):
            raise ValueError(f"{name[:20]} is not a note")
        target.set_raw_list(name, [value.encode() for value in values])
    for (name, value), glyph in _GLYPHS.items():
        if glyph in node.glyphs:
            target.set_raw(name, value.encode())
    targets = {child: target.new_child() for child in node.children}
    for child, added in targets.items():
        action = game.board.parse_vertex(child.move)
        point = None if action == game.pass_action else divmod(action, game.size)
        added.set_move("bw"[child.player], point)
    if node.unplayable and not targets:
        target.new_child()  # Or the first of them would become the main line.
    for text in node.unplayable:
        coarse = sgf_grammar.parse_sgf_game(text.encode())
        first = _child_with(target, coarse.sequence[0])
        sgf_grammar.make_tree(coarse, first, _child_with, _no_op)
    return targets


def _child_with(parent: sgf.Node, properties: dict[str, list[bytes]]) -> sgf.Node:
    child = parent.new_child()
    child.get_raw_property_map().update(properties)
    return child


def _no_op(parent: sgf.Node, child: sgf.Node) -> None:
    """A new child has joined its parent already."""
