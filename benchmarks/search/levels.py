"""The ladder of levels: each against the one below it, and level 1 against random moves.

python -m benchmarks.search.levels [LEAGUE] [--games N]
"""

import argparse

import numpy as np

from league.agents.levels import LEVELS
from league.agents.requests import MoveRequest, Position
from league.api.loading import open_league
from league.recipes.registry import agent_for
from league_base.intervals import wilson_interval
from league_envs.core.game import PAD, TERMINAL

MOST_PLIES = 300  # Then it is a draw.
RANDOM_OPENING = 2


def moves_at(agent, level, states, rng):
    """Level 0 plays at random."""
    game = agent.game
    if not level:
        return [rng.choice(legal[legal != PAD]) for legal in game.legal(states)]
    query = agent.pose(MoveRequest(level=level))
    seeds = rng.integers(1 << 62, size=len(states)).tolist()
    queries = [
        query._replace(question=Position(state, (), 0), seed=seed)
        for state, seed in zip(states, seeds, strict=True)
    ]
    answers = agent.decide(queries)
    return [game.parse_move(s, a.advice.move) for s, a in zip(states, answers, strict=True)]


def score(agent, level, games, rng):
    """Of `level` against the one below, with each opening played from both sides."""
    game, seats = agent.game, np.arange(games) % 2
    states = game.initial(games // 2)
    for _ in range(RANDOM_OPENING):
        states = game.step(states, np.array(moves_at(agent, 0, states, rng), np.int32))
    states = states.repeat(2, axis=0)
    for _ in range(MOST_PLIES):
        players = game.player(states)
        for own, is_due in (level, players == seats), (level - 1, players == 1 - seats):
            if len(rows := np.flatnonzero(is_due & (players != TERMINAL))):
                moves = np.array(moves_at(agent, own, states[rows], rng), np.int32)
                states[rows] = game.step(states[rows], moves)
    return (1 + game.payoff(states) * (1 - 2 * seats)) / 2


def elo(share):
    return 400 * np.log10(max(share, 1e-3) / max(1 - share, 1e-3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:connect-four")
    parser.add_argument("--games", type=int, default=400, help="An even number, for each rung.")
    parser.add_argument("--levels", type=int, nargs="+", default=range(1, len(LEVELS) + 1))
    options = parser.parse_args()
    agent, rng = agent_for(open_league(options.league)), np.random.default_rng(0)
    for level in options.levels:
        results = score(agent, level, options.games, rng)
        mean, spread = float(results.mean()), float(results.var())
        # Draws make a game worth more than one toss of a coin.
        worth = len(results) * (mean * (1 - mean) / spread if spread else 1)
        low, high = map(elo, wilson_interval(mean, worth))
        rung = f"level {level} against {level - 1 or 'random'}"
        print(f"{rung:24}{mean:6.1%}{elo(mean):+6.0f} Elo ({low:+.0f} to {high:+.0f})", flush=True)


if __name__ == "__main__":
    main()
