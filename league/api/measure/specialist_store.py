"""Storing specialists in the league that was measured, which is the one way to change an input."""

import logging
from pathlib import Path

import numpy as np

from league.api.loading import LeagueSource, Loaded
from league.population.league import League
from league.storage.archive import DamagedFileError
from league.storage.league_file import pack_league, read_league
from league.storage.locations import is_url
from league.storage.run_folder import RunFolder
from league_base.errors import InputError
from league_base.outputs import Output, is_read_only, run_holding

_COPY = "store the specialists in a copy, with --out FILE"
_log = logging.getLogger(__name__)


class SpecialistStore:
    """Made before the league is read, so that any later change to it is noticed."""

    def __init__(self, source: LeagueSource) -> None:
        if isinstance(source, Loaded):
            raise InputError(f"a loaded league cannot be changed; {_COPY}")
        path, self._run = Path(source).expanduser(), None
        if (path.is_dir() or is_url(source)) and (folder := RunFolder(source)).exists:
            path, self._run = folder.league_path, folder
        elif not path.is_file():
            raise InputError(f"{source} is neither a run nor a file on this machine; {_COPY}")
        elif run := run_holding(path):
            raise InputError(f"{path} is part of the run {run}; name the run, or {_COPY}")
        elif not _is_league_file(path):
            raise InputError(f"{path} is not an exported league; {_COPY}")
        if is_read_only(path):
            raise InputError(f"{path} is read-only; {_COPY}")
        self._file = Output(path, "openings")

    def store(self, league: League) -> str | None:
        """Where it went, if the league there is still the one that was measured."""
        if not self._file.is_unchanged:
            _log.warning("%s changed while it was measured, and stays as it is.", self._file.path)
            return None
        if self._run:
            return self._run.location if self._run.amend(league) else None
        self._file.write(repack(league))
        return str(self._file.path)


def repack(league: League) -> bytes:
    """Weights that were stored as float16 stay so."""
    is_half = all(np.array_equal(w, w.astype(np.float16)) for w in league.weights.values())
    return pack_league(league, is_half)


def _is_league_file(path: Path) -> bool:
    """A checkpoint opens as a league too, but holds more."""
    try:
        read_league(path)
    except DamagedFileError:
        return False
    return True
