"""The settings that only tree search reads are refused elsewhere, so that none is given in vain."""

from collections.abc import Collection, Mapping
from typing import Any

from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_name
from league.storage.run_folder import flatten
from league.training.config import SelfPlayConfig, TrainConfig
from league_base.errors import InputError

_CHECKED = "network.", "search.", "play.", "self_play.", "sound.outcome_share", "sound.odd_moves"
_USED = ["network.width", "network.depth", "search.method", "search.simulations"]
_USED += ["self_play.games", "self_play.records"]
_OF_TREE_SEARCH = "quick_share", "restart_share"
_USED_BY_RECIPE = {
    "student-of-games": [*_USED, "sound.outcome_share"],
    "holdem": [
        *(*_USED, "network.features", "gtcfr.simulations", "gtcfr.tilt"),
        *("sound.queries", "sound.random_moves", "sound.odd_moves"),
    ],
    "scotland-yard": [*_USED, "network.head_width", "self_play.td_lambda"],
    "alphabeta": [
        *("network.width", "search.simulations", "search.discount"),
        *(f"self_play.{key}" for key in SelfPlayConfig.model_fields if key not in _OF_TREE_SEARCH),
    ],
}
_OF_GTCFR = "GT-CFR", "the sections gtcfr and sound"
_TUNED_BY = {
    "alphabeta": (
        "alpha-beta",
        "the section alphabeta. Tree search's chess preset is chess-alphazero",
    ),
    "holdem": ("hold'em", "the section holdem"),
}


def refuse_unused(config: TrainConfig, keys: Collection[str], file: Mapping[str, Any] = {}) -> None:
    """`keys` were given one by one. A `file` may hold every key, so only its changes count."""
    if (used := _USED_BY_RECIPE.get(recipe := recipe_name(config))) is None:
        return
    if file:
        usual = (
            resolve_config({"game": config.game, "recipe": config.recipe}),
            TrainConfig(game=config.game),
        )
        own, preset, plain = (flatten(c.model_dump(mode="json")) for c in (config, *usual))
        changed = [k for k in flatten(file) if own.get(k) not in (preset.get(k), plain.get(k))]
        keys = [*keys, *changed]
    checked = (*_CHECKED, "gtcfr.", "sound.") if recipe == "holdem" else _CHECKED
    if unused := sorted({key for key in keys if key.startswith(checked) and key not in used}):
        run, remedy = _TUNED_BY.get(recipe, _OF_GTCFR)
        raise InputError(
            f"this {run} run does not use {', '.join(unused)}; leave that out. It reads "
            f"{', '.join(used)}, and is tuned by {remedy}"
        )
