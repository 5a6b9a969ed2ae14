"""The checkpoint from which a run begins when it takes another league's weights."""

from typing import Any

import numpy as np

from league.nets.weights import Weights, weights_of
from league.population.league import League
from league.population.payoff_table import PayoffTable
from league.storage.archive import with_prefix
from league.storage.checkpoint import UNTUNED, Checkpoint
from league.storage.league_file import tuning_of
from league.training.recipe import Recipe, seeded_network
from league_base.arrays import Array, Ints
from league_base.errors import InputError

_COUNTERS = ("games", "samples", "simulations", "stale_samples", "learner_steps")


def first_checkpoint(parent: League, recipe: Recipe, record: dict[str, Any]) -> Checkpoint:
    """The counts begin at 0, with an empty replay. `record` says which league the parent was."""
    config = recipe.config
    sources = _sources(parent, config.population.members)
    weights = _inherited_weights(parent, weights_of(seeded_network(recipe, config.seed)), sources)
    arrays = with_prefix("weights", weights) | with_prefix("optimiser/latest", weights)
    arrays |= with_prefix("standings", _inherited_standings(parent, recipe, sources))
    facts = {
        "config": config.league_values(),
        "game_version": recipe.game.version,
        "counters": dict.fromkeys(_COUNTERS, 0),
        "steps_owed": 0.0,
        "record_bytes": 0,
        "replay_totals": {},
        "replay_chunks": {},
        "snapshots": 0,
        "random_state": np.random.default_rng([config.seed, 0]).bit_generator.state,
        "parent": record,
        **UNTUNED,
    }
    if config.population.member_roles == parent.config.population.member_roles and (
        config.population.members == parent.members
    ):
        facts |= tuning_of(parent)
    return Checkpoint(facts, arrays)


def _sources(parent: League, members: int) -> Ints:
    """[M] whom each member starts as. A new one is a copy of member 0."""
    numbers = np.arange(members, dtype=np.int32)
    return np.where(numbers < parent.members, numbers, 0)


def _inherited_weights(parent: League, fresh: Weights, sources: Ints) -> Weights:
    weights = {}
    for name in sorted(fresh.keys() | parent.weights.keys()):
        old, new = (np.shape(w[name]) if name in w else None for w in (parent.weights, fresh))
        if old == new:
            weights[name] = parent.weights[name].copy()
        elif old and new and (old[0], new) == (parent.members, (len(sources), *old[1:])):
            weights[name] = parent.weights[name][sources]
        else:
            raise InputError(
                f"the parent's weights do not fit this run's network: '{name}' has shape {old}, "
                f"not {new}. A warm start needs the parent's network, and a game of the same "
                f"shape as {parent.config.game}"
            )
    return weights


def _inherited_standings(parent: League, recipe: Recipe, sources: Ints) -> dict[str, Array]:
    """Other diversity features give other occupancies, which then begin afresh."""
    config = recipe.config
    tables = PayoffTable(config.with_diversity(recipe.game), config.population).arrays()
    features = config.population.diversity_features, parent.config.population.diversity_features
    for name, old in parent.standings.items():
        taken = old[np.ix_(sources, sources)] if name.startswith("payoff") else old[sources]
        if taken.shape == tables[name].shape and features[0] == features[1]:
            tables[name] = taken
    tables["occupancy_games"][parent.members :] = 0
    tables["payoff_games"][parent.members :] = tables["payoff_games"][:, parent.members :] = 0
    return tables
