"""Recording a GPU's work once and replaying it, so that Python launches no kernel by itself."""

import logging
from collections.abc import Callable
from typing import Any

import torch

Recording = Callable[[], Any]

_log = logging.getLogger(__name__)


def tune_cuda() -> None:
    """For this whole process: shapes are few and fixed, and float32 products use tensor cores."""
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")


def record(work: Recording, pool: Any = None) -> Recording:
    """Recording does none of the work. Each replay returns the same tensors, with new values.

    `work` must have run once already. If it cannot be recorded, it is returned as it is.
    """
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream()
    try:
        with torch.cuda.graph(graph, pool, capture_error_mode="thread_local"):
            result = work()
    except RuntimeError as error:
        torch.cuda.set_stream(stream)
        reason = str(error.__context__ or error).partition("\n")[0]
        _log.warning("The network cannot be a CUDA graph, so it runs more slowly (%s).", reason)
        return work

    def replay() -> Any:
        graph.replay()
        return result

    return replay
