"""Where the engine puts free handicap stones."""

from contextlib import suppress

import numpy as np

from league_envs import InputError
from league_envs.games.go.board import Board


def free_handicap(board: Board, stones: int) -> list[int]:
    """The fixed points first. Each further stone goes where there is most room."""
    if not 2 <= stones < board.points:
        raise InputError("invalid number of stones")
    points: list[int] = []
    for fixed in (2, 3, 4, 5, 6, 7, 8, 9)[: stones - 1]:
        with suppress(InputError):  # This board has no place for so many.
            points = board.handicap_points(fixed)
    places = np.stack(np.divmod(np.arange(board.points), board.size), axis=1)
    from_edge = np.minimum(places, board.size - 1 - places).min(axis=1)
    while len(points) < stones:
        apart = np.linalg.norm(places[:, None] - places[points], axis=2).min(axis=1, initial=99)
        points.append(int(np.minimum(apart, 1.5 * from_edge + 0.5).argmax()))
    return points
