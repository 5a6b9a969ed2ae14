"""Running a sweep's trials on Ray Tune, which queues them and repeats one whose node dies."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

from league.cluster.connection import affordable_cpus, connect, is_private
from league.cluster.nodes import Nodes
from league.cluster.ray_internals import environment
from league.cluster.visibility import hide_gpus_not_given, require_given_gpu
from league.nets.runtime.gpus import gpus_for_others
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
    if (is_local := is_private(address)) and gpus and (fault := gpus_for_others().fault):
        raise _no_gpu(fault)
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
        hide_gpus_not_given()
        require_given_gpu()
        tune.report(config | {"outcome": [shared[0](shared[1][config["number"]])]})

    with (
        connect(address, min(affordable_cpus(), len(trials)), gpus > 0),
        environment(_SETTINGS),
        tempfile.TemporaryDirectory(prefix="sweep") as scratch,
        redirect_stdout(sys.stderr),
    ):
        if gpus and not is_local:
            (nodes := Nodes(are_trusted=False, wants_gpus=True)).admit_all()
            if nodes.idle_gpus and (fault := nodes.gpus().fault):
                raise _no_gpu(fault)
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


def _no_gpu(fault: str) -> InputError:
    return InputError(f"there is no GPU for the trials, since {fault}; leave out --gpus")
