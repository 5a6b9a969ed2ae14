"""The count: which stones are dead, and whose each point is, as players judge a stopped game.

The board is played out many times, and a string is dead if its points tend to end as the
opponent's. The same position always gets the same count, and search scores its endings by it.
"""

from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Bools, Doubles, Floats, State, States, Whole
from league_base.jit import kernel
from league_envs.games.go import layout as at
from league_envs.games.go.bitboard import (
    Bits,
    around,
    count,
    first,
    first_bit,
    flood,
    from_words,
    inner,
    load,
    nothing,
    rest,
)
from league_envs.games.go.layout import Layout
from league_envs.games.go.playout import play_out
from league_envs.games.go.rules import area_lead

# What the first playouts all agree on is final. That is often enough to name the winner.
_FIRST_PLAYOUTS, _PLAYOUTS = 12, 128
_PREVIEW_PLAYOUTS = 4
NEEDS_JUDGING = at.DEAD_STONES_REMOVED | at.TERRITORY
_PREVIEW, _WINNER, _EVERYTHING = range(3)
# A string is dead if its side's mean ownership of it, from -1 to 1, is below _DEAD. The bar rises
# with the strength of the rivals that share its space, since the players saw no more to play for.
_DEAD, _PRESSURE = -0.3, 0.5
_SURE = 0.5
_MOST_OPEN = 0.2  # With more of the board than this, an unfinished game has no count.


class Judgement(NamedTuple):
    """Arrays are [points]. Black is +1, and White -1."""

    dead: Bools
    seki: Bools  # The stones, and their eyes.
    ownership: Doubles  # The mean over the playouts.
    owners: Array  # Whose point it is in the count; 0 for nobody's.
    doubtful: Bools  # Where the playouts do not bear `owners` out.
    scores: list[int]  # Black's and White's, before komi.
    lead: float  # Black's, komi included.
    played_out_lead: float  # Its mean if the game went on.
    is_countable: bool  # The game is over, or little is left open.

    @property
    def is_settled(self) -> bool:
        return not self.doubtful.any()


def judge(layout: Layout, state: State) -> Judgement:
    state, rules = np.ascontiguousarray(state), state[layout.rules_at :]
    tallies, marks = _room(layout.points)
    lead = _count(state, layout, tallies, marks, _EVERYTHING) / 2
    blacks, whites, dead, seki = marks > 0
    ownership, owners = (tallies[0] - tallies[1]) / _PLAYOUTS, blacks.astype(int) - whites
    is_shared = tallies.min(axis=0) > _SURE * _PLAYOUTS
    doubtful = is_open = np.where(owners == 0, ~is_shared, owners * ownership < _SURE)
    if not rules[at.FLAGS] & at.DEAD_STONES_REMOVED:  # A stone that could be captured counts.
        is_open = doubtful & (abs(ownership) < _SURE)
    is_countable = bool(at.is_over(state, layout) or is_open.mean() <= _MOST_OPEN)
    counted, scores = owners, np.array([0, rules[at.BONUS]])
    if rules[at.FLAGS] & at.TERRITORY:
        colours = at.colours_of(state, layout)
        is_alive = (colours != at.NOBODY) & ~dead
        owners = owners * (is_alive | ~seki)
        counted = owners * ~is_alive
        scores = rules[at.PRISONERS :][:2] + np.bincount(1 - colours[dead], minlength=2)
    scores = np.add(scores, [(counted > 0).sum(), (counted < 0).sum()]).tolist()
    leads = lead, float(ownership.sum() - state[at.KOMI] / 2)
    return Judgement(dead, seki, ownership, owners, doubtful, scores, *leads, is_countable)


@kernel
def payoffs(layout: Layout, states: States) -> Floats:
    """Black's. Where the rules need a judgement it is the sign of its lead, found more quickly."""
    found = np.zeros(len(states), np.float32)
    for row, state in enumerate(states):
        if state[at.PASSES] < 2 and state[at.PLIES] != layout.max_plies:
            continue
        lead = 2 * state[at.AREA] - state[at.KOMI]
        if state[layout.rules_at] & NEEDS_JUDGING:
            tallies, marks = _room(layout.points)
            lead = _count(state, layout, tallies, marks, np.intp(_WINNER))
        found[row] = np.sign(lead)
    return found


@kernel
def preview_counts(layout: Layout, states: States) -> None:
    """After one pass, take plainly dead stones out of AREA, in place, if the rules remove them.

    A network reads there who would win by a second pass.
    """
    for state in states:
        if state[at.PASSES] == 1 and state[layout.rules_at] & at.DEAD_STONES_REMOVED:
            tallies, marks = _room(layout.points)
            lead = _count(state, layout, tallies, marks, np.intp(_PREVIEW))
            state[at.AREA] = (lead + state[at.KOMI]) // 2


