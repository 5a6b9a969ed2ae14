import threading
from contextlib import ExitStack
from functools import cache
from types import SimpleNamespace

import pytest

from league.api.loading import open_league
from league.storage.league_file import pack_league
from support.service import running

CHEAP = {"default_simulations": 600}
GAMES = {
    "connect-four": "connect-four",
    "tic-tac-toe": "tic-tac-toe",
    "chess": "chess-alphazero",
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


@pytest.fixture(scope="session")
def serve():
    return running


@pytest.fixture(scope="session")
def api(league_file):
    with running([league_file(name) for name in GAMES], follow_seconds=0, **CHEAP) as client:
        yield client


@pytest.fixture
def start(league_file):
    """A service of one's own, of Connect Four unless told otherwise."""
    with ExitStack() as stack:
        yield lambda leagues=None, **options: stack.enter_context(
            running(leagues or league_file("connect-four"), **CHEAP | options)
        )


@pytest.fixture
def hold(monkeypatch):
    """Stop a league's searches at their start until `release`, and record each batch's size."""
    gate = threading.Event()

    def hold_searches(client, name=None, only=lambda queries: True):
        agent, batches = client.service.catalog.find(name).current.agent, []
        decide = agent.decide

        def held(queries):
            if only(queries):
                batches.append(len(queries))
                assert gate.wait(60)
            return decide(queries)

        monkeypatch.setattr(agent, "decide", held)
        return SimpleNamespace(batches=batches, release=gate.set)

    yield hold_searches
    gate.set()
