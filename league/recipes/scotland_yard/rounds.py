"""Search by rounds, for a long game in which one player hides and the other has no secrets.

A network learns from average beliefs, but regret matching jumps between nearly pure ones, where
its answers are guesses. And a tree that grows by single nodes weighs a move that it has just
opened, whose sequel is still random, against moves that it has not. So here leaves are valued at
the average belief so far, as in ReBeL's CFR-AVG, and all of a root's leaves lie at one depth.
"""

from abc import ABC, abstractmethod
from math import ceil, sqrt

import numpy as np

from league.recipes.scotland_yard.lines import HIDER, SEEKER, Lines, beam, expected_values, extended
from league.recipes.scotland_yard.round_updates import (
    Flows,
    Slots,
    add_reach,
    drifted,
    hide,
    seek,
    store_evs,
)
from league.search.deadline import check_deadline
from league.search.gtcfr.beliefs import NO_GADGET, Roots, Solution
from league.search.gtcfr.forest import ABSENT
from league.search.gtcfr.gadget import build_gadget, enter, update_gadget
from league.search.gtcfr.regrets import TINY, Index
from league.search.gtcfr.search import GTCFR
from league.search.gtcfr.simulation import random_streams
from league_base.arrays import Array, Doubles
from league_envs.core.game import CHANCE, TERMINAL

_ROOTS_AT_ONCE, _LINES_AT_ONCE = 128, 1024


class RoundsSearch(GTCFR):
    def search(
        self, roots: Roots, simulations: int, seeds: Array | int = 0, queries: int = 0
    ) -> Solution:
        """The seeds only choose which queries are kept."""
        players, size = self.game.player(roots.states), _LINES_AT_ONCE // simulations
        if CHANCE in players:  # The deal, which only an exact best response searches.
            return super().search(roots, simulations, seeds, queries)
        seeds, size = np.broadcast_to(seeds, len(players)), min(max(size, 1), _ROOTS_AT_ONCE)
        parts, solved = [], []
        for player, kind in (HIDER, _Hiding), (SEEKER, _Seeking):
            own = np.flatnonzero(players == player)
            for at in range(0, len(own), size):
                parts.append(rows := own[at : at + size])
                searches = kind(self, roots.take(rows), player, simulations)
                solved.append(searches.solve(seeds[rows], queries))
        if len(solved) == 1:
            return solved[0]
        joined, back = Solution.join(solved), np.concatenate(parts).argsort()
        by_root = "policy", "beliefs", "evs", "action_values", "child_index"
        return joined._replace(**{name: getattr(joined, name)[back] for name in by_root})


