"""Everything that a run needs in order to go on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from league.population.league import League
from league.storage.archive import Format, under_prefix
from league.storage.league_file import check_game_version, league_from
from league_base.arrays import Array

FORMAT = Format("checkpoint")
CHUNK_FORMAT = Format("replay")
# These facts are about the weights. A learner passes them on until its first step.
UNTUNED: Mapping[str, Any] = {"trust": None, "specialists": [], "strength": {}}


class Checkpoint(NamedTuple):
    facts: dict[str, Any]  # config, game_version, counters, replay's chunks, the random state
    arrays: dict[str, Array]  # weights/, standings/, optimiser/, snapshots/N/
    # Games since the last checkpoint. They go to the games file, and end at facts["record_bytes"].
    records: bytes = b""
    # Replay's columns by chunk. From a learner or a file: those that have no file of their own.
    # From a folder: all that it lists.
    chunks: Mapping[str, dict[str, Array]] = {}

    @property
    def chunk_names(self) -> list[str]:
        tables = self.facts["replay_chunks"]
        return [chunk_name(table, *span) for table, spans in tables.items() for span in spans]

    @property
    def counters(self) -> dict[str, int]:
        return self.facts["counters"]

    def league(self) -> League:
        return league_from(self.facts | self.counters | {"parts": []}, self.arrays)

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
    checkpoint = Checkpoint(facts, {k: a for k, a in arrays.items() if not k.startswith("chunks/")})
    held = {name: under_prefix(f"chunks/{name}", arrays) for name in checkpoint.chunk_names}
    return checkpoint._replace(chunks={name: chunk for name, chunk in held.items() if chunk})
