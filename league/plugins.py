"""What a plug-in subclasses and is given. The names load on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "league.agents.perfect.selector": (
        "Choices",
        "Searchers",
        "Selection",
        "Selector",
        "TeamSearch",
    ),
    "league.agents.perfect.rules": ("ScoringRule",),
    "league.population.diversity_features": ("DiversityFeatures", "StateFeatures"),
    "league.population.matchmaker": ("Matchmaker",),
    "league.nets.network": ("Network", "TrunkNetwork"),
    "league.nets.heads": ("Prediction",),
    "league.training.recipe": ("Recipe",),
    "league.recipes.alphazero.recipe": ("AlphaZero",),
    "league.recipes.student_of_games.recipe": ("StudentOfGames",),
    "league.training.driver": ("SelfPlayDriver",),
    "league.training.rollouts": ("Rollout",),
    "league.agents.agent": ("Agent",),
    "league.agents.perfect.tree_agent": ("TreeAgent",),
    "league.search.mcts.evaluator": ("Evaluation",),
    "league_base.settings": ("Settings",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'league.plugins' has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
