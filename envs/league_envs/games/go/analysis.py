"""One pass over a new position that records what legality and every feature need.

`layout` explains the fields. Doing this once, when a state is made, keeps the other calls cheap.
"""

import numpy as np

from league_base.arrays import Array, State, States, Whole
from league_base.jit import kernel
from league_envs.games.go import layout as at
from league_envs.games.go.bitboard import (
    Bits,
    around,
    count,
    fingerprint,
    first,
    first_bit,
    flood,
    from_words,
    inner,
    load,
    nothing,
    rest,
    store,
    width,
)
from league_envs.games.go.layout import Layout
from league_envs.games.go.reading import (
    LADDER_STEPS,
    eye_space,
    eyeless,
    grade,
    health,
    is_caught,
    links,
    nearer,
)
from league_envs.games.go.rules import area_lead, captured_by


def analyse(states: States, layout: Layout) -> None:
    """Bring each state's survey, area, komi and latest hash up to date, in place."""
    stack = np.empty(2 * (LADDER_STEPS + 2) * layout.words, dtype=np.int64)
    joined = np.zeros(layout.points * layout.words, dtype=np.int64)
    _analyse(states, at.analysis_of(states, layout), layout, stack, joined)


@kernel(_nrt=False)
def _analyse(states: States, analyses: Array, layout: Layout, stack: Array, joined: Array) -> None:
    board, point_of = from_words(layout.on_board), layout.point_of
    for b in range(len(states)):
        state, cells = states[b], analyses[b]
        kind, tactic = cells[at.KIND], cells[at.TACTIC]
        for word in range(layout.span // 8, layout.stones_at):
            state[np.uint64(word)] = 0
        black = load(board, state, layout.stones_at)
        white = load(board, state, layout.stones_at + layout.words)
        used_at = layout.stones_at + 2 * layout.words
        used = load(board, state, used_at) | black | white
        store(used, state, used_at)
        state[layout.hashes_at + state[at.PLIES]] = fingerprint(black, white)
        state[at.AREA] = area_lead(black, white, board)
        state[at.KOMI] = _area_komi(state, layout.rules_at, count(black) - count(white))

        mine, theirs = (white, black) if state[at.MOVER] else (black, white)
        _paint(kind, point_of, mine, np.intp(at.MINE))
        _paint(kind, point_of, theirs, np.intp(at.THEIRS))
        kind[layout.points] = at.EDGE
        my_lost = _my_strings(tactic, point_of, mine, theirs, board, stack, joined)
        their_lost, captures = _their_strings(tactic, point_of, mine, theirs, board, stack)
        _outcomes(tactic, point_of, mine, theirs, board, captures, joined)
        # A board can come round again only by a stone on a point that has held one.
        _ban_repeats(state, tactic, layout, mine, theirs, used & ~(mine | theirs), captures)
        if state[layout.rules_at] & at.SUICIDE_ALLOWED:
            _allow_suicides(state, tactic, layout, mine, theirs)
        _clusters(cells, point_of, mine, theirs, my_lost | their_lost, board)


@inner
def _area_komi(state: State, rules_at: int, stone_lead: int) -> int:
    """Networks know only area. Territory is area less a point for each stone that was played.

    Black's latest stone is left out until White has answered, so that komi holds steady.
    """
    points = state[rules_at + at.BONUS]
    if state[rules_at] & at.TERRITORY:
        prisoners = state[rules_at + at.PRISONERS] - state[rules_at + at.PRISONERS + 1]
        points += stone_lead - prisoners - state[at.MOVER]
    return state[rules_at + at.STATED_KOMI] + 2 * points


@inner
def _paint(field: Array, point_of: Array, points: Bits, value: Whole) -> None:
    while points:
        field[point_of[first_bit(points)]] |= value
        points = rest(points)


@inner
def _classify(
    string: Bits, liberties: Bits, own: Bits, others: Bits, board: Bits, stack: Array
) -> tuple[int, Bits]:
    """A string's TACTIC, and the ataris that would catch it."""
    number, catches = count(liberties), nothing(board)
    liberty_class = min(number + 1, at.MANY)
    if number == 1:
        is_lost = is_caught(string, own, others, board, stack)
        liberty_class = at.CAUGHT_IN_ATARI if is_lost else at.IN_ATARI
    elif number == 2:
        for atari in (first(liberties), rest(liberties)):
            if is_caught(string, own, others | atari, board, stack):
                liberty_class = at.CAUGHT_WITH_TWO
                catches |= atari
    return at.SIZES * liberty_class + (count(string) > 1) + (count(string) > 3), catches


@inner
def _my_strings(
    tactic: Array,
    point_of: Array,
    mine: Bits,
    theirs: Bits,
    board: Bits,
    stack: Array,
    joined: Array,
) -> Bits:
    """Returns the stones that cannot be saved. `joined` gathers the strings beside each point."""
    empty, unseen = board & ~(mine | theirs), mine
    lost = once = twice = nothing(board)
    while unseen:
        string = flood(first(unseen), mine)
        unseen &= ~string
        liberties = around(string) & empty
        code, _ = _classify(string, liberties, mine, theirs, board, stack)
        _paint(tactic, point_of, string, code)
        if code // at.SIZES == at.CAUGHT_IN_ATARI:
            lost |= string
        twice |= once & liberties
        once |= liberties
        while liberties:
            slot = point_of[first_bit(liberties)] * width(board)
            store(load(board, joined, slot) | string, joined, slot)
            liberties = rest(liberties)
    _paint(tactic, point_of, twice, np.intp(at.JOINS))
    return lost


@inner
def _their_strings(
    tactic: Array, point_of: Array, mine: Bits, theirs: Bits, board: Bits, stack: Array
) -> tuple[Bits, Bits]:
    """Returns the stones that the mover can take, and the moves that capture at once."""
    empty, unseen = board & ~(mine | theirs), theirs
    lost = once = twice = captures = ladders = nothing(board)
    while unseen:
        string = flood(first(unseen), theirs)
        unseen &= ~string
        liberties = around(string) & empty
        code, catches = _classify(string, liberties, theirs, mine, board, stack)
        _paint(tactic, point_of, string, code)
        if code // at.SIZES <= at.CAUGHT_WITH_TWO:
            lost |= string
        if not rest(liberties):
            captures |= liberties
        ladders |= catches
        twice |= once & liberties
        once |= liberties
    _paint(tactic, point_of, twice, np.intp(at.SPLITS))
    _paint(tactic, point_of, ladders, np.intp(at.STARTS_LADDER))
    return lost, captures


@inner
def _outcomes(
    tactic: Array,
    point_of: Array,
    mine: Bits,
    theirs: Bits,
    board: Bits,
    captures: Bits,
    joined: Array,
) -> None:
    """What a stone on each empty point would capture, and the liberties that it would have."""
    empty = unseen = board & ~(mine | theirs)
    while unseen:
        stone, point = first(unseen), point_of[first_bit(unseen)]
        unseen = rest(unseen)
        string = load(board, joined, point * width(board)) | stone
        store(nothing(board), joined, point * width(board))
        free, code = empty & ~stone, 0
        if stone & captures:
            captured = captured_by(stone, theirs, empty)
            free |= captured
            code = at.CAPTURES + at.CAPTURES_MORE * (count(captured) > 1)
        liberties = count(around(string) & free)
        is_lone_self_atari = (liberties == 1) & (string == stone)
        outcome = min(at.SELF_ATARI + liberties - 1, at.GETS_MANY) - is_lone_self_atari
        tactic[point] |= code + outcome * (liberties > 0)


@inner
def _ban_repeats(
    state: State,
    tactic: Array,
    layout: Layout,
    mine: Bits,
    theirs: Bits,
    suspects: Bits,
    captures: Bits,
) -> None:
    empty = from_words(layout.on_board) & ~(mine | theirs)
    hashes = state[layout.hashes_at : layout.hashes_at + state[at.PLIES]]
    while suspects:
        stone, point = first(suspects), layout.point_of[first_bit(suspects)]
        suspects = rest(suspects)
        left = theirs & ~captured_by(stone, theirs, empty) if stone & captures else theirs
        black, white = (left, mine | stone) if state[at.MOVER] else (mine | stone, left)
        wanted, seen = fingerprint(black, white), 0
        for ply in range(len(hashes)):
            seen += hashes[ply] == wanted
        if seen and _is_banned(hashes, wanted, state[layout.rules_at]):
            tactic[point] = tactic[point] & ~at.OUTCOME | at.REPEATS


@inner
def _allow_suicides(state: State, tactic: Array, layout: Layout, mine: Bits, theirs: Bits) -> None:
    """Those of two stones or more. A lone stone's would leave the board as it is."""
    empty = from_words(layout.on_board) & ~(mine | theirs)
    hashes = state[layout.hashes_at : layout.hashes_at + state[at.PLIES]]
    suspects = empty & around(mine) & ~around(empty)
    while suspects:
        stone, point = first(suspects), layout.point_of[first_bit(suspects)]
        suspects = rest(suspects)
        if tactic[point] & at.OUTCOME == at.SUICIDE:
            left = mine & ~flood(stone, mine)
            wanted = fingerprint(theirs, left) if state[at.MOVER] else fingerprint(left, theirs)
            is_banned = len(hashes) > 0 and _is_banned(hashes, wanted, state[layout.rules_at])
            tactic[point] |= at.REPEATS if is_banned else at.SELF_ATARI


@inner
def _is_banned(hashes: Array, repeated: int, rules: int) -> bool:
    """Simple ko bans the board before the last move; situational, any that this side left."""
    stop = len(hashes) - 2 if rules & at.SIMPLE_KO else -1
    for ply in range(len(hashes) - 1, stop, -2 if rules & at.SITUATIONAL_KO else -1):
        if hashes[ply] == repeated:
            return True
    return False


@inner
def _clusters(
    cells: Array, point_of: Array, mine: Bits, theirs: Bits, lost: Bits, board: Bits
) -> None:
    """Health and owners, on the board as it would be without lost stones and eyeless clusters."""
    my_kept, their_kept = mine & ~lost, theirs & ~lost
    my_first, their_first = nearer(my_kept, their_kept, board)
    my_weak = eyeless(my_first, my_kept, their_kept, board)
    their_weak = eyeless(their_first, their_kept, my_kept, board)
    my_kept, their_kept = my_kept & ~my_weak, their_kept & ~their_weak
    my_space, their_space = nearer(my_kept, their_kept, board)
    _paint(cells[at.OWNER], point_of, my_kept | my_space, np.intp(at.MINE))
    _paint(cells[at.OWNER], point_of, their_kept | their_space, np.intp(at.THEIRS))
    for field, stones, kept, others, space, weak, first_space in (
        (at.MY_REACH, mine, my_kept, their_kept, my_space, my_weak, my_first),
        (at.THEIR_REACH, theirs, their_kept, my_kept, their_space, their_weak, their_first),
    ):
        has_room = flood(around(first_space) & weak, weak)
        _paint(cells[field], point_of, weak & ~has_room, np.intp(1))
        _paint(cells[field], point_of, has_room, np.intp(2))
        little, some, much = _healths(cells[field], point_of, kept, others, space, board)
        by_grade = much, some, little, stones & ~(little | some | much)
        _reaches(cells[field], point_of, by_grade, board & ~(mine | theirs))


@inner
def _healths(
    reach: Array, point_of: Array, own: Bits, others: Bits, space: Bits, board: Bits
) -> tuple[Bits, Bits, Bits]:
    """Mark each cluster's stones with its health. Returns the stones of grades 1, 2 and 3."""
    eyes, linked = eye_space(space, own, others, board), links(space, own, others, board)
    little = some = much = nothing(board)
    while own:
        cluster = flood(first(own), linked)
        stones, cluster_health = cluster & own, health(cluster & eyes)
        own &= ~cluster
        _paint(reach, point_of, stones, cluster_health)
        if grade(cluster_health) == 1:
            little |= stones
        elif grade(cluster_health) == 2:
            some |= stones
        else:
            much |= stones
    return little, some, much


@inner
def _reaches(
    reach: Array, point_of: Array, healthiest_first: tuple[Bits, ...], empty: Bits
) -> None:
    much, some, little, none = healthiest_first
    for steps in range(at.RANGE):
        much = around(much) & empty
        some = around(some) & empty & ~much
        little = around(little) & empty & ~(much | some)
        none = around(none) & empty & ~(much | some | little)
        empty &= ~(much | some | little | none)
        for its_grade, points in enumerate((none, little, some, much)):
            _paint(reach, point_of, points, 1 + at.GRADES * steps + its_grade)
