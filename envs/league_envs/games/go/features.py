"""Network inputs, read from the survey. Each is a fact about the position, never a judgement of
its worth, and the sparse ones are the same under every symmetry of the board."""

from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Floats, Ints, State, States, Whole
from league_base.jit import kernel
from league_envs.core.game import PAD
from league_envs.games.go import layout as at
from league_envs.games.go.bitboard import inner

PLANES = 17
LEAD_CLASSES, PHASES, NEARNESSES = 33, 6, 9
SHAPES = 1_107  # Rings of eight points that differ under symmetry: see `_shape_classes`.
MAX_ORBITS = 55  # Points that differ under symmetry on the largest board.
GLOBAL_PATTERNS, PATTERNS_PER_MOVE = 4, 6
_NO_STONE = at.SIZES * at.LIBERTY_CLASSES


def _starts(*sizes: int) -> list[int]:
    return np.cumsum([0, *sizes]).tolist()


_STONE, _POINT, _TURN, _AREA, _ESTIMATE, _PHASE, NUM_PATTERNS = _starts(
    2 * at.LIBERTY_CLASSES * at.HEALTHS * 3,
    at.REACHES * at.REACHES * 3,
    2 * 2 * 3 * 2,
    LEAD_CLASSES,
    LEAD_CLASSES,
    PHASES * LEAD_CLASSES,
)
_SHAPE, _PLACE, _ZONE, _OWN, _ENEMY, _RECENT, _PASS, _PASS_LEAD, NUM_MOVE_PATTERNS = _starts(
    SHAPES,
    MAX_ORBITS * 4 * 4,
    at.REACHES * at.REACHES * 3,
    (at.LIBERTY_CLASSES + 1) * 8 * 4 * 2,
    _NO_STONE * 4 * 2 * 2,
    NEARNESSES * 3,
    2 * 3 * PHASES,
    LEAD_CLASSES,
)


class Geometry(NamedTuple):
    ring: Array  # [points, 8] neighbours, the four sides first; the pass stands for the edge
    shape_class: Array  # [4⁸] the class of a ring's contents
    orbit: Ints  # [points] the same for points that a symmetry exchanges
    nearness: Array  # [points + 1, points] a class of the offset between two moves; 0 is far


def make_geometry(size: int) -> Geometry:
    points = size * size
    rows, columns = np.divmod(np.arange(points), size)
    padded = np.pad(np.arange(points).reshape(size, size), 1, constant_values=points)
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]
    ring = np.stack([padded[rows + 1 + up, columns + 1 + right] for up, right in steps], axis=1)
    orbit = np.unique(at.symmetric_images(size)[:, :points].min(axis=0), return_inverse=True)[1]
    squared = (rows[:, None] - rows) ** 2 + (columns[:, None] - columns) ** 2
    nearness = np.zeros((points + 1, points), dtype=np.uint8)
    for number, distance in enumerate((1, 2, 4, 5, 8, 9, 10, 13), start=1):
        nearness[:points][squared == distance] = number
    return Geometry(ring.astype(np.uint16), _shape_classes(), orbit.astype(np.int32), nearness)


def _shape_classes() -> Array:
    """Number the rings that can occur, giving one number to rotations and reflections."""
    kinds = np.arange(4**8)[:, None] >> 2 * np.arange(8) & 3
    sides, corners = kinds[:, :4], kinds[:, 4:]  # Corner i lies between sides i and i + 1.
    mirrored = sides[:, [0, 3, 2, 1]], corners[:, ::-1]
    images = [
        np.hstack([np.roll(half, turns, axis=1) for half in halves]) @ 4 ** np.arange(8)
        for halves in ((sides, corners), mirrored)
        for turns in range(4)
    ]
    is_edge = sides == at.EDGE
    can_occur = ((corners == at.EDGE) == is_edge | np.roll(is_edge, -1, axis=1)).all(axis=1)
    can_occur &= ~(is_edge & np.roll(is_edge, 2, axis=1)).any(axis=1)
    least = np.where(can_occur, np.min(images, axis=0), 0)
    return np.unique(least, return_inverse=True)[1].astype(np.uint16)


