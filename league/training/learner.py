"""The learner: it takes in self-play, trains at a fixed reuse ratio, and issues new orders."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from league.nets.device import resolve_device
from league.nets.weights import Weights
from league.recipes.registry import seeded_network
from league.storage.archive import under_prefix, with_prefix
from league.storage.checkpoint import Checkpoint
from league.storage.league_file import League
from league.team.config import LeagueConfig
from league.team.diversity import intrinsic_reward
from league.team.matchmaker import opponent_odds
from league.team.payoff_table import PayoffTable
from league.training.config import TrainConfig
from league.training.method import ActorParameters, Method, Rollout
from league.training.optimiser import Optimiser
from league.training.replay import Replay
from league_envs.core.registry import make_game

_COUNTERS = ("games", "samples", "simulations", "stale_samples")


class Learner:
    def __init__(self, config: TrainConfig, method: Method, checkpoint: Checkpoint | None) -> None:
        self._config, self._method, self._game = config, method, make_game(config.game)
        network = seeded_network(method, config.seed).to(resolve_device(config.device))
        self._optimiser = Optimiser(network, config.learner)
        self._standings = PayoffTable(self._game, config.population)
        self._replay: dict[str, Replay] = defaultdict(lambda: Replay(config.replay))
        self._snapshots: deque[Weights] = deque(maxlen=config.population.snapshots)
        self._rng = np.random.default_rng([config.seed, 0])
        self._counts = dict.fromkeys(_COUNTERS, 0)
        self._steps_owed = 0.0
        self._loss_sums: Counter[str] = Counter()
        self._loss_steps = 0
        self._records, self._record_bytes = bytearray(), 0
        if checkpoint is not None:
            self._restore(checkpoint)

    def counters(self) -> dict[str, int]:
        return self._counts | {"learner_steps": self._optimiser.steps}

    def add_and_train(self, rollout: Rollout, version: int) -> None:
        """Train on what the weights of step `version` have played."""
        config = self._config
        self._counts["games"] += len(rollout.results.payoffs)
        self._counts["simulations"] += rollout.simulations
        self._records += rollout.records.encode()
        if self._optimiser.steps - version > config.replay.max_staleness:
            tables = rollout.samples.values()
            self._counts["stale_samples"] += sum(len(next(iter(t.values()), ())) for t in tables)
            return
        self._standings.record(rollout.results)
        added = sum(self._replay[name].add(table) for name, table in rollout.samples.items())
        self._counts["samples"] += added
        if self._counts["samples"] >= config.replay.minimum:
            self._steps_owed += added * config.learner.reuse / config.learner.batch_size
        with _subnormals_flushed():
            while self._steps_owed >= 1:
                self._steps_owed -= 1
                self._train()

    def parameters(self) -> ActorParameters:
        population, snapshots = self._config.population, self._snapshots
        return ActorParameters(
            self._optimiser.steps,
            self._optimiser.averaged_weights(),
            opponent_odds(self._standings.payoffs, population.matchmaker),
            intrinsic_reward(self._standings.occupancy, population),
            snapshots[self._counts["games"] % len(snapshots)] if snapshots else None,
        )

    def measures(self) -> dict[str, float]:
        """Losses are means since the last call."""
        losses = {f"loss/{name}": v / self._loss_steps for name, v in self._loss_sums.items()}
        self._loss_sums, self._loss_steps = Counter(), 0
        return losses | {
            "learner/rate": self._optimiser.learning_rate,
            "learner/replay_size": sum(map(len, self._replay.values())),
        }

    def league(self) -> League:
        weights, standings = self._optimiser.averaged_weights(), self._standings.arrays()
        return League(
            self._config, weights, standings, self._counts["games"], self._optimiser.steps
        )

    def checkpoint(self) -> Checkpoint:
        """It takes the games' records with it, so the games file holds just what was counted."""
        records, self._records = bytes(self._records), bytearray()
        self._record_bytes += len(records)
        facts = {
            "config": self._config.model_dump(mode="json", include=set(LeagueConfig.model_fields)),
            "game_version": self._game.version,
            "counters": self.counters(),
            "steps_owed": self._steps_owed,
            "record_bytes": self._record_bytes,
            "replay_totals": {name: table.total for name, table in self._replay.items()},
            "snapshots": len(self._snapshots),
            "random_state": self._rng.bit_generator.state,
        }
        arrays = with_prefix("weights", self._optimiser.averaged_weights())
        arrays |= with_prefix("standings", self._standings.arrays())
        arrays |= with_prefix("optimiser", self._optimiser.arrays())
        for name, table in self._replay.items():
            arrays |= with_prefix(f"replay/{name}", table.window())
        for number, snapshot in enumerate(self._snapshots):
            arrays |= with_prefix(f"snapshots/{number}", snapshot)
        return Checkpoint(facts, arrays, records)

    def _restore(self, checkpoint: Checkpoint) -> None:
        facts, arrays, _ = checkpoint
        self._record_bytes = facts.get("record_bytes", 0)
        self._counts = {name: checkpoint.counters[name] for name in _COUNTERS}
        self._steps_owed = facts["steps_owed"]
        self._rng.bit_generator.state = facts["random_state"]
        self._standings.restore(under_prefix("standings", arrays))
        self._optimiser.restore(
            under_prefix("optimiser", arrays),
            under_prefix("weights", arrays),
            checkpoint.counters["learner_steps"],
        )
        for name, total in facts["replay_totals"].items():
            self._replay[name].restore(under_prefix(f"replay/{name}", arrays), total)
        for number in range(facts["snapshots"]):
            self._snapshots.append(under_prefix(f"snapshots/{number}", arrays))

    def _train(self) -> None:
        size, optimiser, population = (
            self._config.learner.batch_size,
            self._optimiser,
            self._config.population,
        )
        tables = sorted(name for name, table in self._replay.items() if len(table))
        batches = {name: self._replay[name].draw(size, self._rng) for name in tables}
        losses = self._method.losses(optimiser.network, batches, self._rng)
        self._loss_sums.update(optimiser.step(losses))
        self._loss_steps += 1
        if population.snapshot_share and optimiser.steps % population.snapshot_steps == 0:
            self._snapshots.append(optimiser.averaged_weights())


@contextmanager
def _subnormals_flushed() -> Iterator[None]:
    """The moments of rare patterns decay into subnormal numbers, which are very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
