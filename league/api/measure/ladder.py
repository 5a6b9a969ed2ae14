"""Elo against search budget: how much a game rewards thinking longer."""

from typing import Any

from league.api.loading import LeagueSource
from league.api.measure.player_specs import PlayerSpec
from league.api.measure.tournament import Tournament
from league_envs import Game

BUDGETS = (4, 16, 64, 256, 1024)
USUAL_GAMES = 40


def climb(game: Game, player: LeagueSource, games: int | None, seed: int) -> list[dict[str, Any]]:
    """Random play is rated 0, with a budget of 0. Each rung meets the next two."""
    rungs = [PlayerSpec(player, {"simulations": budget}, {}) for budget in BUDGETS]
    count = USUAL_GAMES if games is None else games + games % 2
    result = Tournament(
        game, [PlayerSpec("random", None, {}), *rungs], count, seed, max_gap=2
    ).run()
    return [
        {"simulations": budget, "elo": rating["elo"], "elo_interval": rating["elo_interval"]}
        for budget, rating in zip((0, *BUDGETS), result["ratings"], strict=True)
    ]
