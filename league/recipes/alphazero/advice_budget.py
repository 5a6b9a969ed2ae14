"""The simulations that take about 0.3 CPU seconds. A clock would give another number each time,
so the cost is estimated from sizes, by rates fitted to the shipped games on one core."""

import math

import numpy as np

from league.population.league import League
from league_envs.core.game import CHANCE, PAD, Game
from league_envs.own.plain import PlainGame

_MICROSECONDS = 300_000
_PER_NODE, _PER_MOVE, _PER_STATE_WORD = 3.7, 0.12, 0.03
_COMPILED_PER_NODE, _COMPILED_PER_MOVE = 3.3, 0.05  # Instead, if rounds stay in one kernel.
_PLAIN_PER_NODE, _PLAIN_PER_MOVE = 10.0, 0.8  # Rules in plain Python add these.
_DENSE_PER_NODE, _PER_MULTIPLICATION = 10.0, 4e-5


def advice_simulations(league: League, fewest: int) -> int:
    game, moves = league.game, _first_moves(league.game)
    cost = _PER_NODE + _PER_MOVE * moves + _PER_STATE_WORD * game.state_width
    network = league.config.network
    if (
        network.body == "sparse"
        and not league.parts
        and game.with_features(network.features).batch_rules()
    ):
        cost = _COMPILED_PER_NODE + _COMPILED_PER_MOVE * moves
    cost *= max(1, len(league.parts))
    if isinstance(game, PlainGame):
        cost += _PLAIN_PER_NODE + _PLAIN_PER_MOVE * moves
    if network.body != "sparse":
        cost += _DENSE_PER_NODE
    cells = math.prod(game.observation_shape[1:])
    uses = {2: 1, 4: cells}  # Of a matrix's weights, and of a convolution's.
    layers = (w for name, w in league.weights.items() if "embedding" not in name)
    cost += _PER_MULTIPLICATION * sum(w.size * uses.get(w.ndim, 0) for w in layers)
    return max(fewest, int(float(f"{_MICROSECONDS / cost:.2g}")))


def _first_moves(game: Game) -> int:
    states = game.initial()
    while game.player(states)[0] == CHANCE:
        states = game.step(states, game.legal(states)[:, 0].copy())
    return int(np.sum(game.legal(states) != PAD))
