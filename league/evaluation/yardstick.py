"""Fixed measures of member 0's strength and the team's lead, cheap enough to take in training."""

from functools import cache, partial
from itertools import islice

import numpy as np

from league.agents.agent import Agent
from league.agents.perfect.agent import SearchAgent
from league.evaluation.puzzles.generated import generate_puzzles
from league.evaluation.puzzles.marking import Chooser, attempt
from league.evaluation.puzzles.puzzle import Puzzle
from league_envs.core.game import Game
from league_envs.core.table import open_table, sample_rows

_SEED = 20_231_206
_PUZZLES, _PUZZLE_SIMULATIONS = 400, 64
_GAMES, _GAME_SIMULATIONS, _MAX_PLIES = 40, 4, 300
_LEAD_GAMES, _LEAD_SIMULATIONS, _LEAD_OPENING_PLIES = 16, 16, 4


def measure_strength(agent: Agent) -> dict[str, float]:
    """Exactly solved puzzles where the game has a solver, and else games.

    `team_lead` is the team's share of puzzles less member 0's, or its score against member 0 less
    a half. One reading is mostly noise; the curve's level is what counts.
    """
    game, has_team = agent.game, isinstance(agent, SearchAgent) and agent.league.members > 1
    if game.solvable_plies is None:
        choose = partial(agent.choose, simulations=_GAME_SIMULATIONS, member=0)
        strength = {"score_against_random": score_against(game, choose, None, _GAMES)}
        if has_team:
            team = partial(agent.choose, simulations=_LEAD_SIMULATIONS)
            strength["team_lead"] = (
                score_against(game, team, partial(team, member=0), _LEAD_GAMES) - 0.5
            )
        return strength
    team = partial(agent.choose, simulations=_PUZZLE_SIMULATIONS)
    solved = float(attempt(_puzzles(game), partial(team, member=0)).credits.mean())
    strength = {"puzzles_solved": solved}
    if has_team:
        strength["team_lead"] = float(attempt(_puzzles(game), team).credits.mean()) - solved
    return strength


def score_against(game: Game, choose: Chooser, rival: Chooser | None, games: int) -> float:
    """From 0 to 1, over both seats. With no rival, against random. An unfinished game is a draw."""
    rng = np.random.default_rng(_SEED)
    table, seats = open_table(game, games, rng), np.arange(games) % 2
    for ply in range(_MAX_PLIES):
        players = table.player()
        rows = np.flatnonzero(players >= 0)
        if not len(rows):
            break
        legal = game.legal(table.states[rows])
        actions = legal[np.arange(len(rows)), sample_rows(legal >= 0, rng)]
        is_ours = players[rows] == seats[rows]
        if rival is None or ply >= _LEAD_OPENING_PLIES:
            for chooser, is_own in (choose, is_ours), (rival, ~is_ours):
                if chooser and is_own.any():
                    actions[is_own] = chooser(table.states[rows[is_own]])[0].actions
        table.play(actions, rows)
    return float((1 + (table.payoff() * (1 - 2 * seats)).mean() / game.max_payoff) / 2)


@cache
def _puzzles(game: Game) -> list[Puzzle]:
    return list(islice(generate_puzzles(game, _SEED), _PUZZLES))
