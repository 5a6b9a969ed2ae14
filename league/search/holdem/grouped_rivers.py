"""What the river's betting adds to a turn's showdowns, from a small copy of every river.

On each river the hands are pooled into bands of strength, and a band chooses as one. Bands block
nothing, so a showdown is a running sum, and the 48 rivers lie side by side in the vector lanes.
The showdown of the bands is then taken off again, so that the hands' own can stand in its place.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from league.solvers.spot.cfr import Pass, Tables, Workspace, aligned
from league.solvers.spot.passes import RESPOND
from league.solvers.spot.simd import LANES, load, spread, store, transpose
from league.solvers.spot.tree import Round
from league_base.arrays import Array, Doubles, Floats
from league_base.jit import kernel
from league_envs.games.holdem.betting import BOARD, TURN
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.equities import WIDTH, completed_ranking, completions, matchups_on
from league_envs.games.holdem.evaluator import LIVE_HANDS, Ranking
from league_envs.games.holdem.sizing import Sizing

RIVERS = 48
_MEETINGS = (
    46 * 46 / RIVERS
)  # A hand sees 46 rivers, and each of them blocks 2 in 48 of the others.
_CORRECTED_EVERY = 6  # updates. The hands' own showdown costs as much as all the bands' betting.


class Forecast(NamedTuple):
    """What a turn's search expects of the rivers."""

    deals: Array  # [L]
    boards: Array  # [48]
    hands: Array  # [48, 1081] weakest first
    ends: Array  # [48, K]
    added: Floats  # [2, L, K, 48] in chips, by each band's best play

    def over_showdown(self, player: int, deal: int, board: int) -> Doubles:
        """[H] what the betting on this river adds to each hand's expected value."""
        river, by_hand = int(np.argmax(self.boards == board)), np.zeros(HANDS)
        by_band = self.added[player, np.argmax(self.deals == deal), :, river]
        by_hand[self.hands[river]] = by_band.repeat(np.diff(self.ends[river], prepend=0))
        return by_hand


class GroupedRivers:
    """The river after each of the turn's `deals`. Bands follow `weights` [H], the hands in play."""

    def __init__(
        self, turn: Round, deals: Array, sizing: Sizing, weights: Floats, bands: int
    ) -> None:
        board, tree = int(turn.states[0, BOARD]), turn.after_deal(deals, sizing)
        self._matchups, ranking = matchups_on(board), completed_ranking(board)
        self._bands = ranking.hands, _band_ends(ranking, weights, bands)
        self._tables, width = Tables(tree, [bands * RIVERS] * 2), bands * RIVERS
        self._tables.allocate(Workspace(tree, width))
        self._stakes = tree.stakes[: tree.roots].astype(np.float32)
        self._scratch = aligned(WIDTH * LANES), aligned(width * LANES)
        ends, roots = np.flatnonzero(tree.states[:, TURN] < 0), np.arange(tree.roots)
        self._endings = [
            (tree.decisions.source[1 - player, ends], ends, *tree.payoffs(player, ends))
            for player in range(2)
        ]
        self._unplayed = roots, roots, *tree.payoffs(0, roots)
        self._shown = aligned(tree.roots, width)
        self._corrections, self._updates = aligned(2, tree.roots, WIDTH), [count(), count()]
        added = np.zeros((2, tree.roots, bands, RIVERS), np.float32)
        self.forecast = Forecast(deals, completions(board), *self._bands, added)

    def values(self, walk: Pass, reach: Floats, met: Floats) -> Floats:
        player, tables, work = walk.player, self._tables, self._tables.work
        opposing = work.reach[1 - player]
        _pool(*self._bands, reach, opposing, *self._scratch)
        tables.descend(walk)
        _settle(*self._endings[player], opposing, work.values)
        pooled, scale = tables.ascend(walk), 1 / (_MEETINGS * reach.sum(axis=1)[:, None] + 1e-20)
        evs = self._by_hand(pooled) * scale
        if not walk.weight or next(self._updates[player]) % _CORRECTED_EVERY == 0:
            _settle(*self._unplayed, opposing, self._shown)
            exact = (
                self._stakes[:, None]
                * self._matchups.against(reach)
                / np.maximum(met, 1e-4 / (_MEETINGS * scale))
            )
            correction = exact - self._by_hand(self._shown) * scale
            if walk.mode == RESPOND:
                self._note(player, pooled - self._shown, opposing[: len(reach)])
            if not walk.weight:
                return met * (evs + correction)
            self._corrections[player] = correction
        return met * (evs + self._corrections[player])

    def _by_hand(self, pooled: Floats) -> Floats:
        values = np.empty((len(pooled), WIDTH), np.float32)
        _share_out(*self._bands, pooled, values, *self._scratch)
        return values

    def _note(self, player: int, added: Floats, opposing: Floats) -> None:
        shape = self.forecast.added.shape[1:]
        totals = opposing.reshape(shape).sum(axis=1, keepdims=True) + 1e-20
        self.forecast.added[player] = added.reshape(shape) / totals


