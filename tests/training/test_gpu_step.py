"""The learner's real step as a GPU takes it, on the stand-ins of support/cuda.py."""

import numpy as np
import pytest

from league.recipes.presets import presets
from league.recipes.registry import recipe_for
from league.training.optimiser import Optimiser
from support.cuda import gpu_stepper, played, preset_with, pretend_cuda, step_on_meta

STATIC = [name for name in presets() if recipe_for(preset_with(name)).has_static_step]
BODIES = "mlp", "resnet", "tower"


def with_body(body, **shape):
    return {"network": {"body": body, "features": 1, **shape}} if body else {}


@pytest.mark.parametrize("preset", STATIC)
def test_a_presets_step_stays_on_its_device_and_reads_nothing_back(preset, monkeypatch):
    assert step_on_meta(preset, preset_with(preset), monkeypatch).obstacle is None


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("roles", [[], ["main", "surprise", "optimist", "pessimist"]])
def test_a_steps_stated_memory_is_a_close_lower_bound(body, roles, monkeypatch):
    """Estimates are of 16-bit numbers, and the meta device has 32."""
    changes = with_body(body, depth=6) | {"population.roles": roles, "replay.capacity": 100}
    config = preset_with("go-9x9", **changes, **{"learner.batch_size": 8192})
    run = step_on_meta("go-9x9", config, monkeypatch)
    stated = 8192 * recipe_for(config).resource_estimate().step_bytes
    assert run.obstacle is None
    assert stated < run.peak / 2 and run.peak < (12 if body == "mlp" else 3) * stated


def replayed_and_plain(preset, body, monkeypatch):
    """The rate, the decay and the average's share all change in these first steps."""
    small = {"learner.batch_size": 8, "replay.capacity": 100} | with_body(body, width=8, depth=1)
    config, tables = preset_with(preset, **small), list(played(preset))
    captures, found = pretend_cuda(monkeypatch), []
    for is_recorded in True, False:
        stepper = gpu_stepper(preset, config)
        stepper._is_recorded = is_recorded
        for seed in range(2):
            stepper.train(tables, 3, seed)
        found.append([stepper.optimiser.arrays(), stepper.averaged_weights(), stepper.losses()])
    assert len(captures) == 1
    return found


@pytest.mark.parametrize(
    ("preset", "body"),
    [
        *((preset, None) for preset in ("chess", "go-9x9", "tic-tac-toe", "leduc", "holdem")),
        *(("connect-four", body) for body in BODIES),
    ],
)
def test_replaying_a_steps_operations_is_taking_the_step(preset, body, monkeypatch):
    np.testing.assert_equal(*replayed_and_plain(preset, body, monkeypatch))


def test_a_number_frozen_into_the_graph_would_be_seen(monkeypatch):
    update = Optimiser.update

    def by_the_hosts_rate(self, *arguments):
        next(self.network.parameters()).data.mul_(1 - self.learning_rate)
        update(self, *arguments)

    monkeypatch.setattr(Optimiser, "update", by_the_hosts_rate)
    with pytest.raises(AssertionError, match="not equal"):
        np.testing.assert_equal(*replayed_and_plain("tic-tac-toe", None, monkeypatch))
