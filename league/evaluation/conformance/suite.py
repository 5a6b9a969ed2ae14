"""Running every check on a game."""

from typing import NamedTuple

import numpy as np

from league.evaluation.conformance import hidden, properties
from league.evaluation.conformance.one_state import one_state
from league.evaluation.conformance.playing import play_at_random
from league.evaluation.conformance.probe import Fault, Probe
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.own.faults import RulesError

DEFAULT_GAMES, MAX_GAMES = 50, 2000
_IN_PLAY = "shapes", "legality", "termination"
_FOR_ALL: dict[str, properties.Property] = {
    "purity": properties.purity,
    "zero sum": properties.zero_sum,
    "features": properties.features,
    "symmetries": properties.symmetries,
    "notation": properties.notation,
}
_FOR_HIDDEN: dict[str, properties.Property] = {
    "zero sum": hidden.zero_sum,
    "private moves": hidden.private_moves,
    "privacy": hidden.privacy,
}


class Findings(NamedTuple):
    outcomes: dict[str, str]  # By check: passed, failed or skipped.
    faults: dict[str, str]  # By check: where it is, and how to reach it.
    states: int


def check_game(game: Game, games: int = DEFAULT_GAMES, seed: int = 0) -> Findings:
    """If random games cannot be played to their end, the other checks are skipped."""
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"a check plays from 1 to {MAX_GAMES:,} games, not {games:,}")
    later = _FOR_ALL | (_FOR_HIDDEN if isinstance(game, HiddenGame) else {})
    later |= {"one-state rules": one_state} if game.state_rules() else {}
    rng, faults, sample = np.random.default_rng(seed), {}, None
    try:
        sample = play_at_random(game, games, rng)
    except (Fault, RulesError) as fault:
        faults[fault.check or "legality"] = str(fault)
    for name, check in later.items() if sample else ():
        try:
            check(Probe(game, name), sample, rng)  # type: ignore[arg-type]
        except (Fault, InputError) as fault:
            faults.setdefault(getattr(fault, "check", None) or name, str(fault))
    outcomes = dict.fromkeys([*_IN_PLAY, *later], "passed" if sample else "skipped")
    return Findings(
        outcomes | dict.fromkeys(faults, "failed"), faults, len(sample.states) if sample else 0
    )