@inner
def _lead(state: State, points_ahead: Whole) -> int:
    """The mover's lead after komi, in half points."""
    return 2 * points_ahead + (state[at.KOMI] if state[at.MOVER] else -state[at.KOMI])


@inner
def _area_lead(state: State) -> int:
    return _lead(state, -state[at.AREA] if state[at.MOVER] else state[at.AREA])


@inner
def _lead_class(half_points: int) -> int:
    """Single points near zero, and wider classes further out."""
    size = (abs(half_points) + 1) // 2
    size = min(size, 3 + size // 2, 6 + size // 4, 10 + size // 8, LEAD_CLASSES // 2)
    return LEAD_CLASSES // 2 + (size if half_points > 0 else -size)


@inner
def _estimate(state: State, analysis: Array, points: int) -> tuple[int, int]:
    """The class of the lead by OWNER, and the phase by how much both sides can still reach."""
    ahead: Whole = 0
    contested = 0
    for point in range(points):
        owner = analysis[at.OWNER, point]
        ahead += np.intp(owner == at.MINE) - np.intp(owner == at.THEIRS)
        mine, theirs = analysis[at.MY_REACH, point], analysis[at.THEIR_REACH, point]
        contested += (analysis[at.KIND, point] == at.EMPTY) & ((mine > 0) == (theirs > 0))
    phase = min((contested > 0) + (contested > 3) + 7 * contested // points, PHASES - 1)
    return _lead_class(_lead(state, ahead)), phase


@kernel(_nrt=False)
def fill_patterns(states: States, analyses: Array, points: int, patterns: Ints) -> None:
    """One pattern for each point, so that their sum can count area, and a few for the board."""
    for b in range(len(states)):
        state, analysis, row = states[b], analyses[b], patterns[b]
        has_ko = False
        for point in range(points):
            kind, tactic = analysis[at.KIND, point], analysis[at.TACTIC, point]
            mine, theirs = analysis[at.MY_REACH, point], analysis[at.THEIR_REACH, point]
            string = (kind - 1) * at.LIBERTY_CLASSES + tactic // at.SIZES
            stone = _STONE + (string * at.HEALTHS + mine + theirs) * 3
            space = _POINT + (mine * at.REACHES + theirs) * 3
            row[point] = (space if kind == at.EMPTY else stone) + analysis[at.OWNER, point]
            has_ko |= (kind == at.EMPTY) & (tactic & at.OUTCOME == at.REPEATS)
        area = _area_lead(state)
        estimate, phase = _estimate(state, analysis, points)
        turn = (state[at.MOVER] * 2 + min(state[at.PASSES], 1)) * 3 + np.sign(area) + 1
        row[points] = _TURN + turn * 2 + has_ko
        row[points + 1] = _AREA + _lead_class(area)
        row[points + 2] = _ESTIMATE + estimate
        row[points + 3] = _PHASE + phase * LEAD_CLASSES + estimate


@kernel(_nrt=False)
def fill_move_patterns(
    states: States, analyses: Array, geometry: Geometry, legal: Ints, patterns: Ints
) -> None:
    points = len(geometry.orbit)
    for b in range(len(states)):
        state, analysis = states[b], analyses[b]
        last = geometry.nearness[state[at.LAST]]
        second_last = geometry.nearness[state[at.SECOND_LAST]]
        for slot in range(legal.shape[1]):
            point, row = legal[b, slot], patterns[b, slot]
            if point == points:
                estimate, phase = _estimate(state, analysis, points)
                turn = min(state[at.PASSES], 1) * 3 + np.sign(_area_lead(state)) + 1
                row[0], row[1] = _PASS + turn * PHASES + phase, _PASS_LEAD + estimate
            elif point != PAD:
                where = np.uint64(point)  # Unsigned, to spare Numba's test for negative indices
                recent = last[where] * 3 + (second_last[where] > 0) + (second_last[where] > 2)
                _describe_move(analysis, geometry, where, recent, row)


@kernel(inline="always")
def _describe_move(
    analysis: Array, geometry: Geometry, point: Whole, recent: int, row: Ints
) -> None:
    ring: Whole = 0
    own, enemy = _NO_STONE, _NO_STONE  # The weakest string of each side beside the point
    for index in range(4):
        side, corner = geometry.ring[point, index], geometry.ring[point, index + 4]
        kind, string = np.intp(analysis[at.KIND, side]), np.intp(analysis[at.TACTIC, side])
        ring |= (kind | np.intp(analysis[at.KIND, corner]) << 8) << 2 * index
        own = min(own, string + _NO_STONE * (kind != at.MINE))
        enemy = min(enemy, string + _NO_STONE * (kind != at.THEIRS))
    tactic = np.intp(analysis[at.TACTIC, point])
    outcome, captures = tactic & at.OUTCOME, tactic // at.CAPTURES & 3
    mine, theirs = analysis[at.MY_REACH, point], analysis[at.THEIR_REACH, point]
    steps = (mine + at.GRADES - 1) // at.GRADES * 4 + (theirs + at.GRADES - 1) // at.GRADES
    row[0] = _SHAPE + geometry.shape_class[np.uint64(ring)]
    row[1] = _PLACE + geometry.orbit[point] * 16 + steps
    row[2] = _ZONE + (mine * at.REACHES + theirs) * 3 + analysis[at.OWNER, point]
    row[3] = _OWN + ((own // at.SIZES * 8 + outcome) * 4 + captures) * 2 + (tactic & at.JOINS > 0)
    safety: Whole = min(max(outcome - at.SELF_ATARI, 0), 3)
    attack = ((enemy * 4 + safety) * 2 + (tactic & at.STARTS_LADDER > 0)) * 2
    attack = _ENEMY + attack + (tactic & at.SPLITS > 0)
    row[4] = attack
    row[4 + (enemy < _NO_STONE)] = _RECENT + recent if recent else PAD


@kernel(_nrt=False)
def fill_planes(states: States, analyses: Array, planes: Floats) -> None:
    """`planes` is [B, PLANES, points]. docs/go.md lists them."""
    points = planes.shape[2]
    for b in range(len(states)):
        state, analysis, plane = states[b], analyses[b], planes[b]
        komi, area = np.tanh(_lead(state, np.intp(0)) / 30), np.tanh(_area_lead(state) / 30)
        for point in range(points):
            kind, tactic = analysis[at.KIND, point], analysis[at.TACTIC, point]
            is_empty = kind == at.EMPTY
            string = at.MANY if is_empty else tactic // at.SIZES
            move = tactic if is_empty else at.GETS_MANY
            plane[0, point] = kind == at.MINE
            plane[1, point] = kind == at.THEIRS
            plane[2, point] = string <= at.IN_ATARI
            plane[3, point] = (string == at.CAUGHT_WITH_TWO) | (string == at.TWO)
            plane[4, point] = string == at.THREE
            plane[5, point] = (string == at.CAUGHT_IN_ATARI) | (string == at.CAUGHT_WITH_TWO)
            plane[6, point] = move & at.OUTCOME <= at.REPEATS
            plane[7, point] = move & at.CAPTURES > 0
            plane[8, point] = (move & at.OUTCOME > at.REPEATS) & (move & at.OUTCOME < at.GETS_TWO)
            plane[9, point] = analysis[at.OWNER, point] == at.MINE
            plane[10, point] = analysis[at.OWNER, point] == at.THEIRS
            plane[11, point] = point == state[at.LAST]
            plane[12, point] = point == state[at.SECOND_LAST]
        plane[13] = state[at.PASSES] > 0
        plane[14] = komi
        plane[15] = area
        plane[16] = 1
