"""The settings that other searches read and GT-CFR does not, so that none is given in vain."""

from collections.abc import Collection, Mapping
from typing import Any

from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_name
from league.storage.run_folder import flatten
from league.training.config import TrainConfig
from league_base.errors import InputError

_CHECKED = "network.", "search.", "play.", "self_play.", "sound.outcome_share", "sound.odd_moves"
_USED = ["network.width", "network.depth", "search.method", "search.simulations"]
_USED += ["self_play.games", "self_play.records"]
_USED_BY_RECIPE = {
    "student-of-games": [*_USED, "sound.outcome_share"],
    "holdem": [*_USED, "sound.odd_moves"],
    "scotland-yard": [*_USED, "network.head_width", "self_play.td_lambda"],
}


def refuse_unused(config: TrainConfig, keys: Collection[str], file: Mapping[str, Any] = {}) -> None:
    """`keys` were given one by one. A `file` may hold every key, so only its changes count."""
    if (used := _USED_BY_RECIPE.get(recipe_name(config))) is None:
        return
    if file:
        usual = resolve_config({"game": config.game}), TrainConfig(game=config.game)
        own, preset, plain = (flatten(c.model_dump(mode="json")) for c in (config, *usual))
        changed = [k for k in flatten(file) if own.get(k) not in (preset.get(k), plain.get(k))]
        keys = [*keys, *changed]
    if unused := sorted({key for key in keys if key.startswith(_CHECKED) and key not in used}):
        raise InputError(
            f"this GT-CFR run does not use {', '.join(unused)}; leave that out. It reads "
            f"{', '.join(used)}, and is tuned by the sections gtcfr and sound"
        )
