"""Running a sweep's trials on Ray Tune, which queues them and repeats one whose node dies."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

import ray

from league.cluster.connection import connect, usable_cpus
from league.cluster.ray_internals import environment
from league_base.errors import InputError

_RETRIES = 2
_SETTINGS = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # Each trial's own run logs to MLflow.
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "RAY_AIR_NEW_OUTPUT": "0",
}


def run_trials(
    address: str | None,
    work: Callable[[Any], Any],
    trials: Sequence[Any],
    gpus: float,
    on_trial: Callable[[int], None] | None,
) -> list[Any]:
    """Each trial's result, in order; None for one that kept failing. Each takes one CPU."""
    from ray import tune

    finished: dict[int, Any] = {}

    class Collect(tune.Callback):
        def __init__(self, tell: Callable[[int], None] | None) -> None:
            self.tell = tell

        def __getstate__(self) -> dict[str, Any]:
            """Tune pickles its callbacks, and a progress line holds a lock."""
            return {"tell": None}

        def on_trial_result(self, *, result: dict[str, Any], **_: Any) -> None:
            finished[result["number"]] = result["outcome"][0]
            if self.tell:
                self.tell(len(finished))

    def run(config: dict[str, int], shared: tuple[Callable[[Any], Any], Sequence[Any]]) -> None:
        tune.report(config | {"outcome": [shared[0](shared[1][config["number"]])]})

    with (
        connect(address, min(usable_cpus(), len(trials))) as is_private,
        environment(_SETTINGS),
        tempfile.TemporaryDirectory(prefix="sweep") as scratch,
        redirect_stdout(sys.stderr),
    ):
        if is_private and gpus > ray.cluster_resources().get("GPU", 0):
            raise InputError("this machine has no GPU for the trials; leave out --gpus")
        trainable = tune.with_parameters(run, shared=(work, trials))
        tune.Tuner(
            tune.with_resources(trainable, {"cpu": 1, "gpu": gpus}),
            param_space={"number": tune.grid_search(list(range(len(trials))))},
            tune_config=tune.TuneConfig(reuse_actors=True),  # A new one must import torch again.
            run_config=tune.RunConfig(
                storage_path=scratch,
                verbose=0,
                callbacks=[Collect(on_trial)],
                failure_config=tune.FailureConfig(max_failures=_RETRIES),
            ),
        ).fit()
    return [finished.get(number) for number in range(len(trials))]
