"""A run's Elo against its earlier snapshots. The anchor is stored, so a resumed run carries on."""

import logging

from league.evaluation.snapshot_elo import Anchor, SnapshotElo
from league.population.league import League
from league.storage.archive import DamagedFileError, Format
from league.storage.store import Store
from league.training.recipe import Recipe

FORMAT = Format("anchor")
ANCHOR_FILE = "anchor.safetensors"
_LIGHT, _HEAVY = (48, 8), (16, 4)  # Pairs and simulations, by the cost of the network.
_log = logging.getLogger(__name__)


class RunElo:
    """The league with which it begins is rated 0, unless the run has an anchor."""

    def __init__(self, recipe: Recipe, store: Store, league: League) -> None:
        self._store, self._stored = store, _read_anchor(store)
        anchor = self._stored or Anchor.of(league, 0.0)
        self._chain = SnapshotElo(recipe.agent, anchor, *effort_for(recipe))

    def measure(self, league: League) -> float:
        elo, anchor = self._chain.measure(league), self._chain.anchor
        if anchor is not self._stored:
            facts = {"learner_steps": anchor.learner_steps, "elo": anchor.elo}
            self._store.write(ANCHOR_FILE, FORMAT.pack(facts, anchor.weights))
            self._stored = anchor
        return float(round(elo))


def effort_for(recipe: Recipe) -> tuple[int, int]:
    return _HEAVY if recipe.resource_estimate().searches_on_gpu else _LIGHT


def _read_anchor(store: Store) -> Anchor | None:
    """A run with no checkpoint has begun again, perhaps with another network."""
    if ANCHOR_FILE not in store.names() or not store.names("checkpoints"):
        return None
    try:
        with store.fetched(ANCHOR_FILE) as path:
            facts, weights = FORMAT.read(path)
    except DamagedFileError:
        _log.warning("%s is damaged; Elo counts from 0 again.", f"{store.location}/{ANCHOR_FILE}")
        return None
    return Anchor(weights, facts["learner_steps"], facts["elo"])
