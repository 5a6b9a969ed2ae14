"""Self-play simulations per core for the same Hex in plain Python, in Numba and from OpenSpiel."""

from statistics import median

import numpy as np

from benchmarks.support import common
from benchmarks.training.selfplay_speed import rate
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.training.learner import Learner

GAMES = {
    "plain Python": f"{common.ROOT}/examples/hex.py",
    "Numba": f"{common.ROOT}/examples/fast_hex.py",
    "OpenSpiel": "openspiel:hex(board_size=5)",
}
SETTINGS = {"search.simulations": 64, "self_play.games": 256, "self_play.plies": 1}


def rates(spec: str) -> list[float]:
    config = resolve_config({"game": spec}, SETTINGS)
    method = recipe_for(config)
    parameters = Learner(config, method, None).parameters()
    self_play = method.self_play(np.random.default_rng(0))
    return [rate(lambda: self_play.play(parameters).simulations, 2) for _ in range(3)]


if __name__ == "__main__":
    for name, spec in GAMES.items():
        found = rates(spec)
        print(f"{name}: {median(found):,.0f} a second ({min(found):,.0f} to {max(found):,.0f})")
