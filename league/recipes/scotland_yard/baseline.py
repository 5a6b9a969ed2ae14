"""Scotland Yard's baseline as a player."""

from collections.abc import Sequence

import numpy as np

from league.agents.agent import Agent
from league.agents.requests import Turn
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.openings import START
from league.evaluation.matches.players import Player
from league.evaluation.matches.teams import LeaguePlayer
from league.recipes.scotland_yard.determinised.search import search
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.games.scotland_yard.game import ScotlandYard

USUAL_SIMULATIONS, MAX_SIMULATIONS, MAX_SECONDS = 1000, 100_000_000, 600


class DeterminisingPlayer(Player):
    """Each move gets `simulations` playouts or `seconds` of CPU time, whichever runs out first.

    Each detective's move is a move of its own.
    """

    name = "mcts"

    def __init__(
        self,
        game: Game,
        rng: np.random.Generator,
        simulations: int | None = None,
        seconds: float | None = None,
    ) -> None:
        if not isinstance(game, ScotlandYard):
            raise InputError(f"the player mcts plays only scotland-yard, not {game.name}")
        if simulations is not None and not 1 <= simulations <= MAX_SIMULATIONS:
            raise InputError(f"mcts takes 1 to {MAX_SIMULATIONS:,} simulations, not {simulations}")
        if seconds is not None and not 0 < seconds <= MAX_SECONDS:
            raise InputError(f"mcts takes above 0 and up to {MAX_SECONDS} seconds, not {seconds}")
        self._game, self._rng, self._seconds = game, rng, seconds
        self._simulations = simulations or (None if seconds else USUAL_SIMULATIONS)
        self.playouts = 0  # so far

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        budget = self._simulations, self._seconds
        choices = [search(self._game, t.state, t.private, self._rng, *budget) for t in turns]
        self.playouts += sum(choice.playouts for choice in choices)
        return [choice.action for choice in choices]


def score_against_baseline(agent: Agent, games: int, simulations: int, playouts: int) -> float:
    """Member 0's, from 0 to 1 over both sides."""
    game, rng = agent.game, np.random.default_rng(0)
    players = [
        LeaguePlayer(agent, simulations, None, 0, rng),
        DeterminisingPlayer(game, rng, playouts),
    ]
    played = play_games(game, players, [START] * games, games, seed=0)
    return float(np.mean([one.payoff_of_a > 0 for one in played]))
