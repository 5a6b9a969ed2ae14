"""Alpha-beta behind the `Search` interface. A position's threads share one table."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from league.search.alphabeta import deepening
from league.search.alphabeta.accumulator import QuantisedNetwork
from league.search.alphabeta.config import SearchSettings
from league.search.alphabeta.memory import DECISIVE, LINE, MATE, MAX_DEPTH, SCALE
from league.search.alphabeta.table import new_tables, share_in_use
from league.search.alphabeta.vectors import MOST_WEIGHT
from league.search.alphabeta.workers import equip, new_frames, new_workers, rules_of
from league.search.deadline import check_deadline
from league.search.interface import ALL_LINES, Progress, Scope, Search, allowed_slots
from league.search.limits import Limits
from league.search.roots import Roots
from league_base.arrays import Array, Bools, Floats, Ints, State, States
from league_envs.core.game import PAD, Game

NODES_PER_SIMULATION = 32  # About twice the time of one of tree search's, in chess.
SIMULATIONS_PER_SLICE = 192
_NODES_PER_SECOND = 4e6  # Only to size a table.
_BYTES_PER_NODE, _LEAST_TABLE, _DEFAULT_MEGABYTES = 16, 1 << 16, 256
_FULL_LINES = 2  # When every move needs a value, so many get the whole depth.
_LEAST_SHARED_NODES = 2048  # Waking a thread costs more than it would gain.
_MOST_UNPROVEN = 0.9999
_NOISE = 0.15  # On a noisy copy's head, as a share of its weights' spread.


class Member(NamedTuple):
    network: QuantisedNetwork
    number: int  # In that network.
    seed: int | None = None  # Of a noisy copy.


def values_of(scores: Array, sharpness: float) -> Array:
    estimates = np.tanh(sharpness * scores / SCALE).clip(-_MOST_UNPROVEN, _MOST_UNPROVEN)
    return np.where(np.abs(scores) >= DECISIVE, np.sign(scores), estimates)


class Thread:
    """One member's search of one position. It may go on to the game's next."""

    def __init__(self, game: Game, member: Member, settings: SearchSettings) -> None:
        self._rules, self._rows = rules_of(game), member.network.rows
        width = self._rows.shape[1]
        self.worker = new_workers(game, width, 1, settings)[0]
        self._frames = new_frames(game, width, 1)[0]
        self.bytes_used = self.worker.nbytes + self._frames.nbytes
        equip(self.worker, member.network, member.number)
        if member.seed is not None:
            head = self.worker["head"]
            noise = np.random.default_rng(member.seed).normal(0, _NOISE * head.std(), head.shape[1])
            head[:] = np.rint(head + noise).clip(-MOST_WEIGHT, MOST_WEIGHT)

    def begin(self, state: State, actions: Ints, scope: Scope) -> None:
        worker, limits = self.worker, scope.limits
        worker["values_all"] = scope.lines == ALL_LINES
        worker["lines"] = _FULL_LINES if worker["values_all"] else scope.lines
        mating_depth = limits.mate and 4 * limits.mate + 8  # Reductions hide a mate for a while.
        worker["max_depth"] = min(limits.depth or mating_depth or MAX_DEPTH, MAX_DEPTH)
        worker["wanted_score"] = MATE - 2 * limits.mate + 1 if limits.mate else MATE
        deepening.begin(self._rules, worker, self._frames, self._rows, state, actions)

    def search(self, table: Array, nodes: int) -> None:
        until = self.worker["nodes"] + nodes
        deepening.search(self._rules, self.worker, self._frames, table, self._rows, until)

    @property
    def ranked(self) -> Ints:
        return self.worker["ranked"][: self.worker["root_count"]]

    @property
    def scores(self) -> Ints:
        """By slot. No estimate is above that of the move which the search prefers."""
        count = self.worker["root_count"]
        scores = np.minimum(self.worker["scores"][:count], self.worker["bounds"][:count])
        is_capped = (scores < DECISIVE) & (scores[self.ranked[0]] > -DECISIVE)
        return np.where(is_capped, np.minimum(scores, scores[self.ranked[0]]), scores)

    @property
    def is_in_trouble(self) -> bool:
        """Whether its best move has just fallen below its window."""
        return bool(self.worker["bounds"][self.ranked[0]] < self.worker["scores"][self.ranked[0]])


class Row:
    def __init__(self, threads: list[Thread]) -> None:
        self.threads, self.table = threads, np.zeros(0, np.int64)

    @property
    def leader(self) -> Thread:
        """The thread with the quickest proven win, or else the deepest search."""

        def merit(thread: Thread) -> tuple[int, int]:
            best = int(thread.scores.max())
            return best * (best >= DECISIVE), thread.worker["finished_depth"]

        return max(self.threads, key=merit) if len(self.threads) > 1 else self.threads[0]

    def search(self, nodes: int, pool: Executor) -> int:
        """Returns the nodes that it took. The first thread never waits for the others' shares."""
        first, *others = self.threads if nodes >= _LEAST_SHARED_NODES else self.threads[:1]
        share, before = nodes // (1 + len(others)), self.nodes
        helping = [pool.submit(other.search, self.table, share) for other in others]
        first.search(self.table, share)
        for other in others:
            other.worker["is_called_back"] = True
        for other, future in zip(others, helping, strict=True):
            if not future.cancel():
                future.result()
            other.worker["is_called_back"] = False
        return self.nodes - before

    @property
    def nodes(self) -> int:
        return sum(int(thread.worker["nodes"]) for thread in self.threads)

    def make_table(self, limits: Limits, simulations: int) -> None:
        """One that suits the search stays in the caches. An earlier one is kept if it is near."""
        if limits.simulations < np.inf or limits.is_timed or limits.megabytes < np.inf:
            timed = limits.usual_seconds * _NODES_PER_SECOND * len(self.threads)
            nodes = min(limits.simulations * NODES_PER_SIMULATION, timed)
        else:
            nodes = simulations * NODES_PER_SIMULATION
        most = 2**20 * (limits.megabytes if limits.megabytes < np.inf else _DEFAULT_MEGABYTES)
        most = max(_LEAST_TABLE, most - sum(thread.bytes_used for thread in self.threads))
        wanted = min(max(_LEAST_TABLE, nodes * _BYTES_PER_NODE), most)
        if not wanted / 4 <= self.table.nbytes <= most:
            del self.table  # It is freed before the next is made.
            self.table = new_tables(1, int(wanted))[0]


