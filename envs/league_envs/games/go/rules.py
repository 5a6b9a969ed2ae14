"""Placing a stone, capturing, counting area and listing legal moves."""

from league_base.arrays import Array, Ints, States
from league_base.jit import kernel
from league_envs.core.game import PAD
from league_envs.games.go.bitboard import (
    Bits,
    around,
    count,
    first,
    flood,
    from_words,
    inner,
    load,
    nothing,
    single,
    store,
)
from league_envs.games.go.layout import (
    EMPTY,
    KIND,
    LAST,
    MOVER,
    OUTCOME,
    PASSES,
    PLIES,
    REPEATS,
    SECOND_LAST,
    TACTIC,
    Layout,
)


@inner
def captured_by(stone: Bits, theirs: Bits, empty: Bits) -> Bits:
    """The opposing stones that have no liberty once `stone` is placed."""
    breathing = around(empty & ~stone)
    suspects = around(stone) & theirs & ~breathing
    captured = nothing(stone)
    while suspects:
        string = flood(first(suspects), theirs)
        if not string & breathing:
            captured |= string
        suspects &= ~string
    return captured


@inner
def area_lead(black: Bits, white: Bits, empty: Bits) -> int:
    """Tromp-Taylor: each side's stones and the empty points that reach only them."""
    return count(flood(black, empty)) - count(flood(white, empty))


@kernel(_nrt=False)
def play(states: States, actions: Ints, layout: Layout) -> None:
    """Make one legal move in each state, in place. The survey is then out of date."""
    board = from_words(layout.on_board)
    for b in range(len(states)):
        state, action = states[b], actions[b]
        if action < layout.points:
            mine_at = layout.stones_at + layout.words * state[MOVER]
            theirs_at = layout.stones_at + layout.words * (1 - state[MOVER])
            mine, theirs = load(board, state, mine_at), load(board, state, theirs_at)
            stone = single(board, layout.bit_of[action])
            store(mine | stone, state, mine_at)
            store(theirs & ~captured_by(stone, theirs, board & ~(mine | theirs)), state, theirs_at)
        state[PASSES] = state[PASSES] + 1 if action == layout.points else 0
        state[SECOND_LAST], state[LAST] = state[LAST], action
        state[MOVER] ^= 1
        state[PLIES] += 1


@kernel(_nrt=False)
def list_legal(states: States, analyses: Array, max_plies: int, legal: Ints) -> None:
    points = legal.shape[1] - 1
    for b in range(len(states)):
        found = 0
        if states[b, PASSES] < 2 and states[b, PLIES] < max_plies:
            for point in range(points):
                legal[b, found] = point
                is_allowed = analyses[b, TACTIC, point] & OUTCOME > REPEATS
                found += (analyses[b, KIND, point] == EMPTY) & is_allowed
            legal[b, found] = points
            found += 1
        for slot in range(found, points + 1):
            legal[b, slot] = PAD
