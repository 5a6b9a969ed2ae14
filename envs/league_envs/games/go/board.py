"""Single positions: setting them up, reading them and naming their points."""

import numpy as np

from league_base.arrays import Array, Floats, Ints, State, States
from league_base.errors import InputError
from league_envs.games.go import layout as at
from league_envs.games.go.analysis import analyse
from league_envs.games.go.layout import NOBODY
from league_envs.games.go.rules import play
from league_envs.games.go.rulesets import handicap_bonus, name_of
from league_envs.games.go.status import preview_counts

COLUMNS = "ABCDEFGHJKLMNOPQRST"
COLOUR_NAMES = ("Black", "White")


class Board:
    """Builds and reads single states of one size. Nothing here changes its arguments."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.layout = at.make_layout(size)
        self.points = self.layout.points
        self.state_width = self.layout.state_width

    def arrange(self, colours: Array, mover: int, komi: float) -> State:
        """These stones ([points] of BLACK, WHITE or NOBODY) under self-play's rules."""
        blank = np.zeros(self.state_width, dtype=np.int64)
        return self.rearrange(self.with_komi(blank, komi), colours, mover)

    def rearrange(self, state: State, colours: Array, mover: int) -> State:
        """These stones with no history, and with the state's rules, komi and prisoners."""
        if (colours != NOBODY).any():
            self._require_liberties(colours)
        fresh = state.copy()
        fresh[: self.layout.rules_at] = 0
        bits = np.zeros((2, 64 * self.layout.words), dtype=np.bool_)
        bits[:, self.layout.bit_of] = colours == at.BLACK, colours == at.WHITE
        words = np.packbits(bits, bitorder="little").view(np.int64)
        fresh[self.layout.stones_at :][: len(words)] = words
        fresh[[at.MOVER, at.LAST, at.SECOND_LAST]] = mover, self.points, self.points
        return self._analysed(fresh[None])[0]

    def place(self, state: State, colour: int, action: int) -> State:
        """The state after a move by either side, as records and controllers may send."""
        if colour != state[at.MOVER] or at.is_over(state, self.layout):
            state = self.resume(state, colour)
        self.require_legal(state, action)
        return self.make_room(self.step(state[None], np.array([action], dtype=np.int32))[0])

    def make_room(self, state: State) -> State:
        """The state far enough from `max_plies` that neither the game nor its search ends there.

        Superko then forgets the oldest boards.
        """
        if state[at.PLIES] < 3 * self.layout.max_plies // 4:
            return state
        roomy, kept = state.copy(), self.layout.max_plies // 2
        hashes = roomy[self.layout.hashes_at : self.layout.rules_at]
        hashes[:] = np.roll(hashes, kept - state[at.PLIES])
        hashes[kept + 1 :], roomy[at.PLIES] = 0, kept
        return self._analysed(roomy[None])[0]

    def step(self, states: States, actions: Ints) -> States:
        children = states.copy()
        play(children, actions, self.layout)
        return self._analysed(children)

    def _analysed(self, states: States) -> States:
        analyse(states, self.layout)
        preview_counts(self.layout, states)
        return states

    def require_legal(self, state: State, action: int) -> None:
        if action == self.points:
            return
        outcome = self.field(state, at.TACTIC)[action] & at.OUTCOME
        if self.field(state, at.KIND)[action] != at.EMPTY:
            raise InputError("the point is occupied")
        if outcome == at.SUICIDE:
            lenient = self._with_rule_word(state, at.FLAGS, at.SUICIDE_ALLOWED)
            if self.field(lenient, at.TACTIC)[action] & at.OUTCOME == at.SUICIDE:  # A lone stone
                raise InputError("it is suicide")
        if outcome <= at.REPEATS:
            fault = "is suicide" if outcome == at.SUICIDE else "repeats an earlier board (ko)"
            raise InputError(f"it {fault}, which the rules ({name_of(self.rules(state))}) forbid")

    def resume(self, state: State, mover: int) -> State:
        """The same board with `mover` to play, even out of turn or after the game has ended."""
        resumed, is_out_of_turn = self.make_room(state).copy(), state[at.MOVER] != mover
        if resumed[at.PASSES] > 1 or is_out_of_turn:
            resumed[at.PASSES] = 0
        if is_out_of_turn and resumed[at.PLIES]:  # To the ko rules, the other side has passed.
            resumed[at.PLIES] += 1
        resumed[at.MOVER] = mover
        return self._analysed(resumed[None])[0]

    def with_komi(self, state: State, komi: float) -> State:
        if not abs(komi) <= 361 or 2 * komi != round(2 * komi):
            raise InputError(f"komi {komi:g} is not a multiple of 0.5 between -361 and 361")
        return self._with_rule_word(state, at.STATED_KOMI, round(2 * komi))

    def with_rules(self, state: State, rules: int, handicap: int = 0) -> State:
        state = self._with_rule_word(state, at.BONUS, handicap_bonus(rules, handicap))
        return self._with_rule_word(state, at.FLAGS, rules)

    def _with_rule_word(self, state: State, word: int, value: int) -> State:
        changed = state.copy()
        changed[self.layout.rules_at + word] = value
        return self._analysed(changed[None])[0]

    def komi(self, state: State) -> float:
        return float(state[self.layout.rules_at + at.STATED_KOMI] / 2)

    def rules(self, state: State) -> int:
        return int(state[self.layout.rules_at + at.FLAGS])

    def colours(self, state: State) -> Array:
        return at.colours_of(state, self.layout)

    def field(self, state: State, field: int) -> Array:
        """[points] one field of the survey."""
        analyses = at.analysis_of(np.ascontiguousarray(state)[None], self.layout)
        return analyses[0, field, : self.points]

    def vertex(self, action: int) -> str:
        row, column = divmod(action, self.size)
        return "pass" if action == self.points else f"{COLUMNS[column]}{row + 1}"

    def parse_vertex(self, text: str) -> int:
        """The action that a GTP vertex names, whether or not it is legal."""
        name = text.strip().upper()
        if name == "PASS":
            return self.points
        column, row = COLUMNS.find(name[:1]), name[1:]
        if row not in map(str, range(1, self.size + 1)) or not 0 <= column < self.size:
            corner = self.vertex(self.points - 1)
            raise InputError(f"a move is a point from A1 to {corner} (with no column I), or pass")
        return (int(row) - 1) * self.size + column

    def handicap_points(self, stones: int) -> list[int]:
        """The fixed placement of the GTP specification."""
        most = 0 if self.size < 7 else 9 if self.size % 2 and self.size > 7 else 4
        if not 2 <= stones <= most:
            allowed = f"2 to {most} stones" if most else "none"
            raise InputError(f"a fixed handicap on {self.size}×{self.size} is {allowed}")
        low = 2 if self.size < 12 else 3
        middle, high = self.size // 2, self.size - 1 - low
        places = [(low, low), (high, high), (high, low), (low, high)]
        places += [(middle, low), (middle, high), (low, middle), (high, middle)]
        if stones > 4 and stones % 2:
            places.insert(stones - 1, (middle, middle))
        return [row * self.size + column for row, column in places[:stones]]

    def _require_liberties(self, colours: Array) -> None:
        from scipy.ndimage import binary_propagation  # Slow to import, and seldom needed

        grid = colours.reshape(self.size, self.size)
        for colour in (at.BLACK, at.WHITE):
            breathes = binary_propagation(grid == NOBODY, mask=grid != 1 - colour)
            for point in np.flatnonzero((grid == colour) & ~breathes)[:1]:
                raise InputError(f"the stone at {self.vertex(int(point))} has no liberty")


def black_lead(states: States) -> Floats:
    """[B] Black's area less White's, less komi, with every stone alive."""
    return (states[..., at.AREA] - states[..., at.KOMI] / 2).astype(np.float32)


def format_score(lead: float) -> str:
    """Black's lead as SGF and GTP write a result."""
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"
