"""Leagues behind HTTP."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from league.api.loading import LeagueSource, Loaded, open_league
from league.serving.http import server
from league.serving.http.catalog import Source, stamp_of
from league.serving.http.service import Service
from league.serving.http.settings import ServiceSettings, is_loopback
from league.storage.locations import is_url
from league.storage.run_folder import RunFolder
from league_base.errors import InputError, suggest

Location = str | PathLike[str]
_NAMED = re.compile(r"([\w.-]+)=(.+)", re.DOTALL)


def serve(
    leagues: LeagueSource | Iterable[LeagueSource] | Mapping[str, LeagueSource],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    no_token: bool = False,
    allow_origins: Sequence[str] = (),
    max_simulations: int | None = None,
    default_simulations: int | None = None,
    max_seconds: float = ServiceSettings.max_seconds,
    queue: int = ServiceSettings.queue,
    wait_seconds: float = ServiceSettings.wait_seconds,
    follow_seconds: float = ServiceSettings.follow_seconds,
    ray: bool = False,
    replicas: int = 1,
    address: str | None = None,
) -> None:
    """Serve move advice and the web page until SIGTERM or Ctrl-C.

    A mapping, or `NAME=LEAGUE`, gives the names by which requests choose a league.
    """
    settings = ServiceSettings(
        token=token,
        no_token=no_token,
        allow_origins=allow_origins,
        max_simulations=max_simulations,
        default_simulations=default_simulations,
        max_seconds=max_seconds,
        queue=queue,
        wait_seconds=wait_seconds,
        follow_seconds=follow_seconds,
    )
    if not is_loopback(host):
        settings.require_choice(f"'{host}'")
    if not ray and (replicas != 1 or address is not None):
        raise InputError("--replicas and --address belong to Ray Serve; add --ray")
    if replicas < 1:
        raise InputError(f"replicas is {replicas}; give at least 1")
    sources = open_sources(leagues)
    if not ray:
        service = Service(sources, settings)
        with server.listen(host, port) as listener:
            server.run(service, listener)
        return
    from league.serving.http.ray_serve import deploy

    if address is None:
        with server.listen(host, port) as listener:
            port = listener.getsockname()[1]
    deploy(sources, settings, host, port, replicas, address)


def ray_application(args: Mapping[str, Any]) -> Any:
    """The `import_path` for a Ray Serve config. The token comes from LEAGUE_TOKEN."""
    from league.serving.http.ray_serve import application

    options = dict(args)
    known = {"leagues", *ServiceSettings.__dataclass_fields__} - {"token"}
    if unknown := next((key for key in options if key not in known), None):
        raise InputError(f"unknown argument '{unknown}'. {suggest(unknown, known)}")
    sources = open_sources(options.pop("leagues", ()))
    settings = ServiceSettings(token=os.environ.get("LEAGUE_TOKEN"), **options)
    return application(sources, settings, replicas=1)


def open_sources(
    leagues: LeagueSource | Iterable[LeagueSource] | Mapping[str, LeagueSource],
) -> list[Source]:
    if isinstance(leagues, Mapping):
        given: list[tuple[str | None, LeagueSource]] = list(leagues.items())
    else:
        specs = [leagues] if isinstance(leagues, str | PathLike | Loaded) else leagues
        given = [_split_name(spec) for spec in specs]
    if not given:
        raise InputError("give at least one league, such as builtin:connect-four")
    taken = [name.lower() for name, _ in given if name]
    if repeated := next((name for name in taken if taken.count(name) > 1), None):
        raise InputError(f"two leagues are named '{repeated}'; give each its own name")
    sources = []
    for name, spec in given:
        source = _open(spec)
        if not name:
            name, number = source.name, 1
            while name.lower() in taken:
                number += 1
                name = f"{source.name}-{number}"
            taken.append(name.lower())
        sources.append(source._replace(name=name))
    return sources


def _split_name(spec: LeagueSource) -> tuple[str | None, LeagueSource]:
    named = _NAMED.fullmatch(spec) if isinstance(spec, str) else None
    return (named[1], named[2]) if named and not Path(str(spec)).exists() else (None, spec)


def _open(spec: LeagueSource) -> Source:
    if isinstance(spec, Loaded):
        return Source((league := open_league(spec)).game.name, league)
    if isinstance(spec, str) and spec.lower().startswith(("builtin:", "untrained:")):
        return Source(spec.split(":")[1].lower(), open_league(spec), alias=spec)
    if is_url(spec) or str(spec).lower().startswith(("runs:", "models:")):
        model = re.match(r"models:/+([^/@]+)", str(spec), re.IGNORECASE)
        return Source(model[1] if model else Path(spec).stem, open_league(spec))
    path = Path(spec).expanduser().absolute()
    if path.is_dir():
        name, path = path.resolve().name, RunFolder(path).league_path
    else:
        name = path.stem
    stamp = stamp_of(path)
    return Source(name, open_league(spec), path=path, stamp=stamp)
