"""Making this machine a node of a Ray cluster."""

from collections.abc import Sequence

from league_base.errors import InputError


def start_node(
    *,
    head: bool,
    address: str | None,
    ip: str | None,
    cpus: int | None,
    gpus: int | None,
    ray_options: Sequence[str],
) -> None:
    """It runs until a signal, or until the cluster gives it up."""
    if head == (address is not None):
        raise InputError("give either --head, or the head's --address HOST:PORT")
    from league.cluster.node import run_node

    sizes = [f"--num-{name}={n}" for name, n in (("cpus", cpus), ("gpus", gpus)) if n is not None]
    run_node(address, ip, [*sizes, *ray_options])
