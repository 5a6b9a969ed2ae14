"""Puzzles that a game's own exact solver makes, for the yardstick and the demo."""

from collections.abc import Iterator

import numpy as np

from league.evaluation.puzzles.puzzle import Puzzle, step_from_results
from league_base.arrays import Bools, States
from league_base.errors import InputError
from league_envs.core.game import PAD, Game
from league_envs.core.table import open_table, sample_rows

_GAMES_AT_ONCE = 256


def generate_puzzles(
    game: Game, seed: int, plies: range | None = None, nodes: int = 30_000
) -> Iterator[Puzzle]:
    """Endless positions in which some move is wrong although it does not lose at once."""
    if game.solvable_plies is None:
        raise InputError(f"{game.name} has no exact solver to make puzzles; give a puzzle file")
    plies, rng = plies or game.solvable_plies, np.random.default_rng(seed)
    while True:
        table = open_table(game, _GAMES_AT_ONCE, rng)
        lengths = rng.choice(plies, size=_GAMES_AT_ONCE)
        for ply in range(plies.stop):
            is_quiet = _quiet_moves(game, table.states)
            rows = np.flatnonzero((ply < lengths) & is_quiet.any(axis=1))
            table.play(game.legal(table.states)[rows, sample_rows(is_quiet[rows], rng)], rows)
        legal = game.legal(table.states)
        for row in np.flatnonzero(is_quiet.sum(axis=1) > 1):
            state, branches = table.states[row], table.branches[row]
            if (results := game.solve_moves(state, nodes)) is None:
                continue
            step = step_from_results(state, results)
            if 0 < len(set(legal[row, is_quiet[row]]) & set(step.points)) < is_quiet[row].sum():
                yield Puzzle(game.format_line(None, branches), (step,))


def _quiet_moves(game: Game, states: States) -> Bools:
    """[B, L] the moves that allow no win in reply; none where the mover can win at once."""
    is_quiet = (game.legal(states) != PAD) & ~_can_decide(game, states)[:, None]
    rows, slots = np.nonzero(is_quiet)
    is_quiet[rows, slots] = ~_can_decide(
        game, game.step(states[rows], game.legal(states)[rows, slots])
    )
    return is_quiet


def _can_decide(game: Game, states: States) -> Bools:
    legal = game.legal(states)
    rows, slots = np.nonzero(legal != PAD)
    is_decisive = game.payoff(game.step(states[rows], legal[rows, slots])) != 0
    return np.bincount(rows[is_decisive], minlength=len(states)) > 0
