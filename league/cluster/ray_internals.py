"""Every private name of Ray's that we use, each for something that Ray has no setting for.

A patch that keeps Ray on loopback or off the network is a guard: if its target is missing from the
installed Ray, nothing starts. A patch that is only a convenience is then left out.
"""

import atexit
import os
import site
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import ray

from league.cluster.watchdog import Watchdog
from league_base.errors import InputError

_CONSTANTS, _SERVICES = "ray._private.ray_constants:", "ray._private.services:"
_NODE = "ray._private.node:"
_LOOPBACK = "keep Ray on this machine"
_NO_SEARCH = "keep Ray from looking for its address by a route to a public server"
_NO_PROBES = "keep Ray from asking the clouds' metadata addresses"
_NO_ORPHANS = "end Ray's processes with their trainer"
_RAY_IS_GONE = (
    "Error: this command's private Ray was killed, as happens when memory runs out. Free some "
    "memory, or lower cluster.workers, and run it again; training goes on from its last checkpoint"
)

Wrapper = Callable[[Any], Any]  # From the original to its stand-in.


def container_cpus() -> int:
    """Within a container's quota."""
    return int(_required("ray._private.utils:get_num_cpus", "count the CPUs")())


def local_gpus() -> int:
    """The NVIDIA GPUs that a Ray started here would find, without starting it or CUDA."""
    manager = _required("ray._private.accelerators:NvidiaGPUAcceleratorManager", "count the GPUs")
    visible = manager.get_current_process_visible_accelerator_ids()
    count = manager.get_current_node_num_accelerators()
    return count if visible is None else min(count, len(visible))


def prepare_driver(stack: ExitStack, relay: Callable[..., None]) -> None:
    """Ray's notices go to `relay`, and `uv run` builds no environment for each worker."""
    _patch(stack, f"{_CONSTANTS}RAY_ENABLE_UV_RUN_RUNTIME_ENV", lambda _: False)
    _patch(stack, "ray._private.worker:print_to_stdstream", lambda _: relay)


def start_private(stack: ExitStack, folder: str, **options: Any) -> None:
    """A Ray on loopback, with the token that the environment now holds."""
    loader = _required("ray._raylet:AuthenticationTokenLoader", "give Ray a token of its own")
    loader.instance().reset_cache()
    # Ray 2.59 reads RAY_AUTH_MODE as it is imported.
    _required("ray._raylet:Config", "give Ray a token of its own").initialize("")
    _patch(stack, f"{_CONSTANTS}ENABLE_RAY_CLUSTER", lambda _: False, _LOOPBACK)
    # Even with no dashboard, this server asks three clouds' metadata addresses where it is.
    _patch(stack, f"{_NODE}Node.start_api_server", _skipped, _NO_PROBES)
    for unneeded in "start_monitor", "start_log_monitor":  # The autoscaler, and a relay of logs.
        _patch(stack, f"{_NODE}Node.{unneeded}", _skipped)
    watchdog = _watched(stack, stack, folder, _RAY_IS_GONE)
    stack.callback(loader.instance().reset_cache)
    stack.callback(ray.shutdown)
    ray.init(address="local", _temp_dir=folder, **options)
    for pid in watchdog.sessions if watchdog else ():
        threading.Thread(target=_give_up_with, args=(pid, watchdog), daemon=True).start()


def prepare_to_join(stack: ExitStack, find_own_node: Wrapper) -> None:
    _patch(stack, f"{_CONSTANTS}ENABLE_RAY_CLUSTER", lambda _: False, _NO_SEARCH)
    _patch(stack, f"{_CONSTANTS}NUM_REDIS_GET_RETRIES", lambda _: 3)
    _patch(stack, f"{_SERVICES}get_node_to_connect_for_driver", find_own_node)


