"""Playing a board to its end by quick, plausible moves that spare eyes and sekis."""

import numpy as np

from league_base.arrays import Whole
from league_envs.games.go.bitboard import (
    Bits,
    around,
    count,
    diagonal_to,
    first,
    flood,
    inner,
    nothing,
    rest,
    stride,
    twice_around,
)
from league_envs.games.go.reading import false_eyes
from league_envs.games.go.rules import captured_by


@inner
def play_out(mine: Bits, theirs: Bits, board: Bits, seed: int) -> tuple[Bits, Bits]:
    """Each side's stones at the end. `mine` moves first."""
    changed = ko = nothing(board)
    random, passes, plies = np.uint64(seed), 0, 0
    while plies % 2 or (passes < 2 and plies < 3 * count(board)):
        random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        stone = _choose(mine, theirs, board, changed, ko, np.int64(random >> np.uint64(33)))
        captured = captured_by(stone, theirs, board & ~(mine | theirs))
        is_ko = count(captured) == 1 and not around(stone) & board & ~theirs
        passes = 0 if stone or ko else passes + 1
        ko, changed = captured if is_ko else nothing(board), stone | captured
        mine, theirs, plies = theirs & ~captured, mine | stone, plies + 1
    return mine, theirs


@inner
def _choose(mine: Bits, theirs: Bits, board: Bits, changed: Bits, ko: Bits, random: Whole) -> Bits:
    """A move of the most urgent kind, or nothing for a pass. Answers to the last move come first.

    A move that leaves its string short of liberties waits until there is no other.
    """
    empty = board & ~(mine | theirs)
    rescues, captures = _last_liberties(mine, empty), _last_liberties(theirs, empty)
    near = changed | around(changed) | diagonal_to(changed)
    half_eyes = empty & ~twice_around(empty) & ~(around(mine) & around(theirs))
    counterattacks = captures & around(around(rescues) & mine | changed)
    vital_points = near & twice_around(half_eyes) | _hub(changed & empty)
    blocks = around(changed) & (around(mine) | diagonal_to(mine))
    races = _race_moves(flood(around(changed) & mine, mine), theirs, empty)
    untried, last_resort = empty & ~ko & (rescues | ~_eyes(mine, theirs, board)), nothing(board)
    answers = near & around(mine | theirs)
    for kind in counterattacks, rescues, vital_points, races, blocks, answers, board:
        while kind & untried:
            stone = _any_of(kind & untried, random)
            untried &= ~stone
            captured = captured_by(stone, theirs, empty) if stone & captures else nothing(board)
            string = flood(stone, mine)
            liberties = around(string) & (empty | captured) & ~stone
            if not captured and _chases_nakade(stone, mine, theirs, board):
                continue
            is_lone = string == stone
            enough = 2 if is_lone or captured or stone & rescues else 3
            if count(liberties) >= enough or count(captured) >= (1 if is_lone else 2):
                return stone
            if (count(liberties) == 2 and stone & (around(theirs) | diagonal_to(theirs))) or (
                count(liberties) == 1 and not last_resort and _may_kill(string, mine, theirs, board)
            ):
                last_resort = stone
    return last_resort


@inner
def _any_of(points: Bits, random: Whole) -> Bits:
    for _ in range(random % count(points)):
        points = rest(points)
    return first(points)


@inner
def _last_liberties(stones: Bits, empty: Bits) -> Bits:
    """Those of the strings in atari."""
    found, unseen = nothing(empty), stones & ~flood(stones & twice_around(empty), stones)
    while unseen:
        string = flood(first(unseen), unseen)
        unseen &= ~string
        if not rest(around(string) & empty):
            found |= around(string) & empty
    return found


@inner
def _race_moves(pressed: Bits, theirs: Bits, empty: Bits) -> Bits:
    """If these stones are short of liberties: the outside liberties of rivals that are too."""
    moves, liberties = nothing(empty), around(pressed) & empty
    suspects = around(pressed | liberties) & theirs if count(liberties) <= 3 else moves
    while suspects:
        rival = flood(first(suspects), theirs)
        suspects &= ~rival
        if count(around(rival) & empty) <= count(liberties) + 1:
            moves |= around(rival) & empty & ~liberties
    return moves


@inner
def _chases_nakade(stone: Bits, mine: Bits, theirs: Bits, board: Bits) -> bool:
    """Whether it would put stones in atari whose capture leaves its group only one eye."""
    if not around(stone) & mine or count(around(stone) & theirs) != 1:
        return False
    empty, string = board & ~(mine | theirs), flood(around(stone) & theirs, theirs)
    liberties = around(string) & empty
    if count(liberties) != 2 or not 3 <= count(string) <= 6:
        return False
    space = string | liberties
    elsewhere = around(flood(around(space) & mine, mine)) & empty & ~space
    is_only_eye = not (around(space) & board & ~(space | mine) or elsewhere & ~around(theirs))
    return is_only_eye and _is_nakade(string, board)


@inner
def _eyes(own: Bits, others: Bits, board: Bits) -> Bits:
    """The single points that are real eyes."""
    return board & ~(own | others | around(board & ~own) | false_eyes(others, board))


@inner
def _may_kill(string: Bits, mine: Bits, theirs: Bits, board: Bits) -> bool:
    """Whether a string that puts itself in atari would leave its captors with only one eye.

    Any other self-atari, but for a throw-in, gives up a seki.
    """
    if not rest(string):
        return True
    captors = flood(around(string) & theirs, theirs)
    elsewhere = around(captors) & board & ~(mine | theirs | string | around(string))
    if elsewhere & (_eyes(theirs, mine & ~string, board) | around(board & ~theirs)):
        return False
    return _is_nakade(string, board)


@inner
def _is_nakade(shape: Bits, board: Bits) -> bool:
    """Whether one stone makes a single eye of this space. Bent four in the corner counts."""
    is_bent_in_corner = bool(twice_around(shape) & shape & twice_around(~board))
    if count(shape) == 4 and is_bent_in_corner and not shape & ~around(~board):
        return True
    return count(shape) < 3 or bool(_hub(shape))


@inner
def _hub(shape: Bits) -> Bits:
    """A point that touches all the rest of three or more, or all but the far corner of a square."""
    pairs, points = shape & shape << 1, shape if 3 <= count(shape) <= 6 else nothing(shape)
    has_square = bool(pairs & pairs << stride(shape))
    while points and 1 + count(around(first(points)) & shape) + has_square < count(shape):
        points = rest(points)
    return first(points)
