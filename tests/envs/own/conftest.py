import pytest

from league_envs.own import library


@pytest.fixture
def forget(monkeypatch):
    """Call it to be as a new process, which has been told of no file."""
    monkeypatch.delenv(library.TRUST_VARIABLE, raising=False)
    return lambda: monkeypatch.setattr(library, "_files", {})
