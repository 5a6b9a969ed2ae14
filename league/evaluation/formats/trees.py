"""A game with its variations and notes, as a page shows and changes it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from league.evaluation.analysis import marks
from league.evaluation.analysis.marks import Mark, ReviewedMove
from league.evaluation.analysis.records import log
from league_base.arrays import State
from league_base.errors import InputError
from league_envs.core.game import TERMINAL, Game

MAX_NODES = 5_000
_GLYPHS = {"blunder": 4, "mistake": 2, "inaccuracy": 6}


class Verdict(NamedTuple):
    """What a review says of a marked move."""

    mark: Mark
    value: float
    best_value: float
    line: Sequence[str]
    san_line: Sequence[str] | None = None


@dataclass(eq=False)
class Node:
    """The first child goes on with this node's line. The root has no move."""

    move: str = ""
    children: list["Node"] = field(default_factory=list)
    comment: str = ""
    preface: str = ""  # A comment before the move, where a variation begins.
    glyphs: list[int] = field(default_factory=list)  # As PGN numbers them: 1 is !, and 2 is ?.
    properties: dict[str, list[str]] = field(default_factory=dict)  # SGF's others, as written.
    unplayable: list[str] = field(default_factory=list)  # SGF variations that the rules refuse.
    review: Verdict | None = None
    # These come from `replay`:
    player: int = 0
    label: str = ""
    number: str | None = None

    def add(self, move: str) -> "Node":
        self.children.append(Node(move))
        return self.children[-1]

    def note(self, comment: str) -> None:
        self.comment = f"{self.comment} {comment}".strip()

    def line(self) -> list["Node"]:
        """The first children from here on."""
        nodes = [self]
        while nodes[-1].children:
            nodes.append(nodes[-1].children[0])
        return nodes[1:]

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each after its parent and its elder siblings."""
        nodes = [self]
        for node in nodes:
            yield node
            nodes += node.children


class GameTree(NamedTuple):
    position: str | None
    root: Node
    tags: dict[str, str]  # By PGN's names.
    header: str | None = None  # The SGF before the first move, without the tags.


def replay(
    game: Game, tree: GameTree, set_aside: Callable[[Node, Node], None] | None = None
) -> None:
    """Check each move, and give it its standard name and its label.

    An illegal move in a variation goes to `set_aside` with its parent, and is otherwise refused.
    """
    if sum(1 for _ in tree.root.walk()) > MAX_NODES + 1:
        raise InputError(f"the game and its variations are past the limit of {MAX_NODES:,} moves")
    main = tree.root.line()
    states, branches = game.history(tree.position, [node.move for node in main])
    waiting, known = [(tree.root, states[0], 1)], dict(zip(main, branches, strict=True))
    for parent, reached, ply in waiting:
        state = game.reopen(reached)
        for node in list(parent.children):
            try:
                branch = known[node] if node in known else _branch(game, state, node.move)
                waiting.append((node, game.play_on(game.after(state, branch)), ply + 1))
            except InputError as error:
                turn = game.name_turn(state, ply, node.move)
                fault = f"{turn} of a variation, '{node.move}', is illegal"
                if not set_aside:
                    raise InputError(f"{fault}: {error}") from None
                log.warning("%s. It is saved with the game, but cannot be played.", fault)
                parent.children.remove(node)
                set_aside(parent, node)
                continue
            node.move, node.number = game.format_move(state, branch), game.move_number(state)
            (node.label,) = game.move_labels(state[None], [branch])
            node.player = int(game.player(state[None])[0])


def _branch(game: Game, state: State, name: str) -> int:
    if game.player(state[None])[0] == TERMINAL:
        raise InputError("the game is already over")
    return game.null_moves[name] if name in game.null_moves else game.parse_move(state, name)


def lift_review(game: Game, tree: GameTree) -> None:
    """Turn the comments, glyphs and lines of an earlier review back into that review."""
    main = tree.root.line()
    states = game.history(tree.position, [node.move for node in main])[0]
    for parent, node, state in zip([tree.root, *main], main, states, strict=False):
        if not (said := marks.read_verdict(node.comment)):
            continue
        mark, best, best_value, value = said
        try:
            branch = game.parse_move(state, best)
        except InputError:
            continue
        line = [Node(game.format_move(state, branch), label=best)]
        for side in parent.children[1:]:
            if side.move == line[0].move and _is_league_line(side):
                parent.children.remove(side)
                line = [side, *side.line()]
        node.comment, given = marks.without_verdicts(node.comment)
        node.comment = node.comment.strip()
        node.glyphs = [g for g in node.glyphs if g not in map(_GLYPHS.__getitem__, given)]
        labels = [step.label for step in line] if game.common_names(state) else None
        node.review = Verdict(mark, value, best_value, [step.move for step in line], labels)


def _is_league_line(first: Node) -> bool:
    """One to which the user has added anything is the user's."""
    *steps, last = nodes = [first, *first.line()]
    is_bare = not any(n.preface or n.glyphs or n.properties or n.unplayable for n in nodes)
    is_straight = all(len(step.children) == 1 and not step.comment for step in steps)
    return is_bare and is_straight and last.comment.split() == marks.LINE_NOTE.split()


def reviewed_moves(game: Game, tree: GameTree) -> list[ReviewedMove]:
    """One for each move of the main line, as `annotate` takes them."""
    main, moves = tree.root.line(), []
    states = game.history(tree.position, [node.move for node in main])[0]
    for ply, (node, state) in enumerate(zip(main, states, strict=False), start=1):
        mark, value, best_value, line, best_san = None, 0.0, 0.0, (node.move,), None
        if node.review:
            mark, value, best_value = node.review[:3]
            (best_san,) = game.move_labels(
                state[None], [game.parse_move(state, node.review.line[0])]
            )
        found = tuple(node.review.line) if node.review else line
        facts = best_value - value, mark, ply, node.player, value, best_value, found
        moves.append(ReviewedMove(node.move, found[0], *facts, best_san=best_san))
    return moves
