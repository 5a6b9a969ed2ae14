"""Recording a GPU's work once and replaying it, so that Python launches no kernel by itself.

A process's graphs are not independent, whatever their pools: those captured on one stream share
cuBLAS's workspace, which destroying any of them frees (pytorch#193402). So all share one pool,
which the first keeps for good, and freed memory stays ours. In return, one replay may overwrite
another's outputs: hold `gpu_turn` from a replay until the copies of its outputs are queued.
"""

import logging
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Self

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from league_base.errors import InputError

Recording = Callable[[], Any]

gpu_turn = threading.RLock()  # CUDA also allows a process only one capture at a time.

_LARGE_BATCH = 512
_ENDS_FAILED_CAPTURES = "2.13"  # An older torch stays in capture mode (pytorch#180395).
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


class Rehearsal(TorchDispatchMode):
    """Watches work that runs as usual for what no graph can hold, since a capture that fails
    cannot be wholly undone. `obstacle` names the first such operation."""

    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self._device, self._uncompiled = device, ExitStack()
        self.obstacle: str | None = None

    def __enter__(self) -> Self:
        # Code under torch.compile that first runs while it is watched would never be compiled.
        self._uncompiled.enter_context(torch.compiler.set_stance("force_eager"))
        return super().__enter__()

    def __exit__(self, *error: Any) -> None:
        with self._uncompiled:
            super().__exit__(*error)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self.obstacle is None and (reason := self._reason(func, args, kwargs or {}, result)):
            self.obstacle = f"{func.overloadpacket.__name__} {reason}"
        return result

    def _reason(self, func: Any, args: Any, kwargs: dict[str, Any], result: Any) -> str | None:
        name = func.overloadpacket.__name__
        leaves = tree_leaves((args, kwargs, result))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        elsewhere = [tensor for tensor in tensors if tensor.device.type != self._device.type]
        there = len(tensors) > len(elsewhere)
        if name == "lift_fresh" and (there or result.ndim):
            return "makes a tensor of Python's values"
        if not there:
            return None
        if elsewhere and (name in ("_to_copy", "copy_") or any(t.numel() > 1 for t in elsewhere)):
            return "mixes the GPU's tensors with the CPU's"
        if torch.Tag.data_dependent_output in func.tags:
            return "reads a value back"
        if name in ("index", "index_put", "index_put_"):
            is_masked = any(i is not None and i.dtype == torch.bool for i in args[1])
            is_fill = name != "index" and args[2].numel() == 1
            return "takes a mask" if is_masked and not is_fill else None
        if torch.Tag.dynamic_output_shape in func.tags and kwargs.get("output_size") is None:
            return "has a shape that depends on values"
        return None


class _Graphs:
    """All of this process's."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._kept: list[tuple[Any, Callable[[], object]]] = []  # each with what still uses it
        self._told: set[str] = set()
        self._failure: str | None = None

    def record(self, work: Recording, obstacle: str | None) -> Recording:
        if reason := obstacle or self._failure:
            return self._unrecorded(work, reason)
        # Left to the garbage collector, a graph could be destroyed in the midst of a capture.
        self._kept[1:] = [(graph, user) for graph, user in self._kept[1:] if user()]
        self._pool = self._pool or torch.cuda.graph_pool_handle()
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream()

        def replay() -> Any:
            with gpu_turn:
                graph.replay()
            return result

        self._kept.append((graph, weakref.ref(replay)))
        try:
            with torch.cuda.graph(graph, self._pool, capture_error_mode="thread_local"):
                result = work()
        except RuntimeError as error:
            torch.cuda.set_stream(stream)
            cause = error.__context__ or error
            self._failure = str(cause).partition("\n")[0]  # Each further one would leak too.
            if isinstance(cause, torch.OutOfMemoryError):
                raise cause from None
            return self._unrecorded(work, self._failure)
        return replay

    def _unrecorded(self, work: Recording, reason: str) -> Recording:
        if self._failure and torch.__version__ < _ENDS_FAILED_CAPTURES:
            raise InputError(
                f"the network could not be a CUDA graph ({self._failure}), and torch "
                f"{torch.__version__} cannot go on from that; install torch "
                f"{_ENDS_FAILED_CAPTURES} or later, or use the CPU"
            )
        if reason not in self._told:
            self._told.add(reason)
            _log.warning("The network cannot be a CUDA graph, so it runs more slowly (%s).", reason)
        return work


_graphs = _Graphs()


def record(work: Recording, rehearsal: Rehearsal) -> Recording:
    """Recording does none of the work. Each replay returns the same tensors, with new values.

    `work` must have run under `rehearsal`, and then once more. If it cannot be recorded, it is
    returned as it is.
    """
    with gpu_turn:
        return _graphs.record(work, rehearsal.obstacle)