def run_ray_start(stack: ExitStack, ip: str, home: Path, arguments: Sequence[str]) -> None:
    """`ray start` in this process. `home` is an empty folder."""
    _patch(stack, f"{_CONSTANTS}ENABLE_RAY_CLUSTER", lambda _: True)
    _patch(stack, f"{_SERVICES}node_ip_address_from_perspective", _always(ip), _NO_SEARCH)
    _patch(
        stack, f"{_SERVICES}start_api_server", lambda f: partial(_unprobing, f, home), _NO_PROBES
    )
    _patch(stack, f"{_NODE}Node.start_ray_client_server", _skipped, "keep Ray Client's port shut")
    # The head's port opens well before its node is up, and Ray allows 40 s between them.
    _patch(stack, f"{_NODE}get_all_node_info_until_retrieved", lambda f: partial(f, num_retries=90))
    _patch(stack, "ray.scripts.scripts:cli_logger.print", lambda f: partial(_naming_ours, f))
    atexit.register((lasting := ExitStack()).close)  # It runs after Ray's own, orderly, exit.
    _watched(stack, lasting, str(home))
    sys.argv = ["ray", "start", *arguments]
    _required("ray.scripts.scripts:main", "start a node")()


def keep_replica_on_loopback(stack: ExitStack) -> None:
    """A replica of Ray Serve opens a gRPC port on every interface."""

    def on_loopback(bind: Any) -> Any:
        return lambda server, at: bind(server, f"127.0.0.1:{at.rpartition(':')[2]}")

    _patch(stack, "ray.serve._private.replica:add_port_to_grpc_server", on_loopback, _LOOPBACK)


@contextmanager
def environment(settings: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _required(target: str, purpose: str) -> Any:
    try:
        return resolve_name(target)
    except (ImportError, AttributeError):
        raise InputError(
            f"Ray {ray.__version__} has no {target.replace(':', '.')}, which is needed to "
            f"{purpose}; install the Ray that selfplay-league asks for"
        ) from None


def _patch(stack: ExitStack, target: str, wrap: Wrapper, guards: str | None = None) -> None:
    """Until `stack` closes. `target` is MODULE:NAME or MODULE:CLASS.NAME."""
    try:
        original = _required(target, guards or "")
    except InputError:
        if guards:
            raise
        return
    module, _, path = target.partition(":")
    inside, _, name = path.rpartition(".")
    owner = resolve_name(f"{module}:{inside}")
    setattr(owner, name, wrap(original))
    stack.callback(setattr, owner, name, original)


def _always(result: Any) -> Wrapper:
    return lambda _: lambda *_, **__: result


_skipped = _always(None)


def _watched(stack: ExitStack, life: ExitStack, folder: str, words: str = "") -> Watchdog | None:
    """What Ray starts until `stack` closes is ended when `life` does."""
    if sys.platform != "linux":
        return None
    watchdog = life.enter_context(Watchdog(folder, words))
    _patch(stack, f"{_SERVICES}ConsolePopen", partial(_in_own_session, watchdog.watch), _NO_ORPHANS)
    return watchdog


def _give_up_with(pid: int, watchdog: Watchdog) -> None:
    """Ray would end us with no word, or hold every call for a minute."""
    with suppress(ChildProcessError):
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    if ray.is_initialized():
        watchdog.give_up()


def _naming_ours(say: Callable[..., None], text: object, *arguments: Any, **options: Any) -> None:
    """A node from a plain `ray start` would send its reports."""
    say(str(text).replace("ray start --address", "league node --address"), *arguments, **options)


def _in_own_session(watch: Callable[[int], None], popen: Any) -> Any:
    class OwnSession(popen):
        """A SIGTERM to our whole process group must not kill the learner before it has saved."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options, start_new_session=True)
            watch(self.pid)

    return OwnSession


def _unprobing(start: Callable[..., Any], home: Path, *arguments: Any, **options: Any) -> Any:
    """The dashboard asks three clouds' metadata addresses, unless its home has this file."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    if (own := Path.home() / ".ray").is_dir():
        (home / ".ray").symlink_to(own)  # It may hold the token.
    with environment({"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}):
        return start(*arguments, **options)
