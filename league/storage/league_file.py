"""The one file that holds a league."""

from pathlib import Path
from typing import Any

import numpy as np

from league.population.config import LeagueConfig
from league.population.league import League
from league.population.mixture_weights import MixtureWeights
from league.population.specialists import Specialists, Specialty
from league.storage.archive import Format, under_prefix, with_prefix
from league_base.arrays import Array
from league_base.errors import InputError
from league_envs.core.registry import recorded_game

FORMAT = Format("league")


def pack_league(league: League, half: bool = False) -> bytes:
    """The file's content. `half` stores the weights as float16, at half the size."""
    facts = {
        "config": league.config.league_values(),
        "game_version": league.game.version,
        "games": league.games,
        "learner_steps": league.learner_steps,
        **tuning_of(league),
        "parent": league.parent,
        "parts": [part.league_values() for part in league.parts],
    }
    dtype = np.float16 if half else np.float32
    weights = {
        name: array.astype(dtype, copy=False) if array.dtype.kind == "f" else array
        for name, array in league.weights.items()
    }
    arrays = with_prefix("weights", weights) | with_prefix("standings", league.standings)
    return FORMAT.pack(facts, arrays)


def read_league(path: Path) -> League:
    facts, arrays = FORMAT.read(path)
    check_game_version(path, facts["config"]["game"], facts["game_version"])
    return league_from(facts, arrays)


def tuning_of(league: League) -> dict[str, Any]:
    """The facts that were fitted to its weights, and hold only until those change."""
    return {
        "specialists": league.specialists.openings,
        "trust": league.mixture_weights,
    }


def league_from(facts: dict[str, Any], arrays: dict[str, Array]) -> League:
    weights = {
        name: array.astype(np.float32, copy=False) if array.dtype.kind == "f" else array
        for name, array in under_prefix("weights", arrays).items()
    }
    return League(
        LeagueConfig.parse(facts["config"]),
        weights,
        under_prefix("standings", arrays),
        facts["games"],
        facts["learner_steps"],
        Specialists(tuple(Specialty(*row) for row in facts["specialists"])),
        MixtureWeights.read(facts["trust"]),
        facts["parent"],
        tuple(map(LeagueConfig.parse, facts["parts"])),
    )


def check_game_version(path: Path, spec: str, version: int) -> None:
    """A user's file is not run for this: its digest is in the spec."""
    game = recorded_game(spec)
    if game is not None and version != game.version:
        raise InputError(
            f"{path} was trained on version {version} of {game.name}, and this release has "
            f"version {game.version}; use the release that trained it"
        )
