"""What every game offers: pure rules over batches of public states, features and notation."""

import copy
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from league_base.arrays import Array, Bools, Floats, Ints, State, States
from league_base.errors import InputError
from league_envs.core.batch_rules import BatchRules
from league_envs.core.state_rules import StateRules

CHANCE = -1
TERMINAL = -2
PAD = -1  # Fills a row of branches or patterns after its last entry.
MAX_HISTORY = 10_000


class Game(ABC):
    """A two-player zero-sum game. Turns need not alternate, and chance is a player.

    A public state is a row of `state_width` int64. Rules never change their arguments and never
    draw random numbers. They check nothing: input is validated where it enters, in `replay`.
    Integer arrays other than states are int32, and all arrays are C-contiguous.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1  # Rises when states, actions or features change their meaning.
    seat_names: tuple[str, str] = ("First player", "Second player")

    state_width: int  # S
    num_actions: int  # A: every branch is a number below this.
    max_legal: int  # L: the most branches that one state can have.
    max_plies: int  # No game is longer, chance moves included.
    max_payoff: float = 1.0
    has_chance: bool = False  # Whether search can meet a chance state.
    is_wide: bool = False  # Too many moves and private states to weigh each one, as in hold'em.
    solvable_plies: range | None = None  # Where `solve_moves` is quick and has something to say.

    observation_shape: tuple[int, ...]  # (planes, rows, columns) for a board, else (size,)
    observation_range: tuple[float, float] = (-1.0, 1.0)
    has_two_valued_planes: bool = False  # Each holds 0 and one other number, so packs into bits.
    num_symmetries: int = 1  # Symmetry 0 is the identity.
    occupancy_size: int  # D

    def __init__(self, **options: Any) -> None:
        self.options = options

    @property
    def spec(self) -> str:
        """The text from which `make_game` builds this game again."""
        options = ",".join(f"{key}={value}" for key, value in self.options.items())
        return f"{self.name}:{options}" if options else self.name

    def is_variant_of(self, other: "Game") -> bool:
        """Whether a league that was trained on `other` can play this game."""
        return self.spec == other.spec

    # Rules

    @abstractmethod
    def initial(self, count: int = 1) -> States:
        """[count, S]"""

    @abstractmethod
    def player(self, states: States) -> Ints:
        """[B] who acts: 0, 1, CHANCE or TERMINAL."""

    @abstractmethod
    def legal(self, states: States) -> Ints:
        """[B, L] each state's branches, then PAD. A terminal state has none."""

    @abstractmethod
    def step(self, states: States, branches: Ints) -> States:
        """[B, S] the states after one legal branch each."""

    @abstractmethod
    def payoff(self, states: States) -> Floats:
        """[B] player 0's payoff, which is 0 until the game ends."""

    def chance(self, states: States) -> Floats:
        """[B, L] the probability of each legal branch of chance states. Uniform by default."""
        is_legal = (self.legal(states) != PAD).astype(np.float32)
        return is_legal / np.maximum(is_legal.sum(axis=1, keepdims=True), 1)

    def can_win(self, states: States) -> Bools:
        """[B, 2] False where no play at all could still give that player a gain."""
        return np.ones((len(states), 2), bool)

    def state_rules(self) -> StateRules | None:
        """The same rules for one state, which a kernel can call. Alpha-beta search needs them."""
        return None

    def batch_rules(self) -> tuple[BatchRules, Any] | None:
        """Kernels for its batched methods, and their first argument. A subclass inherits none."""
        return None

    # Network features, all seen from the side to move

    @property
    def feature_width(self) -> int:
        """Features and symmetries read only this many leading columns; replay keeps no more."""
        return self.state_width

    @abstractmethod
    def observe(self, states: States) -> Floats:
        """[B, *observation_shape] dense features of the public state."""

    features: int = 1  # The version that `patterns` follows.
    newest_features: ClassVar[int] = 1

    def with_features(self, version: int) -> Self:
        """The same game, with the sparse features that a network was trained on."""
        if version > self.newest_features:
            raise InputError(
                f"network.features is {version}, and {self.name}'s newest are version "
                f"{self.newest_features}"
            )
        if version == self.features:
            return self
        game = copy.copy(self)
        game.features = version
        return game

    @property
    def num_patterns(self) -> int:
        return int(np.prod(self.observation_shape))

    def patterns(self, states: States) -> Ints:
        """[B, any] sparse features: numbers below `num_patterns`, then PAD."""
        active = self.observe(states).reshape(len(states), -1) != 0
        order = np.argsort(~active, axis=1, kind="stable")
        return np.where(np.take_along_axis(active, order, axis=1), order, PAD).astype(np.int32)

    @property
    def num_move_patterns(self) -> int:
        return self.num_actions

    def move_patterns(self, states: States, legal: Ints) -> Ints:
        """[B, W, any] features of each move in `legal` [B, W], below `num_move_patterns`.

        A move's features end at its first PAD. Entries for moves that are PAD are never read.
        """
        return legal[:, :, None].copy()

    def transform(self, states: States, symmetries: Ints) -> States:
        """The states, each under its own symmetry. Rows may be only `feature_width` wide."""
        return states

    def action_images(self) -> Ints:
        """[num_symmetries, A] what each action becomes under each symmetry."""
        return np.arange(self.num_actions, dtype=np.int32)[None]

    @abstractmethod
    def occupancy(self, states: States, movers: Ints) -> Floats:
        """[B, D] diversity features in [0, 1] of states just reached by `movers`, from their side.

        Training shows the network every symmetry, so these must be the same under all of them.
        """

    def occupancy_map(self, features: Array) -> Array:
        """[D] diversity features, laid out as [boards, rows, columns] for a heat map."""
        return features[None, None]

    # Notation

    @abstractmethod
    def format_move(self, state: State, branch: int) -> str: ...

    @abstractmethod
    def render(self, state: State) -> str:
        """The state as lines of text, for a terminal."""

    def view(self, state: State) -> dict[str, Any] | None:
        """What a page needs in order to draw the state, by its `kind`. With None it shows text.

        A board has `rows` from the top: X for player 0, O for player 1 and a dot for nobody.
        """
        return None

    def view_details(
        self, states: States, branches: Sequence[int], wants_count: bool = False
    ) -> dict[str, Any]:
        """More keys for the last state's view: those that need its history, or that cost time."""
        return {}

    def move_labels(self, states: States, branches: Sequence[int]) -> list[str]:
        """A history as players say it. `states[0]` is before the first branch."""
        return list(map(self.format_move, states, branches))

    def move_number(self, state: State) -> str | None:
        """What stands before the next move in a written game, if it is not the count of moves."""
        return None

    def common_names(self, state: State) -> list[str] | None:
        """The legal moves in their order, as players write them, if `format_move` does not."""
        return None

    def legal_moves(self, state: State) -> dict[str, int]:
        """Each legal branch by its name."""
        branches = self.legal(state[None])[0].tolist()
        return {self.format_move(state, branch): branch for branch in branches if branch != PAD}

    def parse_move(self, state: State, text: str) -> int:
        """The legal branch that `text` names; otherwise an InputError that says why not."""
        moves = self.legal_moves(state)
        if text in moves:
            return moves[text]
        branch = {name.lower(): branch for name, branch in moves.items()}.get(text.lower())
        if branch is None:
            raise InputError(f"the legal moves are {' '.join(moves)}")
        return branch

    def split_moves(self, text: str) -> list[str]:
        return re.findall(r"[^\s,;]+", text)

    def join_moves(self, moves: Sequence[str]) -> str:
        return " ".join(moves)

    def solve_moves(self, state: State, effort: int) -> dict[int, float] | None:
        """Each legal branch's exact result for the mover, if `effort` nodes of search find it."""
        return None

    def starting_position(self) -> State:
        """Where a game that is given by its moves begins."""
        return self.initial()[0]

    def for_self_play(self) -> Self:
        """The game that reads positions by self-play's rules, if people play it by others."""
        return self

    def parse_position(self, text: str) -> State:
        raise InputError(f"{self.name} has no position notation; give the moves instead")

    def format_position(self, state: State) -> str | None:
        """Text that `parse_position` reads back, if the game has such a notation."""
        return None

    def identify(self, state: State) -> bytes:
        """The same for one position, whatever moves led to it."""
        return state.astype("<i8").tobytes()

    record_suffix: ClassVar[str] = ".jsonl"
    record_seats: ClassVar[tuple[str, str]] = ("First", "Second")  # The tags that name the players.

    def format_record(
        self, position: str | None, branches: Sequence[int], tags: Mapping[str, str]
    ) -> str:
        """A played game as text that can be appended to a file of such games."""
        record = {**tags, "position": position, "moves": self.format_line(position, branches)}
        return json.dumps(record) + "\n"

    def format_line(self, position: str | None, branches: Sequence[int]) -> str:
        """The moves as text that `replay` reads back."""
        state, moves = self.replay(position), []
        for branch in branches:
            moves.append(self.format_move(state, int(branch)))
            state = self.after(state, branch)
        return self.join_moves(moves)

    def after(self, state: State, branch: int) -> State:
        return self.step(state[None], np.array([branch], dtype=np.int32))[0]

    def play_on(self, state: State) -> State:
        """The state with any draw that a player may claim left unclaimed."""
        return state

    def reopen(self, state: State) -> State:
        """The state with any ending set aside that people play past, for when moves follow it."""
        return state

    # What records write for a turn that was skipped, though the rules allow no such move.
    null_moves: ClassVar[Mapping[str, int]] = {}

    def name_turn(self, state: State, count: int, move: str = "") -> str:
        """The `count`th move of a history, as players would find it. `move` is its text."""
        return f"move {count}"

    def count_paths(self, state: State, depth: int) -> int | None:
        """Perft, for a game that has a custom or a quicker way of its own."""
        return None

    def history(
        self, position: str | None = None, moves: str | Sequence[str] = ()
    ) -> tuple[States, list[int]]:
        """Every state from `position` (or the start) through `moves`, and the branches between."""
        states = [self.parse_position(position) if position else self.starting_position()]
        names = self.split_moves(moves) if isinstance(moves, str) else list(moves)
        if len(names) > MAX_HISTORY:
            raise InputError(f"{len(names):,} moves is past the limit of {MAX_HISTORY:,}")
        branches = []
        for number, move in enumerate(names, start=1):
            states[-1] = self.reopen(states[-1])
            state, name = states[-1], str(move)
            try:
                if self.player(state[None])[0] == TERMINAL:
                    raise InputError("the game is already over")
                is_null = name in self.null_moves
                branches.append(self.null_moves[name] if is_null else self.parse_move(state, name))
                states.append(self.play_on(self.after(state, branches[-1])))
            except InputError as error:
                turn = self.name_turn(state, number, move)
                raise InputError(f"{turn}, '{name}', is illegal: {error}") from None
        return np.stack(states), branches

    def replay(self, position: str | None = None, moves: str | Sequence[str] = ()) -> State:
        """The state after `moves` from `position`, or from the start."""
        return self.history(position, moves)[0][-1]
