"""From what self-play found to what the learner stores."""

import numpy as np

from league.nets.runtime.backend import Columns
from league.population.payoff_table import Results
from league.training.config import ReplayConfig
from league.training.recipe import Recipe
from league.training.rollouts import Rollout, join_columns


def count_rows(samples: Columns) -> int:
    return len(next(iter(samples.values()), ()))


def window_size(config: ReplayConfig, total: int) -> int:
    """It grows with the run, so that early play is soon left out."""
    return min(total, max(config.minimum, int(config.window * total)), config.capacity)


def encoded(recipe: Recipe, rollout: Rollout, rng: np.random.Generator) -> Rollout:
    """Workers do this, once for each sample, so that the learner only takes steps."""
    tables = {name: table for name, table in rollout.samples.items() if count_rows(table)}
    samples = {name: recipe.augment(table, rng) for name, table in tables.items()}
    inputs = {name: recipe.encode(table) for name, table in samples.items()}
    return rollout._replace(samples=samples, inputs=inputs)


def joined(rollouts: list[Rollout]) -> Rollout:
    """Of encoded ones."""

    def join(tables: list[dict[str, Columns]]) -> dict[str, Columns]:
        names = {name for each in tables for name in each}
        return {name: join_columns([each.get(name, {}) for each in tables]) for name in names}

    return Rollout(
        join([rollout.samples for rollout in rollouts]),
        Results.join([rollout.results for rollout in rollouts]),
        sum(rollout.simulations for rollout in rollouts),
        "".join(rollout.records for rollout in rollouts),
        join([rollout.inputs or {} for rollout in rollouts]),
    )
