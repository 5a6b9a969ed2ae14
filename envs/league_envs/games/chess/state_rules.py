"""Chess for alpha-beta search and its network, which sees only which piece stands where."""

from contextlib import suppress

import numpy as np

from league_base.arrays import Array, Ints, State
from league_base.bits import count, flip_ranks, lowest, mix
from league_base.errors import InputError
from league_base.jit import helper, inlined
from league_envs.core.state_rules import ACTION, DRAWN, UNDECIDED, StateRules
from league_envs.games.chess import fen
from league_envs.games.chess.board import Board, attackers, flip, load, play, store
from league_envs.games.chess.moves import MAX_LEGAL
from league_envs.games.chess.rules import (
    CLOCK,
    HISTORY,
    HISTORY_COLUMNS,
    ONGOING,
    STATUS,
    TURN,
    is_insufficient,
    position_hash,
)
from league_envs.games.chess.staged_moves import generate_stage, survives_exchanges

_CHECKERS = STATUS  # A node is a state's leading columns, with these in place of the status.
_PHASES = 4


@helper
def _load(state: State, node: State) -> int:
    _fill(node, load(state), state[TURN], state[CLOCK])
    twice = 0
    for later in range(min(state[CLOCK] + 1, 2 * HISTORY_COLUMNS)):
        for earlier in range(later & 1, later, 2):
            if _recorded(state, earlier) == _recorded(state, later) != 0:
                twice += mix(_recorded(state, later), 0x2545F4914F6CDD1D)
    return twice


@inlined
def _recorded(state: State, clock: int) -> int:
    return state[HISTORY + (clock >> 1)] >> 32 * (clock & 1) & 0xFFFFFFFF


@helper
def _occurrences(node: State, state: State) -> int:
    key, found = position_hash(load(node)), 0
    for clock in range(node[CLOCK] & 1, min(state[CLOCK] + 1, 2 * HISTORY_COLUMNS), 2):
        found += _recorded(state, clock) == key
    return found


@inlined
def _fill(node: State, board: Board, turn: int, clock: int) -> None:
    store(board, node)
    king = lowest(board.kings & board.ours) & 63
    node[_CHECKERS] = attackers(board, king, board.ours | board.theirs) & board.theirs
    node[TURN], node[CLOCK] = turn, clock


@inlined
def _play(node: State, move: int, child: State) -> None:
    before = load(node)
    after = play(before, move & ACTION)
    is_final = before.pawns >> (move & 63) & 1 | (flip_ranks(after.ours) != before.theirs)
    _fill(child, after, node[TURN] ^ 1, 0 if is_final else node[CLOCK] + 1)


@inlined
def _pass_turn(node: State, child: State) -> bool:
    """With only pawns to move, zugzwang is too common."""
    board = load(node)
    if not board.ours & ~(board.pawns | board.kings):
        return False
    store(Board(*flip(board)[:-1], 0), child)
    child[_CHECKERS], child[TURN], child[CLOCK] = 0, node[TURN] ^ 1, 0
    return True


@inlined
def _key(node: State) -> int:
    board = load(node)
    key = mix(board.pawns ^ 0x2D358DCCAA6C78A5, board.knights ^ 0x4B33A62ED433D4A3)
    key += mix(board.bishops ^ 0x4D5A2DA51DE1AA47, board.rooks ^ 0x3C79AC492BA7B653)
    key += mix(board.queens ^ 0x1C69B3F74AC4AE35, board.kings ^ 0x5851F42D4C957F2D)
    rights = board.castling | board.en_passant | node[TURN] << 32
    return key + mix(board.ours ^ 0x6A09E667F3BCC909, rights ^ 0x510E527FADE682D1)


@inlined
def _planes(node: State, found: Array) -> None:
    """White's six kinds of piece and then Black's, as White sees the board."""
    is_black = node[TURN] != 0
    board = flip(load(node)) if is_black else load(node)
    for kind in range(6):
        pieces = flip_ranks(node[kind]) if is_black else node[kind]
        found[kind], found[6 + kind] = pieces & board.ours, pieces & board.theirs


@inlined
def _view(node: State, side: int) -> int:
    """A side sees its own king on the queen's wing."""
    board = load(node)
    king = board.kings & (board.ours if side == node[TURN] else board.theirs)
    return 2 * (lowest(king) >> 2 & 1) + side


@inlined
def _moves(node: State, found: Ints, n: int, forcing: bool) -> int:
    return generate_stage(load(node), node[_CHECKERS], found, n, forcing)


@inlined
def _outcome(node: State) -> int:
    return DRAWN if is_insufficient(load(node)) else UNDECIDED


@inlined
def _phase(node: State) -> int:
    board = load(node)
    return min(count(board.ours | board.theirs) - 1 >> 3, _PHASES - 1)


@inlined
def _player(node: State) -> int:
    return node[TURN] & 1


@inlined
def _is_threatened(node: State) -> bool:
    return node[_CHECKERS] != 0


@inlined
def _is_sound(node: State, move: int, allowance: int) -> bool:
    return survives_exchanges(load(node), move, allowance)


@inlined
def _clock(node: State) -> int:
    return node[CLOCK]


def _views() -> Ints:
    mirrored, side, plane, square = np.indices((2, 2, 12, 64), np.int32)
    return (64 * ((plane + 6 * side) % 12) + (square ^ 56 * side ^ 7 * mirrored)).reshape(4, -1)


def _factors() -> Ints:
    """An input's piece, and that piece's file and rank."""
    piece, rank, file = np.indices((12, 8, 8), np.int32).reshape(3, -1)
    return np.column_stack([17 * piece, 17 * piece + 1 + file, 17 * piece + 9 + rank])


def _ending(rng: np.random.Generator) -> State:
    """The kings and a few other pieces, anywhere. Games seldom get to the basic mates."""
    while True:
        others = rng.choice(list("PPPNBBRQpppnbbrq"), min(rng.geometric(0.3), 10))
        cells = rng.permutation([*"Kk", *others, *"1" * (62 - len(others))]).reshape(8, 8)
        ranks = "/".join(map("".join, cells))
        for run in range(8, 1, -1):
            ranks = ranks.replace("1" * run, str(run))
        with suppress(InputError):
            state = fen.parse_fen(f"{ranks} {rng.choice(['w', 'b'])} - - 0 1", False)
            if state[STATUS] == ONGOING:
                return state


STATE_RULES = StateRules(
    width=CLOCK + 1,
    max_moves=MAX_LEGAL,
    load=_load,
    player=_player,
    key=_key,
    outcome=_outcome,
    moves=_moves,
    play=_play,
    num_planes=12,
    planes=_planes,
    views=_views(),
    viewpoint=_view,
    factors=_factors(),
    num_phases=_PHASES,
    phase=_phase,
    num_kinds=6 * 64,
    is_threatened=_is_threatened,
    is_sound=_is_sound,
    pass_turn=_pass_turn,
    clock=_clock,
    draw_clock=100,
    occurrences=_occurrences,
    ending=_ending,
)
