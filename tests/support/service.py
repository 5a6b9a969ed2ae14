"""Reading the service's replies."""

import json
import threading
from contextlib import contextmanager

import httpx
from prometheus_client.parser import text_string_to_metric_families

from league.api.serving import open_sources
from league.serving.http import server
from league.serving.http.server import run
from league.serving.http.service import Service
from league.serving.http.settings import ServiceSettings
from support.processes import wait_until


def ask(client, route="advice", **body):
    response = client.post(f"/v1/{route}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def as_json(advice):
    return json.loads(json.dumps(advice.to_dict()))


def metric(client, name, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


@contextmanager
def running(leagues, prepare=None, is_awaited=True, **settings):
    """The real server on a loopback port, in a thread. The client also carries the service."""
    service = Service(open_sources(leagues), ServiceSettings(**settings))
    if prepare:
        prepare(service)
    listener = server.listen("127.0.0.1", 0)
    url = server.url_of(*listener.getsockname())
    with (
        in_a_thread(service, listener) as thread,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        client.service, client.url = service, url
        if is_awaited:
            wait_until(lambda: service.is_warm or not thread.is_alive())
        yield client


@contextmanager
def in_a_thread(service, listener):
    with listener:
        thread = threading.Thread(target=run, args=(service, listener), daemon=True)
        thread.start()
        try:
            yield thread
        finally:
            service.is_draining = True
            thread.join(30)
