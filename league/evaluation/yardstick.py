"""A fixed measure of member 0's strength, cheap enough to take during training."""

from functools import cache, partial
from itertools import islice

import numpy as np

from league.evaluation.puzzles.generated import generate_puzzles
from league.evaluation.puzzles.marking import Chooser, attempt
from league.evaluation.puzzles.puzzle import Puzzle
from league.team.agent import Agent
from league_envs.core.game import Game
from league_envs.core.table import open_table, sample_rows

_SEED = 20_231_206
_PUZZLES, _PUZZLE_SIMULATIONS = 400, 64
_GAMES, _GAME_SIMULATIONS, _MAX_PLIES = 40, 4, 300


def measure_strength(agent: Agent) -> dict[str, float]:
    """Exactly solved puzzles where the game has a solver, and else games against random play."""
    game, choose_with = agent.game, partial(agent.choose, member=0)
    if game.solvable_plies is None:
        choose = partial(choose_with, simulations=_GAME_SIMULATIONS)
        return {"score_against_random": score_against_random(game, choose)}
    marks = attempt(_puzzles(game), partial(choose_with, simulations=_PUZZLE_SIMULATIONS))
    return {"puzzles_solved": float(marks.credits.mean())}


def score_against_random(game: Game, choose: Chooser) -> float:
    """From 0 to 1, over both seats. An unfinished game is a draw."""
    rng = np.random.default_rng(_SEED)
    table, seats = open_table(game, _GAMES, rng), np.arange(_GAMES) % 2
    for _ in range(_MAX_PLIES):
        players = table.player()
        rows = np.flatnonzero(players >= 0)
        if not len(rows):
            break
        legal = game.legal(table.states[rows])
        actions = legal[np.arange(len(rows)), sample_rows(legal >= 0, rng)]
        if (is_ours := players[rows] == seats[rows]).any():
            actions[is_ours] = choose(table.states[rows[is_ours]])[0].actions
        table.play(actions, rows)
    return float((1 + (table.payoff() * (1 - 2 * seats)).mean() / game.max_payoff) / 2)


@cache
def _puzzles(game: Game) -> list[Puzzle]:
    return list(islice(generate_puzzles(game, _SEED), _PUZZLES))
