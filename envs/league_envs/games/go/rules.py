"""Placing a stone, capturing, counting area and listing legal moves."""

from league_base.arrays import Array, Ints, States
from league_base.jit import kernel
from league_envs.core.game import PAD
from league_envs.games.go import layout as at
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
from league_envs.games.go.layout import Layout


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
def area_lead(black: Bits, white: Bits, board: Bits) -> int:
    """Each side has its stones, and the empty points that reach only them."""
    empty = board & ~(black | white)
    return count(flood(black, empty)) - count(flood(white, empty))


@kernel(_nrt=False)
def play(states: States, actions: Ints, layout: Layout) -> None:
    """Make one legal move in each state, in place. The survey is then out of date."""
    board = from_words(layout.on_board)
    for b in range(len(states)):
        state, action = states[b], actions[b]
        if action < layout.points:
            mine_at = layout.stones_at + layout.words * state[at.MOVER]
            theirs_at = layout.stones_at + layout.words * (1 - state[at.MOVER])
            mine, theirs = load(board, state, mine_at), load(board, state, theirs_at)
            stone = single(board, layout.bit_of[action])
            store(mine | stone, state, mine_at)
            captured = captured_by(stone, theirs, board & ~(mine | theirs))
            store(theirs & ~captured, state, theirs_at)
            state[layout.rules_at + at.PRISONERS + state[at.MOVER]] += count(captured)
            if state[layout.rules_at] & at.SUICIDE_ALLOWED and not captured:
                string = flood(stone, mine)
                if not around(string) & board & ~(string | theirs):
                    store(mine & ~string, state, mine_at)
                    state[layout.rules_at + at.PRISONERS + 1 - state[at.MOVER]] += count(string)
        state[at.PASSES] = state[at.PASSES] + 1 if action == layout.points else 0
        state[at.SECOND_LAST], state[at.LAST] = state[at.LAST], action
        state[at.MOVER] ^= 1
        state[at.PLIES] += 1


@kernel(_nrt=False)
def list_legal(states: States, analyses: Array, max_plies: int, legal: Ints) -> None:
    points = legal.shape[1] - 1
    for b in range(len(states)):
        found = 0
        if states[b, at.PASSES] < 2 and states[b, at.PLIES] < max_plies:
            for point in range(points):
                legal[b, found] = point
                is_allowed = analyses[b, at.TACTIC, point] & at.OUTCOME > at.REPEATS
                found += (analyses[b, at.KIND, point] == at.EMPTY) & is_allowed
            legal[b, found] = points
            found += 1
        for slot in range(found, points + 1):
            legal[b, slot] = PAD
