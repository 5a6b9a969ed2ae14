"""A Scotland Yard league's score against the determinising baseline."""

import numpy as np

from league.agents.agent import Agent
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.openings import START
from league.evaluation.matches.teams import LeaguePlayer
from league.recipes.scotland_yard.baseline import DeterminisingPlayer


def score_against_baseline(agent: Agent, games: int, simulations: int, playouts: int) -> float:
    """Member 0's, from 0 to 1 over both sides."""
    game, rng = agent.game, np.random.default_rng(0)
    players = [
        LeaguePlayer(agent, simulations, None, 0, rng),
        DeterminisingPlayer(game, rng, playouts),
    ]
    played = play_games(game, players, [START] * games, games, seed=0)
    return float(np.mean([one.payoff_of_a > 0 for one in played]))
