"""A Go clock: main time, and then periods that must each hold some number of stones."""

import math

_OVERHEAD = 0.1  # Seconds that a move may lose outside the search
_FEWEST_MOVES_LEFT = 15


class Clock:
    """Keeps its own time, since not every controller sends `time_left`.

    As in GTP, a period with no stones means no limit, and so does no time at all.
    """

    def __init__(self, main: float = 0, period: float = 0, stones: int = 0) -> None:
        self.main, self.period, self.stones = main, period, stones if period > 0 else 0
        is_limited = self.stones > 0 or (main > 0 and period <= 0)
        # For each colour: seconds, and the stones to play in them (0 during main time)
        self._left = [(main if is_limited else math.inf, 0)] * 2

    def is_running(self, colour: int) -> bool:
        return self._left[colour][0] < math.inf

    def allowance(self, colour: int, moves_left: int) -> float:
        """The seconds to think about the next move."""
        seconds, stones = self._left[colour]
        if stones:
            share = seconds / stones
        else:
            per_stone = self.period / self.stones if self.stones else 0
            share = max(seconds, 0) / max(moves_left, _FEWEST_MOVES_LEFT) + per_stone
        return max(0.0, 0.9 * share - _OVERHEAD)

    def spend(self, colour: int, elapsed: float) -> None:
        seconds, stones = self._left[colour]
        seconds -= elapsed
        if not stones and seconds < 0 and self.stones:
            seconds, stones = seconds + self.period, self.stones
        self._left[colour] = (
            (self.period, self.stones) if stones == 1 else (seconds, max(stones - 1, 0))
        )

    def correct(self, colour: int, seconds: float, stones: int) -> None:
        """Under Japanese byo-yomi controllers count periods here, and each is for one stone."""
        self._left[colour] = seconds, min(stones, self.stones or stones)
