"""Monte Carlo CFR. It samples the game, and keeps tables only for the states that it has met."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numba
import numpy as np

from league.solvers.cfr import sampling
from league.solvers.cfr.history_simulators import LiveSimulator
from league.solvers.cfr.sampling import (
    AVERAGE,
    FIRST,
    MAJOR,
    MINOR,
    PASS,
    PLAYER,
    POINTS,
    SEQUENCES,
    WANTED,
    WIDTH,
    Memory,
    Walk,
)
from league.solvers.io.strategy_file import Table, to_table
from league.solvers.sequence_form.form import Names, Profile, SequenceForm
from league.solvers.sequence_form.size import memory_limit
from league.solvers.sequence_form.treeplex import Treeplex
from league_base.arrays import Array, Doubles
from league_base.errors import InputError
from league_envs.core.game import TERMINAL
from league_envs.tabular.simulators import Simulator, scramble

SCHEMES = {
    "mccfr-outcome": sampling.OUTCOME,
    "mccfr-external": sampling.EXTERNAL,
    "mccfr-chance": sampling.CHANCE_ONLY,
}
MAX_VISITS = 200_000_000  # in one pass; a thousandth of it where the rules run in Python


class MCCFR:
    """An iteration is a pass for each player. `form` is only for reading the answer out."""

    def __init__(
        self,
        simulator: Simulator,
        method: str,
        seed: int = 0,
        form: SequenceForm | None = None,
        gigabytes: float | None = None,
    ) -> None:
        self.simulator, self.method, self.form, self.iterations = simulator, method, form, 0
        self._seed, self._limit = scramble(seed % 2**63, 0), memory_limit(gigabytes)
        self._game = simulator.rules, simulator.amounts, simulator.path
        depth = len(simulator.path) + 1
        self._walk = Walk(np.zeros(5, np.int64), np.zeros((depth, 3), np.int64), np.ones(depth))
        self._memory = self._grown(np.zeros((0, 6), np.int64), np.zeros((0, 4)))
        self._names: tuple[Names, Names] = ([], [])

    def run(self, count: int) -> None:
        is_live, cursor = isinstance(self.simulator, LiveSimulator), self._walk.cursor
        visits = MAX_VISITS // 1000 if is_live else MAX_VISITS
        while cursor[PASS] < (passes := 2 * (self.iterations + count)):
            started = cursor[PASS]
            settings = SCHEMES[self.method], self._seed, passes, visits
            arguments = (self._game, self._memory, self._walk, *settings)
            _sampler(is_live, numba.typeof(arguments))(self.simulator.enter, *arguments)
            if cursor[WANTED]:
                self._memory = self._grown(*self._used())
            elif cursor[PASS] == started:
                raise InputError(
                    f"one pass of {self.method} on {self.simulator.spec} is past the limit of "
                    f"{visits:,} histories; use mccfr-outcome, which follows a single one"
                )
        self.iterations += count

    def _used(self) -> tuple[Array, Doubles]:
        cursor = self._walk.cursor
        return self._memory.points[: cursor[POINTS]], self._memory.table[: cursor[SEQUENCES]]

    def _grown(self, points: Array, table: Doubles) -> Memory:
        cursor = self._walk.cursor
        capacity = max(1 << (len(points) * 3 // 2).bit_length(), 256)
        rows = max(2 * (len(table) + cursor[WANTED]), 1024)
        if 1.5 * (56 * capacity + 32 * rows) > self._limit:  # Old and new tables coexist.
            raise InputError(
                f"after {self.iterations:,} iterations {self.method} has met more information "
                f"states than fit in {self._limit / 1e9:.3g} GB; run fewer or raise --memory"
            )
        slots = np.full(2 * capacity, -1, dtype=np.int32)
        memory = Memory(slots, np.zeros((capacity, 6), np.int64), np.zeros((rows, 4)))
        memory.points[: len(points)], memory.table[: len(table)] = points, table
        sampling.rehash(slots, memory.points, len(points))
        cursor[POINTS], cursor[SEQUENCES], cursor[WANTED] = len(points), len(table), 0
        return memory

    @property
    def visited(self) -> int:
        return int(self._walk.cursor[POINTS])

    def _averages(self) -> Iterator[Doubles]:
        """Each player's behaviour over the points that it has met, which `_names` then names."""
        points, table = self._used()
        for player, major, minor in points[sum(map(len, self._names)) :, : MINOR + 1].tolist():
            self._names[player].append(self.simulator.describe(player, major, minor))
        owners = np.repeat(points[:, PLAYER], points[:, WIDTH])
        for player in range(2):
            widths = points[points[:, PLAYER] == player, WIDTH]
            weights = np.append(1.0, table[owners == player, AVERAGE])
            yield Treeplex.of_tree(widths, np.zeros_like(widths)).behaviour(weights)

    def table(self) -> Table:
        """The average strategy at the information states met so far."""
        return to_table(self._names, list(self._averages()))

    def profile(self) -> Profile:
        """The average strategy over the whole form, uniform where play has never been."""
        assert self.form is not None
        profile = list(self.form.uniform())
        for player, behaviour in enumerate(self._averages()):
            first = self.form.trees[player].first.tolist()
            start = {name: first[j] for j, (name, _) in enumerate(self.form.names[player])}
            names = self._names[player]
            places = [start[name] + k for name, actions in names for k in range(len(actions))]
            profile[player][places] = behaviour[1:]
        return profile

    def sampled_value(self, games: int) -> tuple[float, float]:
        """The first player's mean payoff when both play the average, and its standard error."""
        rng = np.random.default_rng(self._seed)
        payoffs = [self._play(rng) for _ in range(games)]
        return float(np.mean(payoffs)), float(np.std(payoffs) / np.sqrt(games - 1))

    def _play(self, rng: np.random.Generator) -> float:
        (slots, points, table), noise, depth, index = self._memory, int(rng.integers(2**62)), 0, 0
        while True:
            player, width, *key, payoff = self.simulator.enter(*self._game, depth, index, noise)
            if player == TERMINAL:
                return payoff
            j = slots[sampling.find_slot(slots, points, player, *key)]
            weights = table[points[j, FIRST] :][:width, AVERAGE] if j >= 0 else np.zeros(width)
            totals = np.cumsum(weights if weights.any() else np.ones(width))
            depth, index = depth + 1, int((totals[:-1] <= rng.random() * totals[-1]).sum())

    def state(self) -> dict[str, Array]:
        points, table = self._used()
        state = {"keys": points[:, [PLAYER, MAJOR, MINOR, WIDTH]], "table": table[:, : AVERAGE + 1]}
        if isinstance(self.simulator, LiveSimulator):
            state["names"] = self.simulator.known_points()
        return state

    def restore(self, state: dict[str, Array]) -> None:
        keys, saved = state["keys"], state["table"]
        points, table = np.full((len(keys), 6), -1, dtype=np.int64), np.zeros((len(saved), 4))
        points[:, [PLAYER, MAJOR, MINOR, WIDTH]], table[:, : AVERAGE + 1] = keys, saved
        points[:, FIRST] = np.cumsum(points[:, WIDTH]) - points[:, WIDTH]
        if isinstance(self.simulator, LiveSimulator):
            self.simulator.recall(state["names"])
        if points[:, WIDTH].sum() != len(table) or points[:, WIDTH].min(initial=1) < 1:
            raise ValueError("its tables do not fit each other")
        self._memory = self._grown(points, table)
        self._walk.cursor[PASS] = 2 * self.iterations


@cache
def _sampler(is_live: bool, argument_types: Sequence[Any]) -> Callable[..., None]:
    """The walk, run by Python for live rules, or else compiled once for all games' kernels."""
    sample: Any = sampling.sample
    if is_live:
        return sample.py_func
    integer = numba.int64
    result = numba.types.Tuple([integer] * 4 + [numba.float64])
    enter = numba.types.FunctionType(result(*argument_types[0], integer, integer, integer))
    sample.compile((enter, *argument_types))
    sample.disable_compile()
    return sample