@kernel
def _band_ends(ranking: Ranking, weights: Floats, bands: int) -> Array:
    """[48, K] where each band ends, weakest first. They narrow toward the top, and part no tie."""
    ends = np.full((RIVERS, bands), LIVE_HANDS, np.uint32)
    for river in range(RIVERS):
        hands, left = ranking.hands[river], 0.0
        for hand in hands:
            left += weights[hand]
        start = 0
        for band in range(bands - 1):
            # What is left falls as the square of the bands that are left.
            wanted, taken = left * (1 - (1 - 1 / (bands - band)) ** 2), 0.0
            while start < LIVE_HANDS:
                end, tied = int(ranking.ends[river, start]), 0.0
                for hand in hands[start:end]:
                    tied += weights[hand]
                if taken and taken + tied / 2 > wanted:
                    break
                start, taken = end, taken + tied
            ends[river, band], left = start, left - taken
    return ends


@kernel
def _pool(
    hands: Array, ends: Array, reach: Floats, pooled: Floats, by_hand: Floats, by_band: Floats
) -> None:
    """Sum each row of `reach` into its bands. The lanes hold 16 rows."""
    block, width = np.arange(LANES) * LANES, pooled.shape[1]
    for first in range(0, len(reach), LANES):
        rows = np.minimum(np.arange(first, first + LANES), len(reach) - 1)
        sources, targets = rows * WIDTH, rows * width
        for hand in range(0, WIDTH, LANES):
            transpose(reach, sources, hand, by_hand, block, hand * LANES)
        for river in range(RIVERS):
            start = np.uint32(0)
            for band in range(ends.shape[1]):
                total = spread(0)
                for place in range(start, ends[river, band]):
                    total += load(by_hand, hands[river, place] * LANES)
                store(by_band, (band * RIVERS + river) * LANES, total)
                start = ends[river, band]
        for column in range(0, width, LANES):
            transpose(by_band, block, column * LANES, pooled, targets, column)


@kernel
def _share_out(
    hands: Array, ends: Array, pooled: Floats, values: Floats, by_hand: Floats, by_band: Floats
) -> None:
    """Give each hand the sum of its bands over the rivers."""
    block, width = np.arange(LANES) * LANES, pooled.shape[1]
    for first in range(0, len(values), LANES):
        rows = np.minimum(np.arange(first, first + LANES), len(values) - 1)
        sources, targets = rows * width, rows * WIDTH
        for column in range(0, width, LANES):
            transpose(pooled, sources, column, by_band, block, column * LANES)
        by_hand[:] = 0
        for river in range(RIVERS):
            start = np.uint32(0)
            for band in range(ends.shape[1]):
                value = load(by_band, (band * RIVERS + river) * LANES)
                for place in range(start, ends[river, band]):
                    at = hands[river, place] * LANES
                    store(by_hand, at, load(by_hand, at) + value)
                start = ends[river, band]
        for hand in range(0, WIDTH, LANES):
            transpose(by_hand, block, hand * LANES, values, targets, hand)


@kernel
def _settle(
    sources: Array, nodes: Array, shown: Array, folded: Array, reach: Floats, values: Floats
) -> None:
    width = reach.shape[1]
    for ending in range(len(nodes)):
        source, target, stake = (
            sources[ending] * width,
            nodes[ending] * width,
            spread(shown[ending]),
        )
        for lane in range(0, RIVERS, LANES):
            total = spread(0)
            for column in range(lane, width, RIVERS):
                total += load(reach, source + column)
            won = total * (spread(folded[ending]) - stake)  # by a band below all the others
            for column in range(lane, width, RIVERS):
                tied = stake * load(reach, source + column)
                store(values, target + column, won + tied)
                won += tied + tied
