"""A Scotland Yard league against the determinising baseline, at equal thinking time.

Each of the baseline's moves gets the CPU time that the league has so far taken, on average, for a
move in the same seat. The league's time includes its searches of the opponent's moves.
"""

import argparse
import time
from collections.abc import Sequence

import numpy as np

from benchmarks.search.scotland_yard_search import add_league_arguments, league_asked_for
from benchmarks.support import common
from league.agents.requests import Turn
from league.evaluation.matches import arena
from league.evaluation.matches.openings import START
from league.evaluation.matches.players import Player
from league.evaluation.matches.teams import LeaguePlayer
from league.recipes.registry import agent_for
from league.recipes.scotland_yard.baseline import DeterminisingPlayer
from league_envs import Game


class Clocked(Player):
    """Keeps its CPU seconds and its moves by seat."""

    def __init__(self, player: Player | None) -> None:
        self.player, self.seconds, self.moves = player, np.zeros(2), np.zeros(2)

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        answers = {}
        for seat in {turn.seat for turn in turns}:
            rows, began = [r for r, t in enumerate(turns) if t.seat == seat], time.process_time()
            answers |= zip(rows, self.think(seat, [turns[row] for row in rows]), strict=True)
            self.seconds[seat] += time.process_time() - began
            self.moves[seat] += len(rows)
        return [answers[row] for row in range(len(turns))]

    def think(self, seat: int, turns: list[Turn]) -> Sequence[int]:
        return self.player.choose(turns)


class Matched(Clocked):
    """The baseline. It makes up later for any time that it is behind."""

    def __init__(self, game: Game, rival: Clocked, rng: np.random.Generator) -> None:
        super().__init__(None)
        self.game, self.rival, self.rng, self.playouts = game, rival, rng, 0

    def think(self, seat: int, turns: list[Turn]) -> Sequence[int]:
        pace = (
            self.rival.seconds[seat] / self.rival.moves[seat] if self.rival.moves[seat] else 0.005
        )
        owed = pace * self.moves[seat] - self.seconds[seat]
        seconds = pace + float(np.clip(owed / (10 * len(turns)), 0, pace))
        player = DeterminisingPlayer(self.game, self.rng, seconds=seconds)
        answers = player.choose(turns)
        self.playouts += player.playouts
        return answers


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_league_arguments(parser)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--simulations", type=int)
    parser.add_argument("--at-once", type=int, default=arena.GAMES_AT_ONCE, help="Games in a batch")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    team, rng = league_asked_for(asked), np.random.default_rng(asked.seed)
    game, arena.GAMES_AT_ONCE = team.game, asked.at_once

    def league_player() -> Player:
        return LeaguePlayer(agent_for(team), asked.simulations, None, None, rng)

    warming = [league_player(), DeterminisingPlayer(game, rng, 10)]
    list(arena.play_games(game, warming, [START], 2, asked.seed + 1))  # compiles
    ours = Clocked(league_player())
    theirs = Matched(game, ours, rng)
    played = arena.play_games(game, [ours, theirs], [START] * asked.games, asked.games, asked.seed)
    wins = np.array([won for _, won in sorted((p.number, p.payoff_of_a > 0) for p in played)])
    print(f"Both sides: {common.percent(wins.mean(), len(wins))} of {len(wins)} games")
    for seat, name in enumerate(("Mr X", "Detectives")):
        own, other = (1000 * side.seconds[seat] / side.moves[seat] for side in (ours, theirs))
        score = common.percent(wins[seat::2].mean(), len(wins[seat::2]))
        print(f"{name}: {score}; {own:.2f} ms a move, and the baseline in that seat {other:.2f}")
    print(f"The baseline made {theirs.playouts / theirs.moves.sum():,.0f} playouts a move")
