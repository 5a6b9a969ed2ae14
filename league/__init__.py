"""Self-play for a diverse team of game-playing agents.

The names in `__all__` are the public API; every submodule is private. They load on first use, so
that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Advice": "league.team.advice",
    "Analysis": "league.evaluation.analysis.review",
    "analyse": "league.api.analysing",
    "Client": "league.client",
    "ServiceError": "league.client",
    "LoadedLeague": "league.api.team",
    "Progress": "league.training.monitor",
    "PuzzleScores": "league.evaluation.puzzles.scoring",
    "RunStatus": "league.training.loop",
    "export": "league.api.training",
    "load": "league.api.team",
    "serve": "league.api.serving",
    "status": "league.api.training",
    "train": "league.api.training",
    "InputError": "league_envs._util.errors",
    "Prediction": "league.api.inference",
    "Solution": "league.solvers.solution",
    "assess": "league.api.solving",
    "exploit": "league.api.exploiting",
    "infer": "league.api.inference",
    "model_opponent": "league.api.solving",
    "probe_opponent": "league.api.solving",
    "solve": "league.api.solving",
    "solve_spot": "league.api.spots",
    "openings": "league.api.opening_table",
    "check": "league.api.checking",
    "depth": "league.api.depths",
    "match": "league.api.matches",
    "rate": "league.api.rating",
    "sweep": "league.api.sweeping",
    "Outputs": "league.api.inspecting",
    "join": "league.api.joining",
    "tune": "league.api.tuning",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'league' has no attribute {name!r}")
    found = getattr(import_module(_HOMES[name]), name)
    if name.islower():
        found = globals()[name] = import_module("league.api.arguments").with_clear_errors(found)
        found.__module__ = __name__  # Pickle finds a function by its module and name.
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
