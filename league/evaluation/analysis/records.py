"""A played game as people paste or save it: PGN, SGF, a FEN or a list of moves."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from league_base.arrays import States
from league_base.errors import InputError
from league_base.files import read_text
from league_envs.core.game import Game
from league_envs.games.chess import pgn
from league_envs.games.chess.game import Chess
from league_envs.games.go import layout, sgf
from league_envs.games.go.game import Go

T = TypeVar("T")
_MAX_MEGABYTES = 64
_log = logging.getLogger("league_envs.records")  # The service hands this family's warnings on.


class Record(NamedTuple):
    position: str | None
    moves: str | Sequence[str]
    players: tuple[str, str] | None = None
    result: str | None = None  # As the record states it.
    # The game as it was written, so that its comments and variations can be kept:
    pgn_text: str | None = None
    sgf_nodes: "Sequence[sgf.Node | None]" = ()  # of each move; None for a pass that was implied


def read_file(game: Game, path: Path, number: int | None = None) -> Record:
    text = sgf.read_source(path) if isinstance(game, Go) else read_text(path, _MAX_MEGABYTES)
    return read_record(game, text, number)


def read_record(game: Game, text: str, number: int | None = None) -> Record:
    """`number` counts a file's games from 1. Without it the first is read, with a warning."""
    text = text.replace("\ufeff", "").strip()
    if isinstance(game, Go) and re.search(r"\(\s*(;|[A-Z]{1,2}\[)", text):
        return _read_sgf(game, _pick(sgf.parse_trees(text), number))
    if isinstance(game, Chess):
        return _read_chess(game, text, number)
    return _pick([Record(None, text)], number)


def agreed_ending(game: Game, states: States, branches: Sequence[int]) -> float | None:
    """Player 0's result, if a Go game's last two passes left dead stones on the board.

    The rules count such stones as alive, and by the rules those passes would be blunders.
    """
    if not isinstance(game, Go) or list(branches[-2:]) != [game.pass_action] * 2:
        return None
    from league_envs.games.go.status import judge  # It is slow to import.

    found = judge(game, states[-1])
    return float(np.sign(found.lead)) if found.dead.any() else None


def _pick(games: Iterable[T], number: int | None) -> T:
    found = list(islice(games, number or 2))
    if len(found) < (number or 1):
        raise InputError(f"there is no game {number or 1}: the text holds {len(found)}")
    if number is None and len(found) > 1:
        _log.warning("The text holds several games, and only the first was read.")
    return found[(number or 1) - 1]


def _read_chess(game: Chess, text: str, number: int | None) -> Record:
    lines = text.splitlines()
    games = pgn.read_games(enumerate(lines, start=1))
    if not pgn.has_tags(lines):
        start, *moves = re.split(r"\bmoves\b", text, maxsplit=1)
        start = re.sub(r"^(position\s+)?(fen\b:?)?", "", start, flags=re.IGNORECASE).strip()
        if not text or start.lower() == "startpos" or re.match(r"\S*?/[^\s/-]+/", start):
            return _pick([Record(start or None, "".join(moves))], number)
    else:
        games = (found for found in games if found.tags)
    found = _pick(games, number)
    tags = found.tags
    pgn.require_variant(tags.get("variant", ""), game.is_chess960)
    return Record(
        tags.get("fen"),
        found.moves,
        _players(tags.get("white", ""), tags.get("black", "")),
        None if found.result == "*" else found.result,
        pgn_text="\n".join(lines[found.line - 1 :]),
    )


def _read_sgf(game: Go, tree: sgf.Tree) -> Record:
    """The moves start after the last stones that were set up, and after a free handicap."""
    if tree.root is None:
        raise InputError(f"cannot read the game: {tree.problem}")
    board, nodes = game.board, sgf.main_line(tree.root)
    states = sgf.states_along(board, nodes, game.komi)
    played = [(at, move) for at, node in enumerate(nodes) if (move := sgf.move_of(board, node))]
    begin = max((at for at, node in enumerate(nodes) if node.has_setup_stones()), default=-1)
    if skipped := sum(at <= begin for at, _ in played):
        _log.warning("Stones are set up after move %d, so the game is read from there.", skipped)
    played = played[skipped:]
    run = next((n for n, (_, move) in enumerate(played) if move.colour != layout.BLACK), 0)
    if begin < 0 and run > 1:
        begin, played = played[run - 1][0], played[run:]
    if begin < 0 and played and played[0][0] == 0:  # The root itself holds the first move.
        start = board.with_komi(game.initial()[0], states[0][layout.KOMI] / 2)
    else:
        start = states[max(begin, 0)]
    if played:
        start = board.resume(start, played[0][1].colour)
    turns = _in_turn([(nodes[at], move) for at, move in played], game.pass_action)
    return Record(
        None if np.array_equal(start, game.initial()[0]) else game.format_position(start),
        [board.vertex(action) for _, action in turns],
        _players(sgf.text_of(tree.root, "PB"), sgf.text_of(tree.root, "PW")),
        sgf.text_of(tree.root, "RE") or None,
        sgf_nodes=[node for node, _ in turns],
    )


def _in_turn(
    played: "Sequence[tuple[sgf.Node, sgf.Move]]", passing: int
) -> "list[tuple[sgf.Node | None, int]]":
    """Records leave passes out, and play on after two. The rules allow neither."""
    turns: list[tuple[sgf.Node | None, int]] = []
    for node, (colour, action) in played:
        is_due = (played[0][1].colour + len(turns)) % 2 == colour
        for turn in [(None, passing)] * (not is_due) + [(node, action)]:
            if [earlier for _, earlier in turns[-2:]] == [passing] * 2:
                if action == passing:
                    break
                del turns[-2:]
            turns.append(turn)
    return turns


def _players(first: str, second: str) -> tuple[str, str] | None:
    return (first, second) if {first, second}.isdisjoint({"", "?"}) else None
