"""Helpers for the tests of Go: random games, drawn boards and slow twins."""

import os
import shutil

import numpy as np
import pytest

from league_envs import TERMINAL, make_game


def program(name):
    """The path of an outside engine. Debian keeps them in a folder that is often not on PATH."""
    path = shutil.which(name, path=os.environ.get("PATH", "") + os.pathsep + "/usr/games")
    if path is None:
        pytest.skip(f"{name} is not installed")
    return path


def random_game(game, seed, limit=None):
    """(states, moves) of a game that seldom passes while it has another move."""
    rng = np.random.default_rng(seed)
    states, moves = [game.initial()[0]], []
    while game.player(states[-1][None])[0] != TERMINAL and len(moves) != limit:
        *points, passing = legal(game, states[-1])
        moves.append(int(rng.choice(points)) if points and rng.random() > 0.02 else passing)
        states.append(game.after(states[-1], moves[-1]))
    return np.stack(states), moves


def long_game(game, plies):
    """The vertices of a random game that passes only when it must, and never twice."""
    rng, state, names = np.random.default_rng(0), game.replay(), []
    while len(names) < plies:
        *points, passing = legal(game, state)
        move = int(rng.choice(points)) if points else passing
        state = game.play_on(game.after(state, move))
        names.append(game.board.vertex(move))
    return names


def legal(game, state):
    return [int(move) for move in game.legal(state[None])[0] if move >= 0]


def drawn(rows, mover=0, komi=7.5):
    """(game, state) from rows of X, O and full stops, the top row first."""
    grid = [["XO".find(mark) for mark in row] for row in reversed(rows.split())]
    game = make_game(f"go:size={len(grid)}")
    return game, game.board.arrange(np.ravel(grid), mover, komi)


def string_at(grid, start):
    """The points of one colour that are joined to `start`, and the points beside them."""
    members, border = [start], set()
    for row, column in members:
        for near in (row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1):
            if min(near) >= 0 and max(near) < len(grid) and near not in members:
                members.append(near) if grid[near] == grid[start] else border.add(near)
    return members, border


def liberties_at(grid, start):
    return sum(grid[point] == -1 for point in string_at(grid, start)[1])
