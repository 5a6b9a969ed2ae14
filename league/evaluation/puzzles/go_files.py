"""Puzzles from SGF: a problem gives one, and a game gives one for each move that was played."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path

from league.evaluation.puzzles.puzzle import Entry, Puzzle, Step
from league_base.arrays import State
from league_base.errors import InputError
from league_base.files import content_suffix
from league_envs.core.game import Game
from league_envs.games.go import sgf
from league_envs.games.go.game import Go

# As problem sites and books mark the end of a line. "The right side" is no mark, and nor is
# "correct move is F4".
_RIGHT = re.compile(
    r"(?<!COPY|TOP.)(?<!UPPER.|LOWER.)(?<!BOTTOM.)RIGHT(?! SIDE| CORNER)|CORRECT"
    r"|正[解确確答](?![は是在为為])|정해|정답|[✓✔]"
    r"|(?i:^\W*(?:(?:also|this is|that's|that is|it's|yes)\W+)*"
    r"(?:(?:correct|success|solved|well done|richtig|правильно|верно)\b"
    r"(?!\?|(?: answer| move| line| play)? (?:is|was|would be) (?!this|here))"
    r"|(?:right|solution|answer|lösung)(?: too| answer| \d+)?\W*$))"
)
_WRONG = re.compile(
    r"WRONG|INCORRECT|\bNOT (?:RIGHT|CORRECT)|(?:不是?|非)正[解确確答]|失[败敗]|错误|錯誤|[✗✘]"
    r"|正解(?:では|じゃ)(?:な|ありません)|실패|오답|정[답해][이가]? ?아[니닙]"
    r"|(?i:^\W*(?:(?:also|this is|that's|that is|it's|no)\W+)*"
    r"(?:wrong|incorrect|fail|not (?:right|correct)|mistake|falsch|неверно|неправильно))"
)


def is_sgf(path: Path, head: list[tuple[int, str]]) -> bool:
    return content_suffix(path) == ".sgf" or any(
        re.match(r"\s*\(\s*(;|$|[A-Z]{2}\[)", t) for _, t in head
    )


def sgf_entries(game: Game, path: Path) -> Iterator[Entry]:
    assert isinstance(game, Go)
    is_empty = True
    for tree in sgf.read_trees(path):
        is_empty = False
        try:
            if tree.root is None:
                raise InputError(tree.problem)
            puzzles = _puzzles_of(game, tree.root, f"{path.name}:{tree.line}")
        except InputError as error:
            yield tree.line, partial(_refuse, error)
        else:
            yield from ((tree.line, partial(_keep, puzzle)) for puzzle in puzzles)
    if is_empty:
        raise InputError(f"{path} holds no SGF game or problem")


def _keep(puzzle: Puzzle) -> Puzzle:
    return puzzle


def _refuse(error: InputError) -> Puzzle:
    raise error


def _puzzles_of(game: Go, root: sgf.Node, name: str) -> list[Puzzle]:
    line, name = sgf.main_line(root), sgf.text_of(root, "GN") or name
    setup = list(takewhile(lambda node: sgf.move_of(game.board, node) is None, line))
    if len(setup) == len(line):
        raise InputError("it is a position with no answer; add the right move")
    is_problem = any(node.has_property("AW") for node in setup)
    # A game's comments may praise a move, and a problem may keep the result of its game.
    is_game = _has_result(root) and not (is_problem and len(setup[-1]) > 1)
    answers = set() if is_game else _marked_lines(root)
    if not answers and (not is_problem or _has_result(root)):
        return _moves_of_game(game, line, name)
    mark = "a mark such as RIGHT"
    if not answers:
        answers = {*setup, _unmarked_answer(setup[-1] if setup else root)}
        mark = "the only variation that is not marked wrong"
    return [Puzzle(name, _steps(game, root, answers), themes=("problem",), marked_by=mark)]


def _unmarked_answer(start: sgf.Node) -> sgf.Node:
    moves = [first for first in start if not any(map(_is_wrong, sgf.main_line(first)))]
    if len(moves) != 1:
        cause = "no variation has a known mark" if moves else "every variation is marked wrong"
        raise InputError(
            f"{cause}; mark the answer with C[RIGHT], and name the charset in CA if the file is "
            "not UTF-8"
        )
    return moves[0]


def _has_result(root: sgf.Node) -> bool:
    return sgf.text_of(root, "RE").lower() not in ("", "?", "void", "unknown")


def _remarks(node: sgf.Node) -> list[str]:
    return [sgf.text_of(node, "C"), sgf.text_of(node, "N")]


def _is_wrong(node: sgf.Node) -> bool:
    is_marked = node.has_property("BM") or node.has_property("WV")
    return is_marked or any(map(_WRONG.search, _remarks(node)))


def _is_right(node: sgf.Node) -> bool:
    """A failing line's comment may go on to name the right one."""
    is_marked = node.has_property("TE") or any(map(_RIGHT.search, _remarks(node)))
    return is_marked and not _is_wrong(node)


def _marked_lines(root: sgf.Node) -> set[sgf.Node]:
    """Every node on the way to one that is marked right."""
    on_the_way: set[sgf.Node] = set()
    pending = list(root)
    while pending:
        node = pending.pop()
        pending += node
        is_right = _is_right(node)
        while is_right and node is not None and node not in on_the_way:
            on_the_way.add(node)
            node = node.parent
    return on_the_way


def _steps(game: Go, root: sgf.Node, answers: set[sgf.Node]) -> tuple[Step, ...]:
    """The solver's turns along the first right line. At each, any right move counts."""
    line = [root]
    while right := [child for child in line[-1] if child in answers]:
        line.append(right[0])
    states = game.states_along(line)
    moves = [sgf.move_of(game.board, node) for node in line]
    solver = next((move.colour for move in moves[1:] if move), None)
    steps = []
    for node, state, move in zip(line, states, moves[1:], strict=False):
        if move and move.colour == solver:
            options = (sgf.move_of(game.board, child) for child in node if child in answers)
            points = {
                option.action: 1.0 for option in options if option and option.colour == solver
            }
            steps.append(Step(_with_mover(game, state, move.colour), points))
    if not steps:
        raise InputError("no move leads to the node that is marked right")
    return tuple(steps)


def _moves_of_game(game: Go, line: list[sgf.Node], name: str) -> list[Puzzle]:
    states = game.states_along(line)
    played = zip(states, (sgf.move_of(game.board, node) for node in line[1:]), strict=False)
    turns = [(state, move) for state, move in played if move]
    return [
        Puzzle(
            f"{name} move {number}",
            (Step(_with_mover(game, state, move.colour), {move.action: 1.0}),),
            themes=("game",),
            marked_by="the move played in a game",
        )
        for number, (state, move) in enumerate(turns, start=1)
        if move.action != game.pass_action
    ]


def _with_mover(game: Go, state: State, colour: int) -> State:
    is_ready = game.player(state[None])[0] == colour
    return state if is_ready else game.board.resume(state, colour)