class _Searches(ABC):
    """A batch in which one player moves at every root."""

    leaves: Lines
    slots: Slots
    flows: Flows

    def __init__(self, search: GTCFR, roots: Roots, player: int, simulations: int) -> None:
        self.search, self.game, self.config, self.roots = search, search.game, search.config, roots
        self.simulations, self.player, count = simulations, player, len(roots.states)
        # Both shrink as the search grows, so that neither leaves a floor under its error.
        self.tolerance = self.config.belief_tolerance / sqrt(simulations)
        self.doubt = self.config.doubt / sqrt(simulations) if player == HIDER else 0.0
        # The seeker has one private state, so the hider has nothing to guard against.
        guarded = roots._replace(seats=np.where(roots.seats == SEEKER, SEEKER, NO_GADGET))
        self.gadget = build_gadget(self.game, guarded, self.config.gadget_share)
        self.reach, self.cfv = roots.beliefs.copy(), np.zeros_like(roots.beliefs)
        self.least = TINY * self.game.possible(roots.states)[:, HIDER]  # No range is empty.
        enter(self.gadget, self.reach)
        self.moves = moves = self.game.moves(roots.states)
        self.move_root = np.arange(count).repeat(np.diff(moves.first))
        forks = self.move_root * self.game.num_actions + moves.branch
        forks, self.move_child = np.unique(forks, return_inverse=True)
        rows, self.branches = np.divmod(forks, self.game.num_actions)
        everyone, players = np.arange(count), np.full(count, player, np.int32)
        start = Lines(roots.states, players, everyone, everyone, roots.members, np.zeros(count))
        children = extended(search, start, rows, self.branches.astype(np.int32))
        self.children = children._replace(child=np.arange(len(rows)))
        self._lay_out()

    @abstractmethod
    def _lay_out(self) -> None:
        """Set the leaves, slots and flows."""

    @abstractmethod
    def _reply(self, weight: float) -> None:
        """Let the mover answer the leaves' values, and set the roots' `cfv`."""

    @abstractmethod
    def _averages(self, total: float) -> tuple[Doubles, Doubles, Doubles]:
        """Each move's weight, and the hider's belief and values [C, H] at each child."""

    def _set_leaves(self, leaves: Lines) -> None:
        self.leaves = leaves
        self.slot_leaf, private = np.nonzero(self.game.possible(leaves.states)[:, HIDER])
        first = _firsts(self.slot_leaf, len(leaves.states))
        self.slots = Slots(first, private.astype(Index), *np.zeros((4, len(private))))

    def _dense(self, column: Doubles) -> Doubles:
        """[L, H] from [S]."""
        dense = np.zeros((len(self.leaves.states), self.game.num_private))
        dense[self.slot_leaf, self.slots.private] = column
        return dense

    def _shares(self, column: Doubles) -> Doubles:
        """[S] scaled to sum to 1 at each leaf."""
        return column / np.bincount(self.slot_leaf, column)[self.slot_leaf]

    def solve(self, seeds: Array, queries: int) -> Solution:
        config, size, has_gadget = self.config, self.game.num_private, len(self.gadget.root) > 0
        updates = ceil(round(self.simulations / config.expansions_per_update, 6))
        reach_sum, cfv_sum = np.zeros((2, len(self.reach), size))
        add_reach(self.flows, self.slots, self.reach, 1e-6)  # Play starts at random.
        self.slots.aimless[:] = self._shares(self.slots.reach_sum)
        total = 0.0
        for update in range(1, updates + 1):
            check_deadline()
            stale, beliefs = drifted(self.slots, self.doubt, self.tolerance, size)
            if len(stale):
                store_evs(
                    self.slots,
                    stale,
                    expected_values(self.search, self.leaves.take(stale), beliefs),
                )
            weight = float(update - 1) ** 2 + 1e-6
            self._reply(weight)
            total += weight
            reach_sum += weight * self.reach[:, HIDER]
            cfv_sum += weight * self.cfv[:, HIDER]
            if has_gadget:
                update_gadget(self.gadget, self.cfv, config.optimism)
                enter(self.gadget, self.reach)
            add_reach(self.flows, self.slots, self.reach, float(update) ** 2)
        self.search.spent.update(searches=len(reach_sum), regret_updates=len(reach_sum) * updates)
        reach_sum += self.least
        return self._solution(reach_sum, cfv_sum / total, total, self._sample(seeds, queries))

    def _solution(self, reach: Doubles, evs: Doubles, total: float, queries: Roots) -> Solution:
        game, moves, children, count = self.game, self.moves, self.children, len(reach)
        weights, child_reach, child_evs = self._averages(total)
        chooser = self.move_root * game.num_private + moves.private
        policy, action_values = np.zeros((2, count, game.num_private, game.num_private_actions))
        place = self.move_root, moves.private, moves.action
        policy[place] = weights / np.bincount(chooser, weights)[chooser]
        beliefs, both = _for_both(child_reach, child_evs)
        action_values[place] = both[self.move_child, self.player, moves.next_private]
        if children.intrinsic.any():
            both -= children.intrinsic[:, None, None] * [[1], [-1]] * game.possible(children.states)
        child_index = np.full((count, game.num_actions), ABSENT, np.int32)
        child_index[children.root, self.branches] = children.child
        after = Roots.known(children.states, beliefs, children.members)._replace(evs=both)
        return Solution(policy, *_for_both(reach, evs), action_values, after, child_index, queries)

    def _sample(self, seeds: Array, queries: int) -> Roots:
        """`queries` leaves of each root, with the beliefs that were last asked about."""
        leaves = self.leaves
        if not queries:
            return self.roots.take(slice(0))
        first = _firsts(leaves.root, len(seeds)).astype(np.int64)
        streams = random_streams(self.roots.states, seeds.astype(np.int64))
        draws = (streams >> np.uint64(32)).astype(np.int64)[:, None] + np.arange(queries)
        kept = (first[:-1, None] + draws % np.diff(first)[:, None]).ravel()
        kept = kept[leaves.players[kept] != TERMINAL]
        reach = self._dense(self.slots.asked)[kept]
        return Roots.known(leaves.states[kept], _beliefs(reach), leaves.members[kept])


