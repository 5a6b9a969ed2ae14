"""What every search under perfect information offers. Nothing above it knows which one it has.

Values are for the side to move, from -1 to 1. A simulation is a searcher's own unit of work.
"""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from league.search.limits import Limits
from league.search.roots import Roots
from league_base.arrays import Array, Bools, Doubles, Floats, Ints, States
from league_base.settings import Settings
from league_envs.core.game import PAD, Game

ALL_LINES = 1 << 30
JOINT, VALUE = "joint", "value"  # Selector rules

Ranges = dict[str, tuple[float, float]]


class Predictor(ABC):
    """What a league's network says with no search."""

    predicts_draws = False

    def __init__(self, game: Game, members: int) -> None:
        self.game, self.members = game, members

    @abstractmethod
    def values(self, states: States, members: Ints) -> Floats:
        """[B] each state's, by its own member. Those of terminal and chance states are ignored."""

    def policies(self, states: States) -> Floats:
        """[B, M, L] each member's probability for each legal move. By default they are equal."""
        is_legal = (self.game.legal(states) != PAD).astype(np.float32)
        return (is_legal / is_legal.sum(axis=1, keepdims=True))[:, None].repeat(self.members, 1)

    def draw_chances(self, states: States) -> Doubles:
        """[B], which is asked for only with `predicts_draws`."""
        return np.zeros(len(states))


@dataclass(frozen=True)
class Scope:
    """What a search is told before it begins. Each sequence has an entry for each of its states."""

    # The caller keeps the clock and counts the simulations. The search heeds the rest.
    limits: Limits = field(default_factory=Limits)
    allowed: Sequence[Collection[int] | None] | None = None  # None for every legal move.
    lines: int = 1  # So many best moves need a value and a line of their own; perhaps ALL_LINES.
    threads: int = 1
    # The last search, by the same searcher and members. It is never run again, though in a match
    # other rows of it may be passed later. The new positions need not follow from its own.
    earlier: "Search | None" = None
    earlier_rows: Ints | None = None  # The row there of each state's own game, or -1 for none.


class Progress(NamedTuple):
    """Of a search of one position."""

    nodes: int
    depth: int
    seldepth: int = 0  # The deepest ply reached, if that is further than a line shows.
    memory_share: float = 0.0


class Search(ABC):
    """B searches under way, one in each row. No row's result depends on the others."""

    @property
    @abstractmethod
    def spent(self) -> Array:
        """[B] simulations so far, without those of an earlier search."""

    @abstractmethod
    def run(self, simulations: int | Array) -> None:
        """Spend this many more on each row, or fewer on one that is finished.

        A long run calls `check_deadline` every few milliseconds, when it has an answer to show.
        """

    def settle(self, simulations: int) -> None:
        """As `run`, but a row may stop sooner, once the rest could hardly change its move."""
        self.run(simulations)

    @abstractmethod
    def roots(self) -> Roots:
        """The answer as it stands. There is one even before any run."""

    @abstractmethod
    def lines(self, rows: Array, slots: Array) -> Ints:
        """[K, any] the expected play from K moves of `roots`, each move first, and PAD last."""

    @abstractmethod
    def progress(self) -> Progress: ...

    @property
    def bytes_used(self) -> int:
        """What keeping it for the next move costs."""
        return 0

    @property
    def is_out_of_memory(self) -> bool:
        """Whether it cannot go on for that reason."""
        return False

    def values_after(self, rows: Array, actions: Ints) -> Floats:
        """[K] a quick value for moves that have no visits. It changes nothing in the search."""
        roots = self.roots().rows(rows)
        return roots.values[roots.actions == actions[:, None]]

    def is_finished(self) -> Bools:
        """[B] whether more simulations would add nothing: by a proof, or at the limit's depth."""
        return self.roots().is_solved

    def patience(self) -> float:
        """Multiplies the clock's target: below 1 once the move is settled, above 1 in trouble."""
        return 1.0


class Credit(NamedTuple):
    """Whose idea each of B moves was, among K members."""

    places: Array  # [B] from 0 to K - 1
    proposals: Array  # [B, K] each one's choice, as a slot of `roots`. The credited one's is best.
    scores: Array | None = None  # [B, K] by which the credit was given


class JointSearch(Search):
    """One search of each position, which hears several members."""

    @abstractmethod
    def credit(self, roots: Roots) -> Credit: ...

    @abstractmethod
    def reason(self, credit: Credit, row: int, names: list[str]) -> str:
        """Why this move and this member, in a sentence or two. `names` are the K members'."""


class Searcher(ABC):
    """A way to search with one league's network. Threads share it, so it keeps no search."""

    settings: Settings = Settings()  # What `--search`, `--set-a` and `tune` may change.
    section: ClassVar[str | None] = None  # The config's key for them, if a league stores them.
    rules: Sequence[str] = (JOINT,)  # Its selector rules, the default first. All have `value` too.

    default_simulations = 600  # For each of many positions, as in puzzles and matches.
    advice_simulations = 600  # For one question: about 0.3 seconds.
    max_simulations = 2_000_000
    max_served_simulations = 50_000  # For one request to the service, unless its operator says.
    simulations_at_once = 100_000  # Over all the rows of a search, so that they fit in memory.
    sharpness = 1.0  # How much steeper its values are than its network's own.
    nodes_per_simulation = 1  # As `progress` counts them, and as UCI's `go nodes` does.
    simulations_per_slice = 128  # About 2 ms of one thread, between two looks at the clock.

    def __init__(self, league: "SearchedLeague", network: Predictor) -> None:
        self.league, self.game, self.network = league, league.game, network

    @abstractmethod
    def begin(self, states: States, members: Ints, seeds: Array | None, scope: Scope) -> Search:
        """A row for each state, searched by its own member. Nothing is spent yet.

        `seeds` are odd uint64. Each makes its row's member a noisy copy, the same for one seed.
        """

    def begin_jointly(self, states: States, members: list[int], scope: Scope) -> JointSearch | None:
        """For the rule `joint`. With None, member 0 searches alone."""
        return None

    def with_settings(self, values: Mapping[str, Any]) -> Self:
        changed = copy.copy(self)
        changed.settings = self.settings.parse({**self.settings.model_dump(), **values})
        return changed

    def tuning_ranges(self, is_joint: bool) -> Ranges:
        """What `tune` tries unless it is told."""
        return {}

    def positions_at_once(self, simulations: int) -> int:
        return max(1, self.simulations_at_once // max(simulations, 200))

    def simulations_for_depth(self, depth: int) -> float:
        """For a search that has no depth of its own."""
        return math.inf

    def centipawns(self, value: float) -> int:
        """By default on Elo's scale: +400 expects ten points in eleven."""
        value = max(-0.9999, min(0.9999, value))
        return round(400 * math.log10((1 + value) / (1 - value)))


class SearchedLeague(Protocol):
    """The part of a league that every searcher knows."""

    @property
    def game(self) -> Game: ...

    @property
    def members(self) -> int: ...


def allowed_slots(legal: Ints, allowed: Sequence[Collection[int] | None] | None) -> Bools:
    """[B, W] which of these moves a scope's `allowed` leaves."""
    is_allowed = legal != PAD
    for row, some in enumerate(allowed or ()):
        if some:
            is_allowed[row] &= np.isin(legal[row], list(some))
    return is_allowed
