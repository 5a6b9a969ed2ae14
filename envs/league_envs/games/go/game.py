"""Go as a `Game`."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from league_base.arrays import Array, Floats, Ints, State, States
from league_base.errors import InputError
from league_envs.core.batch_rules import BatchRules
from league_envs.core.game import TERMINAL, Game
from league_envs.games.go import batch_rules as kernels, features, layout as at, sgf
from league_envs.games.go.board import COLOUR_NAMES, COLUMNS, Board, black_lead, format_score
from league_envs.games.go.detail_features import NUM_DETAILED_PATTERNS
from league_envs.games.go.layout import NOBODY
from league_envs.games.go.rulesets import CHINESE, SELF_PLAY, name_of, parse_rules
from league_envs.games.go.status import NEEDS_JUDGING, judge, payoffs

SIZES = range(5, 20)


class Go(Game):
    """Black is player 0. Two passes in a row end the game, and so does `max_plies`.

    Komi and the rules are part of the state. Unless `rules` names others, `initial` has
    self-play's, by which every stone is alive, and a game given by moves has Chinese rules. Such a
    game is a person's, so it has no limit on its length, and an SGF may name its own rules.
    """

    name = "go"
    seat_names = record_seats = "Black", "White"
    record_suffix = ".sgf"
    num_symmetries = 8
    newest_features = 2
    _is_self_play = False

    def __init__(self, size: int = 9, komi: float = 7.5, rules: str | None = None) -> None:
        if size not in SIZES:
            raise InputError(f"a Go board has a size from {SIZES[0]} to {SIZES[-1]}, not {size}")
        self.named_rules = None if rules is None else parse_rules(rules)
        named = {} if self.named_rules is None else {"rules": name_of(self.named_rules)}
        super().__init__(size=size, komi=komi, **named)
        self.size, self.komi, self.board = size, komi, Board(size)
        self.points = self.pass_action = size * size
        self.state_width, self.max_plies = self.board.state_width, self.board.layout.max_plies
        self.num_actions = self.max_legal = self.points + 1
        self.observation_shape = (features.PLANES, size, size)
        self.has_two_valued_planes = True
        empty = self.board.arrange(np.full(self.points, NOBODY), at.BLACK, komi)
        self._empty = self.board.with_rules(empty, self.named_rules or SELF_PLAY)
        self._geometry = features.make_geometry(size)
        self._images = at.symmetric_images(size)
        self._sources = np.argsort(self._images, axis=1)
        in_orbit = np.eye(self._geometry.orbit.max() + 1, dtype=np.float32)[self._geometry.orbit]
        self._in_orbit, self._orbit_sizes = in_orbit, in_orbit.sum(axis=0)
        self.occupancy_size = 2 * in_orbit.shape[1]

    def is_variant_of(self, other: Game) -> bool:
        return isinstance(other, Go) and other.size == self.size

    def initial(self, count: int = 1) -> States:
        return np.tile(self._empty, (count, 1))

    def for_self_play(self) -> Self:
        game = copy.copy(self)
        game._is_self_play = True
        return game

    def player(self, states: States) -> Ints:
        return np.where(self._is_over(states), TERMINAL, states[:, at.MOVER]).astype(np.int32)

    def legal(self, states: States) -> Ints:
        return kernels.legal(self._constants, np.ascontiguousarray(states))

    def step(self, states: States, branches: Ints) -> States:
        return self.board.step(states, branches)

    def payoff(self, states: States) -> Floats:
        return payoffs(self.board.layout, np.ascontiguousarray(states))

    def batch_rules(self) -> tuple[BatchRules, kernels.Constants] | None:
        return (kernels.BATCH_RULES, self._constants) if type(self) is Go else None

    @property
    def _constants(self) -> kernels.Constants:
        return kernels.Constants(self.board.layout, self._geometry, self.features)

    def after(self, state: State, branch: int) -> State:
        return super().after(self.reopen(state), branch)

    def play_on(self, state: State) -> State:
        return state if self._is_self_play else self.board.make_room(state)

    def reopen(self, state: State) -> State:
        """Players who dispute the count play on after their passes."""
        return self.board.resume(state, int(state[at.MOVER])) if self._is_over(state) else state

    def _is_over(self, states: States) -> Array:
        return at.is_over(states, self.board.layout)

    def _final_lead(self, state: State) -> float | None:
        if not self._is_over(state):
            return None
        if not self.board.rules(state) & NEEDS_JUDGING:
            return float(black_lead(state))
        return judge(self.board.layout, state).lead

    def _with_analyses(self, states: States) -> tuple[States, Array]:
        states = np.ascontiguousarray(states)
        return states, at.analysis_of(states, self.board.layout)

    @property
    def feature_width(self) -> int:
        return self.board.layout.stones_at

    def observe(self, states: States) -> Floats:
        planes = np.empty((len(states), features.PLANES, self.points), dtype=np.float32)
        features.fill_planes(*self._with_analyses(states), planes)
        return planes.reshape(len(states), *self.observation_shape)

    @property
    def num_patterns(self) -> int:
        return features.NUM_PATTERNS if self.features == 1 else NUM_DETAILED_PATTERNS

    def patterns(self, states: States) -> Ints:
        return kernels.patterns(self._constants, np.ascontiguousarray(states))

    @property
    def num_move_patterns(self) -> int:
        return features.NUM_MOVE_PATTERNS

    def move_patterns(self, states: States, legal: Ints) -> Ints:
        return kernels.move_patterns(self._constants, *map(np.ascontiguousarray, (states, legal)))

    def transform(self, states: States, symmetries: Ints) -> States:
        """Whole states stay playable, but forget the earlier boards that superko bans."""
        images, layout = states.copy(), self.board.layout
        analyses = at.analysis_of(images, layout)[
            :, at.KIND : at.THEIR_REACH + 1, : self.points + 1
        ]
        for symmetry in range(1, self.num_symmetries):
            rows = np.flatnonzero(symmetries == symmetry)
            analyses[rows] = analyses[rows][:, :, self._sources[symmetry]]
        for column in (at.LAST, at.SECOND_LAST):
            images[:, column] = self._images[symmetries, states[:, column]]
        if states.shape[1] == self.state_width:
            bitboards = images[:, layout.stones_at : layout.hashes_at].view(np.uint8)
            bits = np.unpackbits(bitboards, axis=1, bitorder="little").reshape(len(states), 3, -1)
            sources = layout.bit_of[self._sources[symmetries, None, :-1]]
            bits[:, :, layout.bit_of] = np.take_along_axis(bits, sources, axis=2)
            bitboards[:] = np.packbits(bits.reshape(len(states), -1), axis=1, bitorder="little")
            images[symmetries != 0, layout.hashes_at : layout.rules_at] = 0
        return images

    def action_images(self) -> Ints:
        return self._images

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """How full each orbit of points is with the mover's stones, and then with the other's."""
        kinds = self._with_analyses(states)[1][:, at.KIND, : self.points]
        own = np.where(states[:, at.MOVER] == movers, at.MINE, at.THEIRS)[:, None]
        sides = (kinds == own, kinds == at.MINE + at.THEIRS - own)
        return np.hstack([stones @ self._in_orbit / self._orbit_sizes for stones in sides])

    def occupancy_map(self, features: Array) -> Array:
        return (features.reshape(2, -1) @ self._in_orbit.T).reshape(2, self.size, self.size)

    def identify(self, state: State) -> bytes:
        return self.board.colours(state).astype(np.int8).tobytes() + bytes([state[at.MOVER]])

    def format_move(self, state: State, branch: int) -> str:
        return self.board.vertex(int(branch))

    def parse_move(self, state: State, text: str) -> int:
        action = self.board.parse_vertex(text)
        self.board.require_legal(state, action)
        return action

    def view(self, state: State) -> dict[str, Any] | None:
        rows = self._rows(self.board.colours(state))
        return {"kind": "go", "rows": rows, "lead": self._final_lead(state)}

    def view_details(
        self, states: States, branches: Sequence[int], wants_count: bool = False
    ) -> dict[str, Any]:
        """While much of the board is open, the count has only the stones, and no lead."""
        state = states[-1]
        count: dict[str, Any] | None = None
        if wants_count or self._is_over(state):
            found = judge(self.board.layout, state)
            count = {
                "owners": self._rows(np.array([NOBODY, at.BLACK, at.WHITE])[found.owners]),
                "scoring": "territory" if self.board.rules(state) & at.TERRITORY else "area",
                "areas": found.scores,
                "dead": int(found.dead.sum()),
                "lead": found.lead,
            }
            if not found.is_countable:
                stones = self._rows(self.board.colours(state))
                count |= {"owners": stones, "areas": None, "dead": 0, "lead": None}
        rules = name_of(self.board.rules(state))
        return {"komi": self.board.komi(state), "rules": rules, "count": count}

    def _rows(self, colours: Array) -> list[str]:
        return list(map("".join, np.array(list("XO."))[colours].reshape(self.size, -1)[::-1]))

    def render(self, state: State) -> str:
        marks = self._rows(self.board.colours(state))
        rows = [f"{self.size - number:2} {' '.join(row)}" for number, row in enumerate(marks)]
        status = f"{COLOUR_NAMES[state[at.MOVER]]} ({'XO'[state[at.MOVER]]}) to play"
        if (lead := self._final_lead(state)) is not None:
            status = f"Result: {format_score(lead)}"
        letters = "   " + " ".join(COLUMNS[: self.size])
        return "\n".join([*rows, letters, f"{status}; komi {self.board.komi(state):g}"])

    def starting_position(self) -> State:
        if self._is_self_play or self.named_rules is not None:
            return self.initial()[0]
        return self.board.with_rules(self._empty, CHINESE)

    def parse_position(self, text: str) -> State:
        """The position at the end of an SGF's main line."""
        state = self.states_along(sgf.main_line(sgf.parse_root(text)))[-1]
        if self._is_self_play:
            return self.board.with_rules(state, self.board.rules(self._empty))
        return state

    def states_along(self, nodes: Sequence[sgf.Node]) -> list[State]:
        """The state after each node of an SGF's line, which starts at the root."""
        return sgf.states_along(self.board, nodes, self.komi, self.named_rules)

    def format_position(self, state: State) -> str:
        """SGF that keeps a simple ko and passes, but not the earlier boards that superko bans."""
        return sgf.write_game(self.board, *self.rewind(state), {}).strip()

    def rewind(self, state: State) -> tuple[State, list[int]]:
        """A board with no history, and the last passes or ko capture that lead from it here."""
        colours, mover, last = self.board.colours(state), state[at.MOVER], int(state[at.LAST])
        moves, earlier = [self.pass_action] * int(state[at.PASSES]), state.copy()
        tactics = self.board.field(state, at.TACTIC)
        if last != self.pass_action and colours[last] == 1 - mover:
            is_retake = tactics & (at.OUTCOME | at.CAPTURES | at.CAPTURES_MORE)
            for point in self._geometry.ring[last, :4]:
                is_ko = point != self.pass_action and is_retake[point] == at.REPEATS | at.CAPTURES
                if is_ko and tactics[last] // at.SIZES <= at.IN_ATARI and not moves:
                    colours[point], colours[last], moves = mover, NOBODY, [last]
                    earlier[self.board.layout.rules_at + at.PRISONERS + 1 - mover] -= 1
        return self.board.rearrange(earlier, colours, (mover + len(moves)) % 2), moves

    def format_record(
        self, position: str | None, branches: Sequence[int], tags: Mapping[str, str]
    ) -> str:
        """SGF. A game that did not end on the board takes its winner from the Result tag."""
        state = self.replay(position)
        start, earlier = self.rewind(state)
        for branch in branches:
            state = self.after(state, branch)
        properties = dict(tags)
        winner = {"1-0": "B+", "0-1": "W+"}.get(properties.pop("Result", ""))
        if (lead := self._final_lead(state)) is not None:
            properties["RE"] = format_score(lead)
        elif winner:
            cause = {"resignation": "R", "forfeit": "F"}.get(tags.get("Termination", ""), "")
            properties["RE"] = winner + cause
        return sgf.write_game(self.board, start, [*earlier, *branches], properties)