class _Hiding(_Searches):
    """The leaves are the root's children, and the hider's private states match regrets."""

    def _lay_out(self) -> None:
        moves, size = self.moves, self.game.num_private
        self._set_leaves(self.children)
        self.slots.asked[:] = 9  # far from any belief
        ends = self.move_child * size + moves.next_private
        slot = np.searchsorted(self.slot_leaf * size + self.slots.private, ends).astype(Index)
        choosers = self.move_root * size + moves.private
        self._first = np.flatnonzero(np.diff(choosers, prepend=-1, append=-1)).astype(Index)
        widths = np.diff(self._first)
        tables = (1 / widths).repeat(widths), *np.zeros((2, len(slot)))
        self.flows = Flows(self.move_root.astype(Index), moves.private.astype(Index), slot, *tables)
        self._evs_sum = np.zeros_like(self.slots.evs)

    def _reply(self, weight: float) -> None:
        hide(self.flows, self._first, self.slots.evs, self.cfv, self.config.optimism)
        self._evs_sum += weight * self.slots.evs

    def _averages(self, total: float) -> tuple[Doubles, Doubles, Doubles]:
        """The hider knows how he plays. The seeker keeps its doubt for the searches to come."""
        belief, is_seeker = self._shares(self.slots.reach_sum), self.roots.seats != HIDER
        doubt = self.doubt * is_seeker[self.leaves.root[self.slot_leaf]]
        belief += doubt * (self.slots.aimless - belief)
        return self.flows.policy_sum, self._dense(belief), self._dense(self._evs_sum / total)


class _Seeking(_Searches):
    """The leaves are the beam's lines. The seeker takes the best for each range that the gadget
    offers, and so mixes only moves that are best replies, as in CFR-BR."""

    def _lay_out(self) -> None:
        children = self.children
        beliefs = _beliefs(self.reach[:, HIDER] + self.least)
        self._first_evs = expected_values(self.search, children, beliefs[children.root])
        leaves, evs = beam(self.search, children, self._first_evs, beliefs, self.simulations)
        self._set_leaves(leaves)
        slots, root = self.slots, leaves.root[self.slot_leaf].astype(Index)
        slots.asked[:] = beliefs[root, HIDER, slots.private]
        slots.evs[:] = evs[self.slot_leaf, slots.private]
        tables = np.ones(len(root)), *np.zeros((2, len(root)))
        self.flows = Flows(root, slots.private, np.arange(len(root), dtype=Index), *tables)
        self._first = _firsts(leaves.root, len(beliefs))
        self._weights, self._evs_sum = np.zeros(len(children.root)), np.zeros_like(self._first_evs)

    def _reply(self, weight: float) -> None:
        taken = self.leaves.child[seek(self.slots, self._first, self.reach, self.cfv)]
        self._weights[taken] += weight
        self._evs_sum[taken] += weight * self.cfv[:, HIDER]

    def _averages(self, total: float) -> tuple[Doubles, Doubles, Doubles]:
        """A move that was never taken keeps the values that the evaluator first gave it."""
        evs, taken = self._first_evs, np.flatnonzero(self._weights)
        evs[taken] = self._evs_sum[taken] / self._weights[taken, None]
        reach = self._dense(self.slots.reach_sum)[self._first[self.children.root]]
        return self._weights[self.move_child], reach, evs


def _firsts(owners: Array, count: int) -> Array:
    """[count + 1] where each owner's rows start, and the end."""
    return np.searchsorted(owners, np.arange(count + 1)).astype(Index)


def _beliefs(reach: Doubles) -> Doubles:
    """[B, 2, H] from the hider's reach."""
    beliefs = np.zeros((len(reach), 2, reach.shape[1]))
    beliefs[:, HIDER], beliefs[:, SEEKER, 0] = reach / reach.sum(axis=1, keepdims=True), 1
    return beliefs


def _for_both(reach: Doubles, evs: Doubles) -> tuple[Doubles, Doubles]:
    """Both players' beliefs and values [B, 2, H], from the hider's."""
    beliefs, both = _beliefs(reach), np.zeros((len(reach), 2, reach.shape[1]))
    both[:, HIDER], both[:, SEEKER, 0] = evs, -np.einsum("bh,bh->b", evs, beliefs[:, HIDER])
    return beliefs, both
