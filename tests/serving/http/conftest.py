import threading
from contextlib import ExitStack, contextmanager
from functools import cache
from types import SimpleNamespace

import httpx
import pytest

from league.api.loading import open_league
from league.api.serving import open_sources
from league.serving.http import server
from league.serving.http.service import Service
from league.serving.http.settings import ServiceSettings
from league.storage.league_file import pack_league
from support.processes import wait_until

GAMES = {
    "connect-four": "connect-four",
    "tic-tac-toe": "tic-tac-toe",
    "chess": "chess",
    "go": "go",
    "leduc": "leduc",
    "dice": "liars-dice",
    "yard": "scotland-yard:map=glasses",
}


@pytest.fixture(scope="session")
def league_file(tmp_path_factory):
    """An untrained league's exported file, by its short name."""
    folder = tmp_path_factory.mktemp("leagues")

    @cache
    def export(name):
        path = folder / f"{name}.safetensors"
        path.write_bytes(pack_league(open_league(f"untrained:{GAMES[name]}")))
        return path

    return export


@contextmanager
def running(leagues, prepare=None, is_awaited=True, **settings):
    """The real server on a loopback port, in a thread. The client also carries the service."""
    service = Service(open_sources(leagues), ServiceSettings(**settings))
    if prepare:
        prepare(service)
    with server.listen("127.0.0.1", 0) as listener:
        url = server.url_of(*listener.getsockname())
        thread = threading.Thread(target=server.run, args=(service, listener), daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.service, client.url = service, url
                if is_awaited:
                    wait_until(lambda: service.is_warm or not thread.is_alive())
                yield client
        finally:
            service.is_draining = True
            thread.join(30)


@pytest.fixture(scope="session")
def api(league_file):
    with running([league_file(name) for name in GAMES], follow_seconds=0) as client:
        yield client


@pytest.fixture
def start(league_file):
    """A service of one's own, of Connect Four unless told otherwise."""
    with ExitStack() as stack:
        yield lambda leagues=None, **options: stack.enter_context(
            running(leagues or league_file("connect-four"), **options)
        )


@pytest.fixture
def hold(monkeypatch):
    """Stop a league's searches at their start until `release`, and record each batch's size."""
    gate = threading.Event()

    def hold_searches(client, name=None, only=lambda queries: True):
        advisor, batches = client.service.catalog.find(name).edition.advisor, []
        answer = advisor.answer

        def held(queries):
            if only(queries):
                batches.append(len(queries))
                assert gate.wait(60)
            return answer(queries)

        monkeypatch.setattr(advisor, "answer", held)
        return SimpleNamespace(batches=batches, release=gate.set)

    yield hold_searches
    gate.set()
