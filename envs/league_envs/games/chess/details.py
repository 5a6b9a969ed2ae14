"""What a page says of a chess game beyond its board."""

from collections.abc import Sequence
from typing import Any

from league_base.arrays import State, States
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.games.chess import fen, rules

_ENDINGS = {
    rules.CHECKMATE: "checkmate",
    rules.STALEMATE: "stalemate",
    rules.INSUFFICIENT_MATERIAL: "insufficient material",
    rules.SEVENTY_FIVE_MOVES: "the seventy-five-move rule",
    rules.FIVEFOLD_REPETITION: "fivefold repetition",
}
_CLAIMS = {
    rules.FIFTY_MOVES: "the fifty-move rule",
    rules.THREEFOLD_REPETITION: "threefold repetition",
}


def details_of(game: Game, states: States, branches: Sequence[int]) -> dict[str, Any]:
    if (state := states[-1])[rules.STATUS] == rules.UNDEALT:
        return {"is_undealt": True}
    unclaimed = game.after(states[-2], branches[-1]) if branches else state
    king = fen.diagram(state).index("Kk"[state[rules.TURN]])
    flip, castling = fen.flip_of(state), {}
    for name, branch in game.legal_moves(state).items():
        origin, target, _ = rules.unpack(branch)
        if fen.board_of(state).ours >> target & 1:  # The king takes its own rook.
            castling[fen.SQUARES[origin ^ flip] + fen.SQUARES[target ^ flip]] = name
    return {
        "check": fen.SQUARES[king] if _is_in_check(state) else None,
        "ending": _ENDINGS.get(state[rules.STATUS]),
        "claim": _CLAIMS.get(unclaimed[rules.STATUS]),
        "castling": castling,
    }


def _is_in_check(state: State) -> bool:
    """A FEN is refused if the side that is not to move is in check."""
    pieces, side, *_ = fen.format_fen(state).split()
    try:
        fen.parse_fen(f"{pieces} {'b' if side == 'w' else 'w'} - - 0 1", False)
    except InputError:
        return True
    return False
