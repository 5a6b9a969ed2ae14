"""Self-play for a diverse team of game-playing agents.

The names in `__all__` are the public API; every submodule is private. They load on first use, so
that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Advice": "league.agents.advice",
    "Analysis": "league.evaluation.analysis.review",
    "analyse": "league.api.play.analysis",
    "Client": "league.client",
    "ServiceError": "league.client",
    "LoadedLeague": "league.api.play.loaded_league",
    "Progress": "league.training.monitor",
    "PuzzleScores": "league.evaluation.puzzles.scoring",
    "RunStatus": "league.training.loop",
    "export": "league.api.train.training",
    "load": "league.api.play.loaded_league",
    "serve": "league.api.serving",
    "status": "league.api.train.training",
    "train": "league.api.train.training",
    "InputError": "league_base.errors",
    "Prediction": "league.api.solve.inverse_equilibrium",
    "Solution": "league.solvers.solution",
    "assess": "league.api.solve.equilibria",
    "exploit": "league.api.measure.exploitability",
    "infer": "league.api.solve.inverse_equilibrium",
    "model_opponent": "league.api.solve.equilibria",
    "probe_opponent": "league.api.solve.equilibria",
    "solve": "league.api.solve.equilibria",
    "solve_spot": "league.api.solve.spots",
    "openings": "league.api.measure.openings",
    "check": "league.api.measure.conformance",
    "depth": "league.api.measure.depth",
    "match": "league.api.measure.matches",
    "rate": "league.api.measure.rating",
    "sweep": "league.api.train.sweeps",
    "Outputs": "league.api.play.inspection",
    "join": "league.api.train.joining",
    "tune": "league.api.measure.tuning",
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
