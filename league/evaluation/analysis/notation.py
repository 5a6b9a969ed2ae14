"""Moves as players write them, in a game such as chess where programs write them otherwise."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from league_envs._util.arrays import State
from league_envs.core.game import CHANCE, Game
from league_envs.games.chess import rules
from league_envs.games.chess.game import Chess


def common_name(game: Game, state: State, branch: int) -> str | None:
    if not isinstance(game, Chess) or game.player(state[None])[0] == CHANCE:
        return None
    return _common_name(game, state.tobytes(), int(branch))


@lru_cache(maxsize=8192)  # The page asks for the same history at every step through it.
def _common_name(game: Chess, packed: bytes, branch: int) -> str:
    state = np.frombuffer(packed, np.int64).copy()
    return game.common_names(state)[game.legal(state[None])[0].tolist().index(branch)]


def move_number(game: Game, state: State) -> str | None:
    """`12.` before White's move, and `12...` before Black's."""
    if not isinstance(game, Chess) or game.player(state[None])[0] == CHANCE:
        return None
    return f"{state[rules.MOVE_NUMBER]}{'...' if state[rules.TURN] else '.'}"


def written_line(game: Game, state: State, moves: Sequence[str]) -> str:
    """All but the first of `moves`, as in `12... Nc6 13. Bb5`."""
    words: list[str | None] = []
    for ply, move in enumerate(moves):
        branch = game.parse_move(state, move)
        if ply:
            is_numbered = ply == 1 or game.player(state[None])[0] == 0
            words.append(move_number(game, state) if is_numbered else None)
            words.append(common_name(game, state, branch) or move)
        state = game.play_on(game.after(state, branch))
    return " ".join(filter(None, words))
