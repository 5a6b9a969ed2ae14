"""Checking that a game keeps the contract on which training and search rely."""

from typing import Any

from league.evaluation.conformance.suite import DEFAULT_GAMES, check_game
from league_base.errors import InputError
from league_envs.core.registry import make_game
from league_envs.own.building import OwnGame

_GAMES_BEFORE_TRAINING = 8


def check(game: str, *, games: int = DEFAULT_GAMES, seed: int = 0) -> dict[str, Any]:
    """Play `games` random games and test their states. Returns what `league check` prints."""
    rules = make_game(game)
    outcomes, faults, states = check_game(rules, games, seed)
    checks = [{"name": n, "outcome": o, "fault": faults.get(n)} for n, o in outcomes.items()]
    return {"game": rules.spec, "passed": not faults, "states": states, "checks": checks}


def require_valid_rules(spec: str) -> None:
    """Kernels check no bounds, so a user's game is checked before they first see it."""
    game = make_game(spec)
    if isinstance(game, OwnGame):
        for name, fault in check_game(game, _GAMES_BEFORE_TRAINING).faults.items():
            raise InputError(f"the game fails `league check` on {name}.\n{fault}")
