"""A reviewed game as PGN or SGF. What the record already held stays in it."""

import io
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from league.evaluation.analysis.records import Record, read_record
from league_envs.core.game import Game
from league_envs.games.chess.game import Chess
from league_envs.games.go import sgf
from league_envs.games.go.game import Go

if TYPE_CHECKING:
    from league.evaluation.analysis.review import ReviewedMove

_GLYPHS = {"blunder": 4, "mistake": 2, "inaccuracy": 6}
_PROPERTIES = {"blunder": ("BM", 2), "mistake": ("BM", 1), "inaccuracy": ("DO", True)}
_OTHER_JUDGEMENTS = ("BM", "DO", "IT", "TE")  # SGF allows a move only one.
_LINE_PLIES = 8


def can_annotate(game: Game) -> bool:
    return isinstance(game, Go) or (isinstance(game, Chess) and find_spec("chess") is not None)


def annotate(
    game: Game, record: Record, branches: Sequence[int], moves: "Sequence[ReviewedMove]"
) -> str | None:
    if not can_annotate(game):
        return None
    if isinstance(game, Go):
        if not record.sgf_nodes:
            record = read_record(game, game.format_record(record.position, branches, {}))
        return _as_sgf(game, record.sgf_nodes[-len(moves) :], moves)
    return _as_pgn(game, record, branches, moves)


def _comment(move: "ReviewedMove") -> str:
    before, after = (f"{(value + 1) / 2:.0%}" for value in (move.best_value, move.value))
    best = move.best_san or move.best
    return f"{str(move.mark).capitalize()}: {best} was best. Expected score {before} -> {after}."


def _as_pgn(
    game: Game, record: Record, branches: Sequence[int], moves: "Sequence[ReviewedMove]"
) -> str:
    """python-chess reads less than we do. Where it sees other moves, the game is written anew."""
    written = _read_pgn(record.pgn_text or "")
    if not written or [m.uci() for m in written.mainline_moves()] != [m.move for m in moves]:
        tags = dict(zip(("White", "Black"), record.players or (), strict=False))
        tags |= {"Result": record.result} if record.result else {}
        written = _read_pgn(game.format_record(record.position, branches, tags))
    for node, move in zip(list(written.mainline()), moves, strict=True):
        if move.mark:
            node.nags = node.nags - set(range(1, 7)) | {_GLYPHS[move.mark]}
            if hasattr(node, "comments"):  # From python-chess 2 on.
                node.comments.append(_comment(move))
            else:
                node.comment = f"{node.comment} {_comment(move)}".strip()
            line = [type(node.move).from_uci(name) for name in move.line[:_LINE_PLIES]]
            if not node.parent.has_variation(line[0]):
                node.parent.add_line(line)
    return f"{written}\n"


def _read_pgn(text: str) -> Any:
    import chess.pgn

    class Quiet(chess.pgn.GameBuilder):
        def handle_error(self, error: Exception) -> None:
            self.game.errors.append(error)

    written = chess.pgn.read_game(io.StringIO(text), Visitor=Quiet)
    return None if written is None or written.errors else written


def _as_sgf(game: Go, nodes: "Sequence[sgf.Node | None]", moves: "Sequence[ReviewedMove]") -> str:
    for node, move in zip(nodes, moves, strict=True):
        if node is None or not move.mark:
            continue
        for name in filter(node.has_property, _OTHER_JUDGEMENTS):
            node.unset(name)
        node.set(*_PROPERTIES[move.mark])
        node.add_comment_text(_comment(move))
        branch = node.parent
        for ply, name in enumerate(move.line[:_LINE_PLIES] if branch is not None else ()):
            action, branch = game.board.parse_vertex(name), branch.new_child()
            point = None if action == game.pass_action else divmod(action, game.size)
            branch.set_move("bw"[(move.player + ply) % 2], point)
    owner = next(node for node in nodes if node is not None).owner
    if not owner.get_root().has_property("SZ"):
        owner.get_root().set_raw("SZ", str(game.size).encode())
    return str(owner.serialise(wrap=None).decode())