class AlphaBetaSearch(Search):
    """`members` has, for each state, the member of each of its threads."""

    def __init__(
        self,
        game: Game,
        states: States,
        members: Sequence[Sequence[Member]],
        scope: Scope,
        settings: SearchSettings,
    ) -> None:
        legal = game.legal(states)
        self.states, self._legal = states, legal[:, : (legal != PAD).sum(axis=1).max()]
        self._is_allowed, self._limits = allowed_slots(self._legal, scope.allowed), scope.limits
        self._spent, self._has_run = np.zeros(len(states), np.int64), False
        self._sharpness = settings.sharpness
        self._pool = ThreadPoolExecutor(max(1, len(members[0]) - 1))
        self.rows = [
            _taken_over(scope, at, len(own))
            or Row([Thread(game, member, settings) for member in own])
            for at, own in enumerate(members)
        ]
        for at, row in enumerate(self.rows):
            for thread in row.threads:
                actions = self._legal[at, self._is_allowed[at]]
                thread.begin(states[at].copy(), actions, scope)
        self._spare_rows = dict(enumerate(self.rows))

    @property
    def spent(self) -> Array:
        return self._spent.copy()

    @property
    def bytes_used(self) -> int:
        return sum(row.table.nbytes + sum(t.bytes_used for t in row.threads) for row in self.rows)

    def run(self, simulations: int | Array) -> None:
        budgets = np.broadcast_to(simulations, len(self.rows)).tolist()
        for row, budget in zip(self.rows, budgets, strict=True) if not self._has_run else ():
            row.make_table(self._limits, budget)
        self._has_run = True
        for at, (row, budget) in enumerate(zip(self.rows, budgets, strict=True)):
            while budget > 0 and not row.threads[0].worker["is_done"]:
                count = min(budget, SIMULATIONS_PER_SLICE * len(row.threads))
                nodes = row.search(count * NODES_PER_SIMULATION, self._pool)
                used = max(1, min(count, -(-nodes // NODES_PER_SIMULATION)))
                self._spent[at], budget = self._spent[at] + used, budget - used
                check_deadline()

    def roots(self) -> Roots:
        shape = self._legal.shape
        scores, first_scores, efforts, ranks, is_final = np.zeros((5, *shape), np.int64)
        for at, row in enumerate(self.rows):
            leader, slots = row.leader, np.flatnonzero(self._is_allowed[at])
            worker, count = leader.worker, len(slots)
            scores[at, slots], is_final[at, slots] = leader.scores, worker["is_final"][:count]
            first_scores[at, slots] = worker["first_scores"][:count]
            efforts[at, slots] = sum(thread.worker["efforts"][:count] for thread in row.threads)
            ranks[at, slots[leader.ranked]] = np.arange(count, 0, -1)
        proof = np.where(np.abs(scores) >= DECISIVE, MATE - np.abs(scores), is_final)
        visits = (-(-efforts // NODES_PER_SIMULATION)).astype(np.int32)
        prior = one_ply_policy(values_of(first_scores, self._sharpness), self._is_allowed)
        values = values_of(scores, self._sharpness).astype(np.float32)
        order = scores + ranks / (shape[1] + 1)
        return Roots(self._legal, self._is_allowed, prior, visits, values, proof, order)

    def lines(self, rows: Array, slots: Array) -> Ints:
        found = np.full((len(rows), LINE + 1), PAD, np.int32)
        places = np.cumsum(self._is_allowed, axis=1)[rows, slots] - 1
        leaders = {at: self.rows[at].leader.worker for at in set(rows.tolist())}
        for line, at, place in zip(found, rows.tolist(), places.tolist(), strict=True):
            length = leaders[at]["line_lengths"][place]
            line[:length] = leaders[at]["root_lines"][place, :length]
        return found

    def progress(self) -> Progress:
        row = self.rows[0]
        worker = row.leader.worker
        used = share_in_use(row.table, worker["age"]) * row.table.nbytes / 2**20
        share = used / self._limits.megabytes
        depth = max(1, int(worker["finished_depth"]))
        return Progress(row.nodes, depth, int(worker["seldepth"]), share)

    def is_finished(self) -> Bools:
        return np.array([row.threads[0].worker["is_done"] for row in self.rows], bool)

    def patience(self) -> float:
        """More for a move that is new, that is falling, or that has rivals which took effort."""
        thread = self.rows[0].threads[0]
        worker = thread.worker
        if len(self.rows) > 1 or worker["root_count"] == 1:
            return 1.0 if len(self.rows) > 1 else 0.1
        share = worker["efforts"][thread.ranked[0]] / worker["nodes"]
        falling = 0.5 if thread.is_in_trouble else min(max(worker["fall"] / 100, 0), 0.5)
        return float((1.3 - 0.08 * min(worker["steady_depths"], 6)) * (1.6 - share) * (1 + falling))


def _taken_over(scope: Scope, at: int, threads: int) -> Row | None:
    """An earlier search's table and histories. Each can be taken once."""
    if not isinstance(scope.earlier, AlphaBetaSearch) or scope.earlier_rows is None:
        return None
    row = scope.earlier._spare_rows.pop(int(scope.earlier_rows[at]), None)
    return row if row and len(row.threads) == threads else None


def one_ply_policy(values: Array, is_legal: Bools) -> Floats:
    """The network has no policy, so one is made from its values after each move."""
    weights = np.exp(10 * values) * is_legal
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)
