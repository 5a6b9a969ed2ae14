"""The one file that holds a league."""

from pathlib import Path
from typing import Any

import league_presets
import numpy as np

from league.population.config import LeagueConfig
from league.population.league import League
from league.population.mixture_weights import MixtureWeights
from league.population.specialists import Specialists, Specialty
from league.storage.archive import Format, under_prefix, with_prefix
from league_base.documents import parse_yaml
from league_base.errors import InputError
from league_envs.core.registry import GAMES, game_name, recorded_game

FORMAT = Format("league", 2)  # Version 1 had no roles, play settings or trust.


def pack_league(league: League, half: bool = False) -> bytes:
    """The file's content. `half` stores the weights as float16, at half the size."""
    facts = {
        "config": league.config.league_values(),
        "game_version": league.game.version,
        "games": league.games,
        "learner_steps": league.learner_steps,
        "thresholds": list(league.thresholds.items()),
        "specialists": league.specialists.openings,
        "trust": league.trust,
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
    config = stored_config(facts["config"])
    check_game_version(path, config.game, facts["game_version"])
    weights = {
        name: array.astype(np.float32) if array.dtype.kind == "f" else array
        for name, array in under_prefix("weights", arrays).items()
    }
    standings = under_prefix("standings", arrays)
    counts, thresholds = (facts["games"], facts["learner_steps"]), dict(facts.get("thresholds", ()))
    specialists = Specialists(tuple(Specialty(*row) for row in facts.get("specialists", ())))
    trust, parent = MixtureWeights.read(facts.get("trust")), facts.get("parent")
    parts = tuple(map(LeagueConfig.parse, facts.get("parts", ())))
    return League(
        config, weights, standings, *counts, thresholds, specialists, trust, parent, parts
    )


def stored_config(values: dict[str, Any]) -> LeagueConfig:
    """Version 1 stored no settings for play, so it gets those of the preset named as its game."""
    name = game_name(str(values.get("game")))
    if "play" not in values and name in GAMES:
        preset = Path(league_presets.__file__).with_name(f"{name}.yaml")
        if preset.is_file():
            values = values | {"play": parse_yaml(preset.read_text("utf-8"), name).get("play", {})}
    return LeagueConfig.parse(values)


def check_game_version(path: Path, spec: str, version: int) -> None:
    """A user's file is not run for this: its digest is in the spec."""
    game = recorded_game(spec)
    if game is not None and version != game.version:
        raise InputError(
            f"{path} was trained on version {version} of {game.name}, and this release has "
            f"version {game.version}; use the release that trained it"
        )
