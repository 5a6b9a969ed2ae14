"""Chess and Chess960 as games."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from league_base.arrays import Array, Bools, Floats, Ints, State, States
from league_base.errors import InputError
from league_envs.core.batch_rules import BatchRules
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game
from league_envs.core.state_rules import StateRules
from league_envs.games.chess import details, fen, pgn, rules, san
from league_envs.games.chess.actions import NUM_ACTIONS
from league_envs.games.chess.algebraic import san_names
from league_envs.games.chess.batch_rules import BATCH_RULES
from league_envs.games.chess.board import BOARD_WIDTH, Board
from league_envs.games.chess.detail_patterns import NUM_DETAILED_PATTERNS, add_details
from league_envs.games.chess.move_patterns import (
    MAX_MOVE_PATTERNS,
    NUM_MOVE_PATTERNS,
    find_move_patterns,
)
from league_envs.games.chess.moves import MAX_LEGAL
from league_envs.games.chess.patterns import MAX_PATTERNS, NUM_PATTERNS, find_patterns
from league_envs.games.chess.rules import CHECKMATE, FIFTY_MOVES, ONGOING, STATUS, TURN, UNDEALT
from league_envs.games.chess.state_rules import STATE_RULES

_UCI = re.compile(r"([a-h][1-8])([a-h][1-8])[nbrq]?")
_NUM_STARTS = 960
_NULL_MOVE = NUM_ACTIONS - 1  # An underpromotion from the last rank, so never a legal move.


class Chess(Game):
    """White is player 0. Actions and features are seen from the mover's side of the board.

    `step` claims a threefold repetition or fifty moves as soon as it can; `play_on` takes the
    claim back, as it must where a user's moves go past one.
    """

    name = "chess"
    seat_names = record_seats = "White", "Black"
    record_suffix = ".pgn"
    is_chess960: ClassVar[bool] = False

    state_width = rules.STATE_WIDTH
    num_actions = NUM_ACTIONS
    max_legal = MAX_LEGAL
    max_plies = 11_900  # The fifty-move rule allows 5,899 moves.
    observation_shape = (15, 8, 8)
    has_two_valued_planes = True
    observation_range = (0.0, 1.0)
    occupancy_size = 6 * 64

    feature_width = rules.FEATURE_WIDTH
    newest_features = 2
    num_move_patterns = NUM_MOVE_PATTERNS

    def __init__(self) -> None:
        super().__init__()

    def is_variant_of(self, other: Game) -> bool:
        return isinstance(other, Chess)

    def initial(self, count: int = 1) -> States:
        return np.tile(self.parse_position(fen.START), (count, 1))

    def player(self, states: States) -> Ints:
        return np.where(states[:, STATUS] == ONGOING, states[:, TURN], TERMINAL).astype(np.int32)

    def legal(self, states: States) -> Ints:
        found = np.empty((len(states), self.max_legal), np.int32)
        rules.legal_all(states, found)
        return found

    def step(self, states: States, branches: Ints) -> States:
        children = states.copy()
        rules.step_all(branches, children)
        return children

    def payoff(self, states: States) -> Floats:
        return ((states[:, STATUS] == CHECKMATE) * (2 * states[:, TURN] - 1)).astype(np.float32)

    def can_win(self, states: States) -> Bools:
        """A bare king cannot mate. Nor can one minor piece, unless enemy men block the way."""
        board = Board(*states[:, :BOARD_WIDTH].T)
        men = np.column_stack([board.ours & ~board.kings, board.theirs & ~board.kings])
        others = np.asarray(board.pawns | board.rooks | board.queens)[:, None]
        is_lone_minor = (men & (men - 1) == 0) & (men & others == 0)
        can_win = (men != 0) & ~(is_lone_minor & (men[:, ::-1] == 0))
        return np.where(states[:, TURN, None] == 0, can_win, can_win[:, ::-1])

    def state_rules(self) -> StateRules:
        return STATE_RULES

    def batch_rules(self) -> tuple[BatchRules, None] | None:
        return (BATCH_RULES, None) if type(self) is Chess and self.features == 1 else None

    def play_on(self, state: State) -> State:
        """The state with a draw that a player may claim left unclaimed."""
        return self.reopen(state) if state[STATUS] >= FIFTY_MOVES else state

    def reopen(self, state: State) -> State:
        """The state with any draw set aside but stalemate. An engine must move when it is asked."""
        reopened = state.copy()
        if state[STATUS] > rules.STALEMATE:
            reopened[STATUS] = ONGOING
        return reopened

    def count_paths(self, state: State, depth: int) -> int | None:
        """Perft. As is the custom, only a lack of moves ends a path."""
        if depth == 0 or state[STATUS] == UNDEALT:
            return None
        return rules.count_paths(state, depth)

    # Features

    def observe(self, states: States) -> Floats:
        """Our six kinds of piece, theirs, the rooks that may castle, en passant, and all ones."""
        kinds, ours, theirs, rights = np.split(states[:, :BOARD_WIDTH], [6, 7, 8], axis=1)
        sets = np.hstack([kinds & ours, kinds & theirs, rights, ours | ~ours])
        return _unpack(sets).reshape(len(states), *self.observation_shape)

    @property
    def num_patterns(self) -> int:
        return NUM_PATTERNS if self.features == 1 else NUM_DETAILED_PATTERNS

    def patterns(self, states: States) -> Ints:
        found = np.empty((len(states), MAX_PATTERNS), np.int32)
        find_patterns(states, found)
        if self.features > 1:
            add_details(states, found)
        return found

    def move_patterns(self, states: States, legal: Ints) -> Ints:
        found = np.empty((*legal.shape, MAX_MOVE_PATTERNS), np.int32)
        find_move_patterns(states, np.ascontiguousarray(legal), found)
        return found

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """Where each kind of the mover's pieces stands."""
        found = np.zeros((len(states), self.occupancy_size), np.float32)
        rules.mark_pieces(states, movers, found)
        return found

    def occupancy_map(self, features: Array) -> Array:
        return features.reshape(6, 8, 8)[:, ::-1]

    # Notation

    null_moves = dict.fromkeys(pgn.NULL_MOVES, _NULL_MOVE)

    def after(self, state: State, branch: int) -> State:
        if branch != _NULL_MOVE:
            return super().after(state, branch)
        pieces, side, rights, _, clock, number = fen.format_fen(state).split()
        passed = f"{pieces} {'b' if side == 'w' else 'w'} {rights} - {int(clock) + 1}"
        try:
            return fen.parse_fen(f"{passed} {int(number) + state[TURN]}", chess960=True)
        except InputError:
            raise InputError("a side that is in check cannot pass") from None

    def name_turn(self, state: State, count: int, move: str = "") -> str:
        if state[STATUS] == UNDEALT:
            return super().name_turn(state, count)
        mover, number = self.seat_names[state[TURN]], state[rules.MOVE_NUMBER]
        if isinstance(move, pgn.NumberedMove) and move.numbering.number:
            number, plies, side = move.numbering
            if plies == 0 and side == 1 - state[TURN]:  # A move is missing, or the FEN is wrong.
                return f"move {number} (with {mover} to move)"
            number += (plies + (state[TURN] - plies) % 2) // 2
        return f"{mover}'s move {number}"

    def identify(self, state: State) -> bytes:
        return fen.format_fen(state).rsplit(" ", 2)[0].encode()

    def format_move(self, state: State, branch: int) -> str:
        """UCI notation. Castling is e1g1 in chess, and the king taking its rook in Chess960."""
        if branch == _NULL_MOVE:
            return pgn.NULL_MOVES[0]
        origin, target, promotion = rules.unpack(int(branch))
        board, view = fen.board_of(state), fen.flip_of(state)
        if board.ours >> target & 1 and not self._castles_as_chess960(state):
            target = 6 if target > origin else 2
        suffix = fen.PIECES[promotion] if target >= 56 and board.pawns >> origin & 1 else ""
        return fen.SQUARES[origin ^ view] + fen.SQUARES[target ^ view] + suffix

    def view_details(
        self, states: States, branches: Sequence[int], wants_count: bool = False
    ) -> dict[str, Any]:
        return details.details_of(self, states, branches)

    def move_labels(self, states: States, branches: Sequence[int]) -> list[str]:
        states, actions = states[: len(branches)], np.array(branches[: len(states)], np.int32)
        is_move = (actions != _NULL_MOVE) & (states[:, STATUS] != UNDEALT)
        movers, moves = states[is_move], actions[is_move]
        names = iter(san_names(movers, moves, self.legal(movers), self.step(movers, moves)))
        return [
            next(names) if has_san else self.format_move(states[ply], branches[ply])
            for ply, has_san in enumerate(is_move.tolist())
        ]

    def move_number(self, state: State) -> str | None:
        if state[STATUS] == UNDEALT:
            return None
        return f"{state[rules.MOVE_NUMBER]}{'...' if state[TURN] else '.'}"

    def common_names(self, state: State) -> list[str]:
        actions = self.legal(state[None])[0]
        actions = actions[actions != PAD]
        return self.move_labels(state[None].repeat(len(actions), 0), actions.tolist())

    def parse_move(self, state: State, text: str) -> int:
        """UCI notation, or SAN with the `chess` extra."""
        name = text.lower()
        if not (squares := _UCI.fullmatch(name)):
            name = san.san_to_uci(fen.format_fen(state), text, self._castles_as_chess960(state))
            squares = _UCI.fullmatch(name)
        assert squares
        origin, target = (fen.SQUARES.index(s) ^ fen.flip_of(state) for s in squares.groups())
        for branch in self.legal(state[None])[0].tolist():
            if branch == PAD:
                break
            if branch % 64 == origin and name == self.format_move(state, branch):
                return branch
            if branch % 64 == origin and self._is_castling_with(state, branch, target):
                return branch
        raise InputError(f"the legal moves are {' '.join(sorted(self.legal_moves(state)))}")

    def split_moves(self, text: str) -> list[str]:
        """A list of moves, or PGN movetext."""
        return pgn.main_line(text)

    def parse_position(self, text: str) -> State:
        text = fen.START if text.strip().lower() == "startpos" else text
        return self.play_on(fen.parse_fen(text, self.is_chess960 or None))

    def format_position(self, state: State) -> str | None:
        return fen.format_fen(state)

    def view(self, state: State) -> dict[str, Any] | None:
        """Its rows hold the letters of a FEN."""
        if self.format_position(state) is None:  # Chess960, before the deal
            return None
        cells = fen.diagram(state)
        return {"kind": "chess", "rows": [cells[start : start + 8] for start in range(56, -1, -8)]}

    def render(self, state: State) -> str:
        cells = fen.diagram(state)
        ranks = [f"{rank + 1}  {' '.join(cells[8 * rank : 8 * rank + 8])}" for rank in range(8)]
        return "\n".join([*reversed(ranks), f"   {' '.join(fen.FILES)}", fen.format_fen(state)])

    def format_record(
        self, position: str | None, branches: Sequence[int], tags: Mapping[str, str]
    ) -> str:
        """PGN. The result is the board's, unless `tags` has a Result."""
        state = first = self.parse_position(position) if position else self.initial()[0]
        if state[STATUS] == UNDEALT:
            state = first = self.after(state, branches[0])
            branches = branches[1:]
        moves = []
        for branch in branches:
            moves += self.move_labels(self.reopen(state)[None], [branch])
            state = self.after(state, branch)
        header = {"Result": self._result(state)}
        header |= {name[:1].upper() + name[1:]: value for name, value in tags.items()}
        first_ply = 2 * (int(first[rules.MOVE_NUMBER]) - 1) + int(first[TURN])
        return pgn.write_game(header | self.start_tags(first), moves, first_ply)

    def start_tags(self, state: State) -> dict[str, str]:
        """The tags that a PGN needs in order to start here."""
        variant = {"Variant": "Chess960"} if self._castles_as_chess960(state) else {}
        start = fen.format_fen(state)
        return variant | {"SetUp": "1", "FEN": start} if variant or start != fen.START else {}

    def _castles_as_chess960(self, state: State) -> bool:
        return self.is_chess960 or fen.has_chess960_castling(state)

    def _result(self, state: State) -> str:
        if state[STATUS] == CHECKMATE:
            return "1-0" if state[TURN] else "0-1"
        return "*" if state[STATUS] == ONGOING else "1/2-1/2"

    def _is_castling_with(self, state: State, branch: int, rook: int) -> bool:
        return rules.unpack(branch)[1] == rook and bool(fen.board_of(state).ours >> rook & 1)


