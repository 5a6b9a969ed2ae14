"""Recording a GPU's work once and replaying it, so that Python launches no kernel by itself."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

Recording = Callable[[], Any]

_LARGE_BATCH = 512
_log = logging.getLogger(__name__)


def tune_cuda() -> None:
    """For this whole process, float32 products use tensor cores."""
    torch.set_float32_matmul_precision("high")


@contextmanager
def trying_kernels(rows: int) -> Iterator[None]:
    """cuDNN times its kernels for each new shape, where a batch is large enough to repay that."""
    before, torch.backends.cudnn.benchmark = torch.backends.cudnn.benchmark, rows >= _LARGE_BATCH
    try:
        yield
    finally:
        torch.backends.cudnn.benchmark = before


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
