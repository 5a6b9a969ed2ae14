"""`league node`."""

from typing import Annotated

from typer import Argument, Option


def node(
    ray_options: Annotated[
        list[str] | None, Argument(metavar="[-- OPTION...]", help="More for `ray start`.")
    ] = None,
    head: Annotated[bool, Option("--head", help="Begin a cluster.")] = False,
    address: Annotated[str | None, Option(help="Join the head at HOST:PORT.")] = None,
    ip: Annotated[
        str | None,
        Option(help="This machine's name or address. A head without it keeps to loopback."),
    ] = None,
    cpus: Annotated[int | None, Option(min=0, help="To offer; by default all.")] = None,
    gpus: Annotated[int | None, Option(min=0, help="To offer; by default all.")] = None,
) -> None:
    """Run a node of a Ray cluster, with its reports to the network turned off."""
    from league.api.train.nodes import start_node

    start_node(
        head=head, address=address, ip=ip, cpus=cpus, gpus=gpus, ray_options=ray_options or []
    )
