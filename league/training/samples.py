"""From what self-play found to what the learner stores."""

import numpy as np

from league.nets.backend import Columns
from league.training.config import ReplayConfig
from league.training.method import Method, Rollout


def count_rows(samples: Columns) -> int:
    return len(next(iter(samples.values()), ()))


def window_size(config: ReplayConfig, total: int) -> int:
    """It grows with the run, so that early play is soon left out."""
    return min(total, max(config.minimum, int(config.window * total)), config.capacity)


def encoded(method: Method, rollout: Rollout, rng: np.random.Generator) -> Rollout:
    """Workers do this, once for each sample, so that the learner only takes steps."""
    tables = {name: table for name, table in rollout.samples.items() if count_rows(table)}
    samples = {name: method.augment(table, rng) for name, table in tables.items()}
    inputs = {name: method.encode(table) for name, table in samples.items()}
    return rollout._replace(samples=samples, inputs=inputs)
