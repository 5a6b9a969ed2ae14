"""Elo against the parent after a warm start's first steps, with and without the gentle start."""

import argparse
import tempfile

import league
from league.recipes.presets import resolve_config

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--game", default="connect-four")
parser.add_argument("--steps", type=int, nargs="+", default=[50, 400])
parser.add_argument("--games", type=int, default=400)
parser.add_argument("--simulations", type=int, default=16)
arguments = parser.parse_args()

parent, preset = league.load(f"builtin:{arguments.game}"), resolve_config({"game": arguments.game})
common_settings = {"cluster.workers": 0, "population.calibration_positions": 0}
as_a_new_run = {
    "learner.earlier_steps": 0,
    "learner.warm_up_steps": preset.learner.warm_up_steps,
    "replay.minimum": preset.replay.minimum,
}
for name, settings in ("default", {}), ("as a new run", as_a_new_run):
    with tempfile.TemporaryDirectory() as run:
        for steps in arguments.steps:
            overrides = common_settings | settings | {"max_steps": steps}
            status = league.train(arguments.game, run, parent=parent, overrides=overrides)
            result = league.match(
                run, parent, games=arguments.games, simulations=arguments.simulations
            )
            elos = "{:+.0f} ({:+.0f} to {:+.0f})".format(result["elo"], *result["elo_interval"])
            print(f"{name}, {status.learner_steps} steps: {elos}", flush=True)