@kernel
def _room(points: int) -> tuple[Array, Array]:
    return np.zeros((2, points), np.int64), np.zeros((4, points), np.int64)


@kernel(_nrt=False)
def _count(state: State, layout: Layout, tallies: Array, marks: Array, wanted: Whole) -> int:
    """Black's lead in half points. For _EVERYTHING, `marks` gets four sets of points."""
    board = from_words(layout.on_board)
    black = load(board, state, layout.stones_at)
    white = load(board, state, layout.stones_at + layout.words)
    stones, rules = black | white, state[layout.rules_at]
    komi = state[at.KOMI] + 2 * (state[at.MOVER] if rules & at.TERRITORY else 0)
    seeds = range(_PREVIEW_PLAYOUTS if wanted == _PREVIEW else _FIRST_PLAYOUTS)
    blacks, whites, shared = _tally(black, white, layout, tallies, seeds)
    dead = unsure = nothing(board)
    if black and white and rules & at.DEAD_STONES_REMOVED:
        dead = _strings_within(black, whites) | _strings_within(white, blacks)
        unsure = stones & ~(dead | _strings_within(black, blacks) | _strings_within(white, whites))
    if wanted == _PREVIEW:
        return 2 * area_lead(black & ~dead, white & ~dead, board) - komi
    if wanted == _WINNER and not (shared and rules & at.TERRITORY):
        least = 2 * area_lead(black & ~(dead | unsure), white & ~dead, board) - komi
        most = 2 * area_lead(black & ~dead, white & ~(dead | unsure), board) - komi
        if np.sign(least) == np.sign(most):
            return least
    _tally(black, white, layout, tallies, range(_FIRST_PLAYOUTS, _PLAYOUTS))
    dead |= _dead_among(unsure & black, white, board & ~stones, layout, tallies[0], tallies[1])
    dead |= _dead_among(unsure & white, black, board & ~stones, layout, tallies[1], tallies[0])
    black, white, empty = black & ~dead, white & ~dead, board & ~(stones & ~dead)
    blacks, whites = flood(black, empty), flood(white, empty)
    beside = around(shared & blacks & whites)
    black_seki = flood(beside & black, blacks & ~whites)
    white_seki = flood(beside & white, whites & ~blacks)
    for row, points in enumerate((blacks, whites, dead, black_seki | white_seki)):
        _add(marks[row], layout, points)
    lead = count(blacks) - count(whites)
    if rules & at.TERRITORY:  # The eyes of a seki are nobody's territory.
        lead -= count(black_seki & empty) - count(white_seki & empty)
    return 2 * lead - komi


@inner
def _tally(
    black: Bits, white: Bits, layout: Layout, tallies: Array, seeds: range
) -> tuple[Bits, Bits, Bits]:
    """Add the points that each side reaches at the end of each playout to its row of `tallies`.

    Returns those that are always Black's, always White's, and mostly reached by both.
    """
    board = blacks = whites = from_words(layout.on_board)
    for seed in seeds:
        one, other = (white, black) if seed % 2 else (black, white)
        one, other = play_out(one, other, board, seed)
        empty = board & ~(one | other)
        by_black, by_white = (other, one) if seed % 2 else (one, other)
        by_black, by_white = flood(by_black, empty), flood(by_white, empty)
        _add(tallies[0], layout, by_black)
        _add(tallies[1], layout, by_white)
        blacks &= by_black & ~by_white
        whites &= by_white & ~by_black
    shared, unseen = nothing(board), board & ~(blacks | whites)
    while unseen:
        point = layout.point_of[first_bit(unseen)]
        if tallies[0, point] + tallies[1, point] > (1 + _SURE) * seeds.stop:
            shared |= first(unseen)
        unseen = rest(unseen)
    return blacks, whites, shared


@inner
def _dead_among(
    unsure: Bits, others: Bits, empty: Bits, layout: Layout, ours: Array, theirs: Array
) -> Bits:
    dead = nothing(empty)
    while unsure:
        string = flood(first(unsure), unsure)
        unsure &= ~string
        rivals = around(flood(string, empty) & empty) & others
        strength = max(0.0, _mean_ownership(rivals, layout, theirs, ours)) if rivals else 0.0
        if _mean_ownership(string, layout, ours, theirs) < _DEAD + _PRESSURE * strength:
            dead |= string
    return dead


@inner
def _mean_ownership(points: Bits, layout: Layout, ours: Array, theirs: Array) -> float:
    total, size = 0, count(points)
    while points:
        point = layout.point_of[first_bit(points)]
        total += ours[point] - theirs[point]
        points = rest(points)
    return total / (size * _PLAYOUTS)


@inner
def _add(row: Array, layout: Layout, points: Bits) -> None:
    while points:
        row[layout.point_of[first_bit(points)]] += 1
        points = rest(points)


@inner
def _strings_within(stones: Bits, area: Bits) -> Bits:
    return stones & ~flood(stones & ~area, stones)