class Chess960(Chess):
    """Chance deals one of the 960 starts, as a move from n0 to n959, unless `start` fixes it."""

    name = "chess960"
    is_chess960 = True

    def __init__(self, start: Annotated[int, Field(ge=0, lt=_NUM_STARTS)] | None = None) -> None:
        Game.__init__(self, **({} if start is None else {"start": start}))
        self.start = start
        self.max_legal = _NUM_STARTS if start is None else MAX_LEGAL

    def initial(self, count: int = 1) -> States:
        if self.start is not None:
            return np.tile(self._deal(self.start), (count, 1))
        states = np.zeros((count, self.state_width), np.int64)
        states[:, STATUS] = UNDEALT
        return states

    def player(self, states: States) -> Ints:
        return np.where(states[:, STATUS] == UNDEALT, np.int32(CHANCE), super().player(states))

    def legal(self, states: States) -> Ints:
        found = super().legal(states)
        found[states[:, STATUS] == UNDEALT] = np.arange(self.max_legal)
        return found

    def step(self, states: States, branches: Ints) -> States:
        children = super().step(states, branches)
        for row in np.flatnonzero(states[:, STATUS] == UNDEALT):
            children[row] = self._deal(int(branches[row]))
        return children

    def format_move(self, state: State, branch: int) -> str:
        return f"n{branch}" if state[STATUS] == UNDEALT else super().format_move(state, branch)

    def parse_move(self, state: State, text: str) -> int:
        if state[STATUS] != UNDEALT:
            return super().parse_move(state, text)
        if re.fullmatch(r"[nN][0-9]{1,3}", text) and int(text[1:]) < _NUM_STARTS:
            return int(text[1:])
        raise InputError("chess960 opens with the deal, n0 to n959; or give a FEN as the position")

    def format_position(self, state: State) -> str | None:
        return None if state[STATUS] == UNDEALT else super().format_position(state)

    def render(self, state: State) -> str:
        return (
            "The pieces are not yet dealt." if state[STATUS] == UNDEALT else super().render(state)
        )

    def _deal(self, number: int) -> State:
        return self.parse_position(fen.chess960_fen(number))


def _unpack(sets: Array) -> Floats:
    """[B, K] sets of squares as [B, 64 K] zeros and ones."""
    octets = np.ascontiguousarray(sets, "<i8").view(np.uint8)
    return np.unpackbits(octets, axis=1, bitorder="little").astype(np.float32)
