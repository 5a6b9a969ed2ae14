"""Which stones are dead, and whose each point is, as players judge a game that they stop early.

The rules count every stone as alive. Here the game is played out many times by quick, plausible
moves, and a string is dead if its points mostly end as the opponent's.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, binary_propagation, label

from league_base.arrays import Array, Bools, Doubles, State, States
from league_envs.core.table import sample_rows
from league_envs.games.go import layout as at
from league_envs.games.go.board import NOBODY, Board
from league_envs.games.go.features import make_geometry

if TYPE_CHECKING:
    from league_envs.games.go.game import Go

_PLAYOUTS = 96
_DEAD = 0.3  # The opponent's mean ownership of a dead string: it takes it two times in three.
_SURE = 0.5


class Judgement(NamedTuple):
    """Arrays are [points]. Black is +1, and White -1."""

    dead: Bools
    seki: Bools
    ownership: Doubles  # The mean over the playouts.
    owners: Array  # By area once the dead stones are off; 0 for nobody.
    doubtful: Bools  # Where the playouts do not bear `owners` out.
    lead: float  # Black's by `owners`, komi included.

    @property
    def is_settled(self) -> bool:
        return not self.doubtful.any()


def judge(game: "Go", state: State) -> Judgement:
    """The same position always gets the same judgement."""
    board, shape = game.board, (game.size, game.size)
    colours = board.colours(state)
    stones = np.select([colours == at.BLACK, colours == at.WHITE], [1, -1])
    endings = _play_out(board, tuple(colours.tolist()))
    ownership, is_shared = endings.mean(axis=0), (endings == 0).mean(axis=0) > _SURE
    dead, seki = np.zeros((2, board.points), bool)
    for sign in (1, -1) if 1 in stones and -1 in stones else ():
        strings, count = label((stones == sign).reshape(shape))
        for string in (strings == number + 1 for number in range(count)):
            if sign * ownership[string.ravel()].mean() < -_DEAD:
                dead |= string.ravel()
            elif is_shared[binary_dilation(string).ravel()].any():
                seki |= string.ravel()
    owners = _areas((stones * ~dead).reshape(1, *shape))[0]
    doubtful = np.where(owners == 0, ~is_shared, owners * ownership < _SURE)
    lead = float(owners.sum() - state[at.KOMI] / 2)
    return Judgement(dead, seki, ownership, owners, doubtful, lead)


def _areas(stones: Array) -> Array:
    """[B, points] from [B, size, size]: a side's stones, and the points that reach only them."""
    across = np.zeros((3, 3, 3), bool)
    across[1, 1, :] = across[1, :, 1] = True
    black, white = (binary_propagation(stones == s, across, stones != -s) for s in (1, -1))
    return (black.astype(np.int8) - white).reshape(len(stones), -1)


@lru_cache(4)  # A controller asks about one position several times.
def _play_out(board: Board, colours: tuple[int, ...]) -> Array:
    """[playouts, points] the owners at the end. Each side moves first in half of them."""
    rng, ring = np.random.default_rng(0), make_geometry(board.size).ring
    starts = [board.arrange(np.array(colours), mover, 0) for mover in (at.BLACK, at.WHITE)]
    states = np.tile(starts, (_PLAYOUTS // 2, 1))
    for _ in range(board.layout.max_plies):
        if not len(rows := np.flatnonzero(states[:, at.PASSES] < 2)):
            break
        weights = _move_weights(board, states[rows], ring)
        actions = np.where(weights.any(axis=1), sample_rows(weights, rng), board.points)
        states[rows] = board.step(states[rows], actions.astype(np.int32))
    ends = np.stack([board.colours(state) for state in states])
    return _areas(np.where(ends == NOBODY, 0, 1 - 2 * ends).reshape(-1, board.size, board.size))


def _move_weights(board: Board, states: States, ring: Array) -> Array:
    """[B, points] Captures, rescues, vital points and answers come first. No eye is filled."""
    survey, points = at.analysis_of(states, board.layout), board.points
    kinds, tactics = survey[:, at.KIND, : points + 1], survey[:, at.TACTIC, : points + 1]
    is_mine, is_theirs, is_empty = (kinds == kind for kind in (at.MINE, at.THEIRS, at.EMPTY))
    outcome, captures = tactics[:, :points] & at.OUTCOME, tactics[:, :points] & at.CAPTURES > 0

    def around(marks: Array, neighbours: slice = slice(4)) -> Array:
        """How many of each point's neighbours are marked. The edge is never marked."""
        padded = np.zeros((len(marks), points + 1), np.int8)
        padded[:, :points] = marks[:, :points]
        return padded[:, ring[:, neighbours].T].sum(axis=1, dtype=np.int8)

    mine, theirs, empty = around(is_mine), around(is_theirs), around(is_empty)
    is_at_edge, is_empty = (ring[:, :4] == points).any(axis=1), is_empty[:, :points]
    is_eye = (theirs + empty == 0) & (around(is_theirs, slice(4, 8)) + is_at_edge < 2)
    is_in_atari = tactics // at.SIZES <= at.IN_ATARI
    rescues = (around(is_mine & is_in_atari) > 0) & (outcome >= at.GETS_TWO)
    # A stone beside these points would make an eye of them, or spoil one.
    half_eyes = around(is_empty & (empty == 1) & ((mine == 0) | (theirs == 0)))
    is_near = np.zeros((len(states), points + 1), bool)
    answering = np.flatnonzero(states[:, at.LAST] < points)
    is_near[answering[:, None], ring[states[answering, at.LAST]]] = True

    weights = np.array([1, 3, 100, 200, 200], np.float32)[half_eyes] * np.where(
        is_near[:, :points], 8, 1
    )
    weights *= np.where(captures | rescues, 40, np.where(outcome <= at.SELF_ATARI, 0.05, 1))
    # A small string may be given up, to kill. A large one that must put itself in atari is in seki.
    is_large = around(is_mine & (tactics % at.SIZES == at.SIZES - 1)) > 0
    is_waste = (outcome == at.SELF_ATARI) & ~captures & is_large
    return weights * (is_empty & (outcome > at.REPEATS) & ~is_eye & ~is_waste)
