"""One pass over a new position that records what legality and every feature need.

`layout` explains the fields. Doing this once, when a state is made, keeps the other calls cheap.
"""

import numpy as np

from league_base.arrays import Array, State, States
from league_base.jit import kernel
from league_envs.games.go import layout as at
from league_envs.games.go.bitboard import (
    ROW_BYTES,
    Bits,
    around,
    copy_row,
    count,
    fingerprint,
    first,
    first_bit,
    flood,
    from_words,
    inner,
    load,
    nothing,
    paint,
    rest,
    store,
    stride,
    thrice_around,
    twice_around,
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


@kernel
def analyse(states: States, layout: Layout) -> None:
    """Bring each state's survey, area, komi and latest hash up to date, in place."""
    stack, bits = np.empty(2 * (LADDER_STEPS + 2) * layout.words, np.int64), 64 * layout.words
    joined = np.zeros(bits * layout.words, np.int64)
    cells = np.empty((at.THEIR_REACH + 2, bits), np.uint8)  # The last row stays blank.
    packed = np.empty(layout.stones_at + ROW_BYTES, np.int64)
    _analyse(states, layout, cells, stack, joined, packed, packed.view(np.uint8))


@inner
def _analyse(
    states: States,
    layout: Layout,
    cells: Array,
    stack: Array,
    joined: Array,
    packed: Array,
    packed_bytes: Array,
) -> None:
    """The survey is made in `cells`, with a byte for each bit of a bitboard, and then packed."""
    board, kind, tactic = from_words(layout.on_board), cells[at.KIND], cells[at.TACTIC]
    for b in range(len(states)):
        state = states[b]
        for field in range(np.uint64(at.KIND), np.uint64(len(cells))):
            for bit in range(np.uint64(64 * width(board))):
                cells[field, bit] = 0
        black = load(board, state, layout.stones_at)
        white = load(board, state, layout.stones_at + layout.words)
        used_at = layout.stones_at + 2 * layout.words
        used = load(board, state, used_at) | black | white
        store(used, state, used_at)
        state[layout.hashes_at + state[at.PLIES]] = fingerprint(black, white)
        state[at.AREA] = area_lead(black, white, board)
        state[at.KOMI] = _area_komi(state, layout.rules_at, count(black) - count(white))

        mine, theirs = (white, black) if state[at.MOVER] else (black, white)
        paint(kind, mine, at.MINE)
        paint(kind, theirs, at.THEIRS)
        my_lost = _my_strings(tactic, mine, theirs, board, stack, joined)
        their_lost, captures = _their_strings(tactic, mine, theirs, board, stack)
        _outcomes(tactic, mine, theirs, board, captures, joined)
        # A board can come round again only by a stone on a point that has held one.
        _ban_repeats(state, tactic, layout, mine, theirs, used & ~(mine | theirs), captures)
        if state[layout.rules_at] & at.SUICIDE_ALLOWED:
            _allow_suicides(state, tactic, layout, mine, theirs)
        _clusters(cells, mine, theirs, my_lost | their_lost, board)
        _pack(cells, layout, board, packed_bytes)
        for word in range(np.uint64(layout.span // 8), np.uint64(layout.stones_at)):
            state[word] = packed[word]


@inner
def _pack(cells: Array, layout: Layout, board: Bits, packed: Array) -> None:
    """Into a byte for each point. Each copy runs on past its row, and the next one covers that."""
    size, bits = np.intp(np.sqrt(layout.points)), cells.shape[1]
    for field in range(at.KIND, at.THEIR_REACH + 1):
        start = field * layout.span
        for row in range(size):
            copy_row(
                cells, field * bits + (row + 1) * stride(board) + 1, packed, start + row * size
            )
        copy_row(cells, (len(cells) - 1) * bits, packed, start + layout.points)
    packed[at.KIND * layout.span + layout.points] = at.EDGE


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
        paint(tactic, string, code)
        if code // at.SIZES == at.CAUGHT_IN_ATARI:
            lost |= string
        twice |= once & liberties
        once |= liberties
        while liberties:
            slot = np.intp(first_bit(liberties)) * width(board)
            store(load(board, joined, slot) | string, joined, slot)
            liberties = rest(liberties)
    paint(tactic, twice, at.JOINS)
    return lost


@inner
def _their_strings(
    tactic: Array, mine: Bits, theirs: Bits, board: Bits, stack: Array
) -> tuple[Bits, Bits]:
    """Returns the stones that the mover can take, and the moves that capture at once."""
    empty, unseen = board & ~(mine | theirs), theirs
    lost = once = twice = captures = ladders = nothing(board)
    while unseen:
        string = flood(first(unseen), theirs)
        unseen &= ~string
        liberties = around(string) & empty
        code, catches = _classify(string, liberties, theirs, mine, board, stack)
        paint(tactic, string, code)
        if code // at.SIZES <= at.CAUGHT_WITH_TWO:
            lost |= string
        if not rest(liberties):
            captures |= liberties
        ladders |= catches
        twice |= once & liberties
        once |= liberties
    paint(tactic, twice, at.SPLITS)
    paint(tactic, ladders, at.STARTS_LADDER)
    return lost, captures


@inner
def _outcomes(
    tactic: Array,
    mine: Bits,
    theirs: Bits,
    board: Bits,
    captures: Bits,
    joined: Array,
) -> None:
    """What a stone on each empty point would capture, and the liberties that it would have."""
    empty = board & ~(mine | theirs)
    unseen = empty & (around(mine) | captures)
    lone, two = empty & ~unseen, twice_around(empty)
    three, four = thrice_around(empty)
    paint(tactic, lone & around(empty) & ~two, at.LONE_SELF_ATARI)
    paint(tactic, lone & two & ~three, at.GETS_TWO)
    paint(tactic, lone & three & ~four, at.GETS_THREE)
    paint(tactic, lone & four, at.GETS_FOUR)
    while unseen:
        stone, point = first(unseen), np.intp(first_bit(unseen))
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
        stone, point = first(suspects), first_bit(suspects)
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
        stone, point = first(suspects), first_bit(suspects)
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
def _clusters(cells: Array, mine: Bits, theirs: Bits, lost: Bits, board: Bits) -> None:
    """Health and owners, on the board as it would be without lost stones and eyeless clusters."""
    my_kept, their_kept = mine & ~lost, theirs & ~lost
    my_first, their_first = nearer(my_kept, their_kept, board)
    my_weak = eyeless(my_first, my_kept, their_kept, board)
    their_weak = eyeless(their_first, their_kept, my_kept, board)
    my_kept, their_kept = my_kept & ~my_weak, their_kept & ~their_weak
    my_space, their_space = nearer(my_kept, their_kept, board)
    paint(cells[at.OWNER], my_kept | my_space, at.MINE)
    paint(cells[at.OWNER], their_kept | their_space, at.THEIRS)
    for field, stones, kept, others, space, weak, first_space in (
        (at.MY_REACH, mine, my_kept, their_kept, my_space, my_weak, my_first),
        (at.THEIR_REACH, theirs, their_kept, my_kept, their_space, their_weak, their_first),
    ):
        has_room = flood(around(first_space) & weak, weak)
        paint(cells[field], weak & ~has_room, 1)
        paint(cells[field], has_room, 2)
        little, some, much = _healths(cells[field], kept, others, space, board)
        by_grade = much, some, little, stones & ~(little | some | much)
        _reaches(cells[field], by_grade, board & ~(mine | theirs))


@inner
def _healths(
    reach: Array, own: Bits, others: Bits, space: Bits, board: Bits
) -> tuple[Bits, Bits, Bits]:
    """Mark each cluster's stones with its health. Returns the stones of grades 1, 2 and 3."""
    eyes, linked = eye_space(space, own, others, board), links(space, own, others, board)
    little = some = much = nothing(board)
    while own:
        cluster = flood(first(own), linked)
        stones, cluster_health = cluster & own, health(cluster & eyes)
        own &= ~cluster
        paint(reach, stones, cluster_health)
        if grade(cluster_health) == 1:
            little |= stones
        elif grade(cluster_health) == 2:
            some |= stones
        else:
            much |= stones
    return little, some, much


@inner
def _reaches(reach: Array, healthiest_first: tuple[Bits, ...], empty: Bits) -> None:
    much, some, little, none = healthiest_first
    for steps in range(at.RANGE):
        much = around(much) & empty
        some = around(some) & empty & ~much
        little = around(little) & empty & ~(much | some)
        none = around(none) & empty & ~(much | some | little)
        empty &= ~(much | some | little | none)
        for its_grade, points in enumerate((none, little, some, much)):
            paint(reach, points, 1 + at.GRADES * steps + its_grade)
