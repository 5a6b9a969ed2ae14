"""Scotland Yard's baseline against random play and against itself, and its playouts a second."""

import argparse
import time

import numpy as np
from scipy.stats import binomtest

from league.evaluation.books import Opening
from league.evaluation.matches.live import LiveGame
from league.evaluation.matches.players import Player, RandomPlayer
from league.recipes.scotland_yard.baseline import DeterminisingPlayer
from league_envs import Game, make_game


def fugitive_wins(game: Game, seats: tuple[Player, Player], games: int) -> int:
    """Each game has a deal of its own."""
    wins = 0
    for number in range(games):
        live = LiveGame(game, number, Opening("start", None, ()), [number])
        while not live.is_over:
            live.play(seats[live.seat].choose([live.turn()])[0])
        wins += live.payoff > 0
    return wins


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="scotland-yard")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--playouts", type=int, default=1000)
    asked = parser.parse_args()
    game, rng = make_game(asked.game), np.random.default_rng(0)
    mcts, random = DeterminisingPlayer(game, rng, asked.playouts), RandomPlayer(rng)
    fugitive_wins(game, (mcts, random), 1)  # compiles
    for seats in (mcts, random), (random, mcts), (mcts, mcts):
        mcts.playouts, began = 0, time.process_time()
        wins = fugitive_wins(game, seats, asked.games)
        rate = mcts.playouts / (time.process_time() - began)
        low, high = binomtest(wins, asked.games).proportion_ci(method="wilson")
        print(
            f"Mr X {seats[0].name}, detectives {seats[1].name}: he wins {wins} of {asked.games} "
            f"(95%: {low:.0%} to {high:.0%}); {rate:,.0f} playouts a CPU second"
        )
