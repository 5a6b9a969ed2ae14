"""A played game of Go from SGF, and the same text with a review put in."""

import re
from collections.abc import Sequence

import numpy as np
from sgfmill import sgf_grammar

from league.evaluation.analysis import marks
from league.evaluation.analysis.marks import ReviewedMove
from league.evaluation.analysis.records import Record, log, named_players, pick_game
from league_base.arrays import State
from league_base.errors import InputError
from league_base.outputs import STAMP
from league_envs.games.go import layout, sgf
from league_envs.games.go.game import Go

_PROPERTIES = {"blunder": ("BM", b"2"), "mistake": ("BM", b"1"), "inaccuracy": ("DO", b"")}
_JUDGEMENTS = ("BM", "DO", "IT", "TE")  # SGF allows a move only one.
_CHARSET = re.compile(rb"(?<![A-Za-z])CA\s*\[[\w -]*\]")

Turn = tuple[sgf.Node | None, int]  # A move's node and action. A pass that was implied has no node.


def read_sgf(game: Go, text: str, number: int | None) -> Record:
    root = root_of(pick_game(sgf.parse_trees(text), number))
    start, turns, skipped = main_turns(game, root)
    if skipped:
        log.warning("Stones are set up after move %d, so the game is read from there.", skipped)
    return Record(
        None if np.array_equal(start, game.replay()) else game.format_position(start),
        [game.board.vertex(action) for _, action in turns],
        named_players(sgf.text_of(root, "PB"), sgf.text_of(root, "PW")),
        sgf.text_of(root, "RE") or None,
        text,
        number or 1,
    )


def annotate_sgf(game: Go, record: Record, moves: Sequence[ReviewedMove]) -> str:
    tree = _tree_of(game, record)
    root = root_of(tree)
    turns = main_turns(game, root)[1]
    for node in sgf.main_line(root):
        _remove_review(node)
    for (played, _), move in zip(turns[-len(moves) :], moves, strict=True):
        if played is not None and move.mark:
            _add_review(game, played, move)
    root.set_raw("LR", STAMP.encode())
    return _written(tree)


def _tree_of(game: Go, record: Record) -> sgf.Tree:
    text = record.text or game.format_record(record.position, game.history(*record[:2])[1], {})
    return sized(game, pick_game(sgf.parse_trees(text), record.number))


def sized(game: Go, tree: sgf.Tree) -> sgf.Tree:
    """sgfmill takes a game that names no size for 19×19, and would write its points so."""
    if (root := root_of(tree)).has_property("SZ"):
        return tree
    root.get_raw_property_map()["SZ"] = [b"%d" % game.size]
    return tree._replace(root=sgf.parse_root(bytes(root.owner.serialise(wrap=None)).decode()))


def _written(tree: sgf.Tree) -> str:
    # The other games are no longer in their own charsets.
    before, after = (_CHARSET.sub(b"CA[UTF-8]", part) for part in tree.surroundings())
    return (
        before + bytes(root_of(tree).owner.serialise(wrap=None)).rstrip() + after
    ).decode().rstrip() + "\n"


def root_of(tree: sgf.Tree) -> sgf.Node:
    if tree.root is None:
        raise InputError(f"cannot read the game: {tree.problem}")
    return tree.root


def main_turns(game: Go, root: sgf.Node) -> tuple[State, list[Turn], int]:
    """The moves start after the last stones that were set up, and after a free handicap.

    That start, the moves from there, and how many moves came before the stones.
    """
    board, nodes = game.board, sgf.main_line(root)
    states = game.states_along(nodes)
    played = [(at, move) for at, node in enumerate(nodes) if (move := sgf.move_of(board, node))]
    begin = max((at for at, node in enumerate(nodes) if node.has_setup_stones()), default=-1)
    skipped = sum(at <= begin for at, _ in played)
    played = played[skipped:]
    run = next((n for n, (_, move) in enumerate(played) if move.colour != layout.BLACK), 0)
    if begin < 0 and run > 1:
        begin, played = played[run - 1][0], played[run:]
    if begin < 0 and played and played[0][0] == 0:  # The root itself holds the first move.
        start = board.rearrange(states[0], board.colours(game.replay()), layout.BLACK)
    else:
        start = states[max(begin, 0)]
    if played:
        start = board.resume(start, played[0][1].colour)
    prisoners = np.stack(states)[:, board.layout.rules_at + layout.PRISONERS :][:, :2].sum(axis=1)
    captures = {nodes[at + 1] for at in np.flatnonzero(np.diff(prisoners))}
    moves = [(nodes[at], move) for at, move in played]
    return start, _in_turn(moves, game.pass_action, captures), skipped


def _in_turn(
    played: Sequence[tuple[sgf.Node, sgf.Move]], passing: int, captures: set[sgf.Node]
) -> list[Turn]:
    """With the passes that a record leaves out, and without two after which it plays on.

    They stay before a capture, since they may have lifted a ko's ban.
    """
    turns: list[Turn] = []
    for node, (colour, action) in played:
        is_due = (played[0][1].colour + len(turns)) % 2 == colour
        for turn in [(None, passing)] * (not is_due) + [(node, action)]:
            if [earlier for _, earlier in turns[-2:]] == [passing] * 2:
                if action == passing:
                    break
                if node not in captures:
                    del turns[-2:]
            turns.append(turn)
    return turns


def _remove_review(node: sgf.Node) -> None:
    rest, given = marks.without_verdicts(comment := comment_of(node))
    if rest != comment:
        set_comment(node, rest.strip())
    for name, value in map(_PROPERTIES.__getitem__, given):
        if node.get_raw_property_map().get(name) == [value]:
            node.unset(name)
    for variation in filter(_is_our_line, node[1:]):
        variation.delete()


def _is_our_line(node: sgf.Node) -> bool:
    """One to which the user has added anything is the user's."""
    while len(node) == 1 and len(node.properties()) == 1:
        node = node[0]
    return not len(node) and len(node.properties()) == 2 and comment_of(node) == marks.LINE_NOTE


def _add_review(game: Go, node: sgf.Node, move: ReviewedMove) -> None:
    name, value = _PROPERTIES[str(move.mark)]
    said = marks.verdict(move, node.get_raw_property_map().get(name) == [value])
    set_comment(node, f"{comment_of(node)}\n\n{said}".strip())
    if not any(map(node.has_property, _JUDGEMENTS)):
        node.set_raw(name, value)
    line = [game.board.parse_vertex(vertex) for vertex in move.line[: marks.LINE_PLIES]]
    best = sgf.Move(move.player, line[0])
    if (branch := node.parent) is None or any(_move_or_none(game, n) == best for n in branch):
        return
    for ply, action in enumerate(line):
        branch = branch.new_child()
        point = None if action == game.pass_action else divmod(action, game.size)
        branch.set_move("bw"[(move.player + ply) % 2], point)
    set_comment(branch, marks.LINE_NOTE)


def _move_or_none(game: Go, node: sgf.Node) -> sgf.Move | None:
    try:
        return sgf.move_of(game.board, node)
    except InputError:  # A variation need not be legal.
        return None


def comment_of(node: sgf.Node) -> str:
    values = node.get_raw_property_map().get("C", [])
    return b"\n".join(map(sgf_grammar.text_value, values)).decode()


def set_comment(node: sgf.Node, text: str) -> None:
    if text:
        node.set("C", text)
    elif node.has_property("C"):
        node.unset("C")
