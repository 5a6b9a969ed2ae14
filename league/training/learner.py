"""The learner: it takes in self-play, trains at a fixed reuse ratio, and publishes its weights."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from league.nets.runtime.backend import Columns
from league.nets.weights import Weights
from league.population.diversity import intrinsic_reward
from league.population.league import League
from league.population.matchmaker import opponent_odds
from league.population.payoff_table import PayoffTable
from league.population.registries import MATCHMAKERS
from league.storage.archive import under_prefix, with_prefix
from league.storage.checkpoint import UNTUNED, Checkpoint, chunk_name
from league.training.config import TrainConfig
from league.training.journal import Journal
from league.training.recipe import Recipe
from league.training.rollouts import ActorParameters, Rollout
from league.training.samples import count_rows, encoded
from league.training.stepper import Stepper
from league_envs.core.registry import make_game

_COUNTERS = ("games", "samples", "simulations", "stale_samples")
_ROWS_AT_ONCE = 8192  # that are encoded again, when a run resumes

StepperFactory = Callable[[TrainConfig, Recipe, Checkpoint | None], Stepper]


class Learner:
    def __init__(
        self,
        config: TrainConfig,
        recipe: Recipe,
        checkpoint: Checkpoint | None,
        stepper: StepperFactory = Stepper,
    ) -> None:
        self._config, self._recipe, self._game = config, recipe, make_game(config.game)
        self._stepper = stepper(config, recipe, checkpoint)
        self._optimiser = self._stepper.optimiser
        self._payoff_table = PayoffTable(config.with_diversity(self._game), config.population)
        self._matchmaker = MATCHMAKERS.build(config.population.matchmaker)
        self._journals: dict[str, Journal] = {}
        self._snapshots: deque[Weights] = deque(maxlen=config.population.snapshots)
        self._rng = np.random.default_rng([config.seed, 0])
        self._counts = dict.fromkeys(_COUNTERS, 0)
        self._steps_owed = 0.0
        self._records, self._record_bytes = bytearray(), 0
        self._parent: dict[str, Any] | None = None
        self._tuning, self._tuned_step = UNTUNED, 0
        if checkpoint is not None:
            self._restore(checkpoint)

    def counters(self) -> dict[str, int]:
        return self._counts | {"learner_steps": self._optimiser.steps}

    def add_and_train(self, rollout: Rollout, version: int) -> None:
        """Train on what the weights of step `version` have played."""
        config, added = self._config, sum(map(count_rows, rollout.samples.values()))
        self._counts["games"] += len(rollout.results.payoffs)
        self._counts["simulations"] += rollout.simulations
        self._records += rollout.records.encode()
        if self._optimiser.steps - version > config.replay.max_staleness:
            self._counts["stale_samples"] += added
            return
        if not self._is_parent_still:
            self._payoff_table.record(rollout.results)
        if rollout.inputs is None:
            rollout = encoded(self._recipe, rollout, self._rng)
        for table, inputs in (rollout.inputs or {}).items():
            journal, samples = self._journal(table), rollout.samples[table]
            self._stepper.add(table, samples | inputs, journal.total)
            journal.add(samples)
        self._counts["samples"] += added
        if self._counts["samples"] >= config.replay.minimum:
            self._steps_owed += added * config.learner.reuse / config.learner.batch_size
        self._train()

    def parameters(self) -> ActorParameters:
        population, snapshots = self._config.population, self._snapshots
        return ActorParameters(
            self._optimiser.steps,
            self._stepper.averaged_weights(),
            opponent_odds(self._payoff_table.payoffs, self._matchmaker),
            intrinsic_reward(self._payoff_table.occupancy, population),
            snapshots[self._counts["games"] % len(snapshots)] if snapshots else None,
        )

    def measures(self) -> dict[str, float]:
        """Losses are means since the last call."""
        return {f"loss/{name}": mean for name, mean in self._stepper.losses().items()} | {
            "learner/rate": self._optimiser.learning_rate,
            "learner/replay_size": sum(map(len, self._journals.values())),
        }

    def league(self) -> League:
        weights, standings = self._stepper.averaged_weights(), self._payoff_table.arrays()
        counts = self._counts["games"], self._optimiser.steps
        return League(self._config, weights, standings, *counts, parent=self._parent)

    def checkpoint(self) -> Checkpoint:
        """It takes with it the games' records and the samples that no earlier one took."""
        arrays = with_prefix("weights", self._stepper.averaged_weights())
        arrays |= with_prefix("standings", self._payoff_table.arrays())
        arrays |= with_prefix("optimiser", self._optimiser.arrays())
        for number, snapshot in enumerate(self._snapshots):
            arrays |= with_prefix(f"snapshots/{number}", snapshot)
        records, self._records = bytes(self._records), bytearray()
        self._record_bytes += len(records)
        journals = self._journals
        chunks = {n: c for journal in journals.values() for n, c in journal.take_unsaved().items()}
        facts = {
            "config": self._config.league_values(),
            "game_version": self._game.version,
            "counters": self.counters(),
            "steps_owed": self._steps_owed,
            "record_bytes": self._record_bytes,
            "replay_totals": {table: journal.total for table, journal in journals.items()},
            "replay_chunks": {table: list(journal.spans) for table, journal in journals.items()},
            "snapshots": len(self._snapshots),
            "random_state": self._rng.bit_generator.state,
            "parent": self._parent,
            **(self._tuning if self._optimiser.steps == self._tuned_step else UNTUNED),
        }
        return Checkpoint(facts, arrays, records, chunks)

    @property
    def _is_parent_still(self) -> bool:
        """Until its first step, a warm start plays exactly as its parent does."""
        return self._parent is not None and not self._optimiser.steps

    def _journal(self, table: str) -> Journal:
        return self._journals.setdefault(table, Journal(table, self._config.replay))

    def _restore(self, checkpoint: Checkpoint) -> None:
        facts, arrays = checkpoint.facts, checkpoint.arrays
        self._record_bytes, self._parent = facts["record_bytes"], facts["parent"]
        self._tuning = {name: facts[name] for name in UNTUNED}
        self._tuned_step = self._optimiser.steps
        self._counts = {name: checkpoint.counters[name] for name in _COUNTERS}
        self._steps_owed = facts["steps_owed"]
        self._rng.bit_generator.state = facts["random_state"]
        self._payoff_table.restore(under_prefix("standings", arrays))
        for table, total in facts["replay_totals"].items():
            self._restore_table(table, total, checkpoint)
        for number in range(facts["snapshots"]):
            self._snapshots.append(under_prefix(f"snapshots/{number}", arrays))

    def _restore_table(self, table: str, total: int, checkpoint: Checkpoint) -> None:
        """From the chunks that could be read."""
        journal, spans = self._journal(table), checkpoint.facts["replay_chunks"].get(table, ())
        journal.total = total
        journal.spans = [s for s in spans if chunk_name(table, *s) in checkpoint.chunks]
        chunks: list[Columns] = [checkpoint.chunks[chunk_name(table, *s)] for s in journal.spans]
        start = total - sum(map(count_rows, chunks))
        for chunk in chunks:
            for at in range(0, count_rows(chunk), _ROWS_AT_ONCE):
                samples = {name: c[at : at + _ROWS_AT_ONCE].copy() for name, c in chunk.items()}
                self._stepper.add(table, samples | self._recipe.encode(samples), start + at)
            start += count_rows(chunk)

    def _train(self) -> None:
        """A table is drawn from once every replica has a sample of it."""
        population, replicas = self._config.population, self._config.cluster.learners
        tables = sorted(name for name, table in self._journals.items() if len(table) >= replicas)
        while tables and self._steps_owed >= 1:
            to_snapshot = (
                population.snapshot_steps - self._optimiser.steps % population.snapshot_steps
            )
            steps = min(int(self._steps_owed), to_snapshot)
            self._steps_owed -= steps
            self._stepper.train(tables, steps, int(self._rng.integers(2**62)))
            if population.snapshot_share and steps == to_snapshot:
                self._snapshots.append(self._stepper.averaged_weights())
