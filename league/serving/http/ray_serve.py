"""Running the app on Ray Serve. Each replica is a whole service, with its own queues."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from league.cluster.connection import connect
from league.cluster.ray_internals import keep_replica_on_loopback
from league.cluster.visibility import hide_gpus_not_given
from league.serving.http.app import build_app
from league.serving.http.catalog import Source, version_of
from league.serving.http.server import url_of
from league.serving.http.service import Service
from league.serving.http.settings import ServiceSettings
from league.training.interrupts import StopRequest
from league_base.errors import InputError

_APPLICATION = "league"
_QUIET = {"log_level": "WARNING", "enable_access_log": False}
_log = logging.getLogger(__name__)


def deploy(
    sources: Sequence[Source],
    settings: ServiceSettings,
    host: str,
    port: int,
    replicas: int,
    address: str | None,
) -> None:
    """Serve until a signal. On the user's cluster, other applications are left alone."""
    serve = _library()
    with connect(address, private_cpus=replicas) as is_private, StopRequest() as stop:
        bound = application(sources, settings, replicas, is_private)
        serve.start(http_options={"host": host, "port": port}, logging_config=_QUIET)
        try:
            serve.run(bound, name=_APPLICATION)
            names = ", ".join(source.name for source in sources)
            _log.info("Serving %s at %s; replicas: %d", names, url_of(host, port), replicas)
            while not stop.is_made:
                time.sleep(0.1)
        except serve.exceptions.RayServeException as error:
            raise InputError(f"Ray Serve refused the deployment: {error}") from None
        finally:
            serve.delete(_APPLICATION)
            if is_private:
                serve.shutdown()


def application(
    sources: Sequence[Source], settings: ServiceSettings, replicas: int, is_private: bool = False
) -> Any:
    serve = _library()
    if not is_private:  # Its Serve may be running already, on an address that is not ours to set.
        settings.require_choice("a cluster's Ray Serve")
    else:
        with ExitStack() as trial:  # If the guard cannot apply, no replica starts.
            keep_replica_on_loopback(trial)
    for source in sources:  # A fault is plainer here than from inside a replica.
        version_of(source.league)

    def start_replica() -> Any:
        return _replica_app(sources, settings, is_private)

    deployment = serve.deployment(
        serve.ingress(start_replica)(),
        name="advice",
        num_replicas=replicas,
        # Above what the queues hold, so that it is they that refuse, and probes still get through.
        max_ongoing_requests=4 * len(sources) * (settings.queue + 128),
        max_queued_requests=settings.queue,
        graceful_shutdown_timeout_s=settings.work_seconds,
        logging_config=_QUIET,
    )
    return deployment.bind()


def _replica_app(sources: Sequence[Source], settings: ServiceSettings, is_private: bool) -> Any:
    hide_gpus_not_given()
    if is_private:
        keep_replica_on_loopback(ExitStack())  # For the replica's whole life.
    service = Service(sources, settings)
    for served in service.catalog.leagues:  # A restarted replica is handed the first version.
        if settings.follow_seconds:
            served.refresh()
    service.warm_up()  # Serve sends it no request until this returns.
    return build_app(service)


def _library() -> Any:
    try:
        from ray import serve
    except ImportError:
        raise InputError("--ray needs Ray Serve: pip install 'selfplay-league[serve]'") from None
    return serve
