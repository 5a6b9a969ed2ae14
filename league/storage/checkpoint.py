"""Everything that a run needs in order to go on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from league.population.league import League
from league.population.mixture_weights import MixtureWeights
from league.population.specialists import Specialists, Specialty
from league.storage.archive import Format, under_prefix
from league.storage.league_file import check_game_version, stored_config
from league_base.arrays import Array

FORMAT = Format("checkpoint", 2)  # Version 1 held replay itself, as arrays under replay/TABLE/.
CHUNK_FORMAT = Format("replay", 1)


class Checkpoint(NamedTuple):
    facts: dict[str, Any]  # config, game_version, counters, replay's chunks, the random state
    arrays: dict[str, Array]  # weights/, standings/, optimiser/, snapshots/N/
    # Games since the last checkpoint. They go to the games file, and end at facts["record_bytes"].
    records: bytes = b""
    # Replay's columns by chunk. From a learner: the new chunks. From a folder: all that it lists.
    chunks: Mapping[str, dict[str, Array]] = {}

    @property
    def chunk_names(self) -> list[str]:
        tables = self.facts.get("replay_chunks", {})
        return [chunk_name(table, *span) for table, spans in tables.items() for span in spans]

    @property
    def counters(self) -> dict[str, int]:
        return self.facts["counters"]

    def league(self) -> League:
        return League(
            stored_config(self.facts["config"]),
            under_prefix("weights", self.arrays),
            under_prefix("standings", self.arrays),
            self.counters["games"],
            self.counters["learner_steps"],
            dict(self.facts.get("thresholds", ())),
            Specialists(tuple(Specialty(*row) for row in self.facts.get("specialists", ()))),
            MixtureWeights.read(self.facts.get("trust")),
            self.facts.get("parent"),
        )

    def for_replicas(self) -> "Checkpoint":
        kept = "weights/", "optimiser/"
        return Checkpoint(self.facts, {k: a for k, a in self.arrays.items() if k.startswith(kept)})

    def pack(self) -> bytes:
        return FORMAT.pack(self.facts, self.arrays)


def chunk_name(table: str, start: int, stop: int) -> str:
    return f"{table}-{start:012d}-{stop:012d}"


def read_checkpoint(path: Path) -> Checkpoint:
    facts, arrays = FORMAT.read(path)
    check_game_version(path, facts["config"]["game"], facts["game_version"])
    return Checkpoint(facts, arrays)
