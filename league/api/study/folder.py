"""A study's folder: what it has settled, the work that it has done, and its outputs."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from league.api.train.trials import folder_of_trials
from league.evaluation.study.measures import Measures
from league.storage import migrations
from league.storage.archive import DamagedFileError, Format
from league_base.errors import InputError
from league_base.files import write_atomically
from league_base.outputs import Location, Output, Writer

_STUDY, _MEASURES = Format("study"), Format("measures")
_RECORD = "study.json"


class StudyFolder:
    """Every output is claimed at once, so that none is refused after the work."""

    def __init__(self, out: Location, writer: Writer, outputs: Iterable[str]) -> None:
        self.path = folder_of_trials(out, _RECORD)
        self.record: dict[str, Any] = self._read_record()
        self._outputs: dict[str, Output] = {
            name: writer.claim(self.path / name, is_own=self._is_own) for name in outputs
        }

    def save(self, **changes: Any) -> None:
        self.record |= changes
        header = {"format": _STUDY.name, "version": _STUDY.version}
        write_atomically(self.path / _RECORD, json.dumps(self.record | header, indent=1).encode())

    def write(self, files: Mapping[str, bytes]) -> None:
        """Their digests go first, so that each is known as ours wherever a kill may fall."""
        present = (output.path for output in self._outputs.values() if output.path.is_file())
        ours = {digest(path.read_bytes()) for path in present} & set(self.record["written"])
        self.save(written=sorted({*ours, *map(digest, files.values())}))
        for name, content in files.items():
            self._outputs[name].write(content)

    def measures(self, key: str) -> Measures | None:
        """Those that are lost or damaged are taken again."""
        if (path := self._measures_path(key)).is_file():
            with suppress(DamagedFileError):
                return _MEASURES.read(path)[1]
        return None

    def keep(self, key: str, measures: Measures) -> None:
        write_atomically(self._measures_path(key), _MEASURES.pack({}, measures))

    def _measures_path(self, key: str) -> Path:
        return self.path / "measures" / f"{key}.safetensors"

    def _is_own(self, path: Path) -> bool:
        return digest(path.read_bytes()) in self.record["written"]

    def _read_record(self) -> dict[str, Any]:
        blank: dict[str, Any] = {"pace": None, "arms": {}, "puzzles": None, "written": []}
        if not (path := self.path / _RECORD).exists():
            return blank | {"logged": None}
        try:
            record = json.loads(path.read_bytes())
            if record["format"] != _STUDY.name or not record.keys() >= {*blank, "logged"}:
                raise KeyError("format")
            version = int(record["version"])
        except (OSError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{path} is damaged or is not a study's; restore it, or give another folder"
            ) from None
        _STUDY.check_version(path, version)
        migrations.upgrade(_STUDY.kind, version, record, {})
        return record


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
