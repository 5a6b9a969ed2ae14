"""When a search must end."""

import time
from dataclasses import dataclass, field, replace
from math import inf


@dataclass
class Limits:
    """Whichever comes first ends the search. Another thread may change them meanwhile."""

    seconds: float = inf  # Never passed.
    simulations: float = inf
    target_seconds: float = inf  # The usual time, which a search's `patience` multiplies.
    megabytes: float = inf
    depth: int | None = None  # In plies.
    mate: int | None = None  # It looks for a win in at most so many moves.
    is_pondering: bool = False  # Meanwhile the clock does not run.
    is_stopped: bool = False
    started: float = field(default_factory=time.monotonic, compare=False)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def usual_seconds(self) -> float:
        return min(self.seconds, self.target_seconds)

    @property
    def is_timed(self) -> bool:
        return self.usual_seconds < inf

    @property
    def is_endless(self) -> bool:
        is_counted = self.simulations < inf or self.depth is not None or self.mate is not None
        return not (self.is_timed or is_counted)

    def from_now(self) -> "Limits":
        return replace(self, started=time.monotonic())
