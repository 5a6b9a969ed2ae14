"""`league serve`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from league.cli.output import logger_heard


def serve(
    leagues: Annotated[
        list[str],
        Argument(
            metavar="LEAGUE...",
            help="Run folders, exported files, builtin:NAME or untrained:GAME. "
            "NAME=LEAGUE names one.",
        ),
    ],
    host: Annotated[str, Option(help="Beyond loopback it needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(help="0 picks a free one.")] = 8000,
    token: Annotated[
        str | None,
        Option(help="The bearer token. Unlike LEAGUE_TOKEN, this shows in the process list."),
    ] = None,
    token_file: Annotated[Path | None, Option(help="A file that holds the token.")] = None,
    no_token: Annotated[bool, Option("--no-token", help="Let anyone who can connect ask.")] = False,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let this site's pages call the service. It may be repeated."),
    ] = None,
    max_simulations: Annotated[
        int | None, Option(help="The largest budget. By default it depends on the league.")
    ] = None,
    default_simulations: Annotated[
        int | None, Option(help="Lower the default budget, about 0.3 s of search, to this.")
    ] = None,
    max_seconds: Annotated[float, Option(help="The largest budget in time.")] = 10.0,
    queue: Annotated[int, Option(help="Positions that may wait; more get 429.")] = 256,
    wait_seconds: Annotated[float, Option(help="After this long in the queue, 503.")] = 15.0,
    follow_seconds: Annotated[
        float, Option(help="How often to look for a newer checkpoint; 0 for never.")
    ] = 2.0,
    ray: Annotated[bool, Option("--ray", help="Deploy on Ray Serve.")] = False,
    replicas: Annotated[int, Option(help="With --ray: how many.")] = 1,
    address: Annotated[
        str | None, Option(help="With --ray: a cluster's HOST:PORT, or auto.")
    ] = None,
) -> None:
    """Serve move advice over HTTP, with a page to try it on."""
    from league.api.serving import serve as serve_leagues

    with logger_heard("league.serving.http"):
        serve_leagues(
            leagues,
            host=host,
            port=port,
            token=_find_token(token, token_file),
            no_token=no_token,
            allow_origins=allow_origin or (),
            max_simulations=max_simulations,
            default_simulations=default_simulations,
            max_seconds=max_seconds,
            queue=queue,
            wait_seconds=wait_seconds,
            follow_seconds=follow_seconds,
            ray=ray,
            replicas=replicas,
            address=address,
        )


def _find_token(token: str | None, path: Path | None) -> str | None:
    from league_base.errors import InputError
    from league_base.files import read_text

    if token is not None and path is not None:
        raise InputError("give either --token or --token-file, not both")
    if path is not None:
        return read_text(path, 1).strip()
    return os.environ.get("LEAGUE_TOKEN") if token is None else token
