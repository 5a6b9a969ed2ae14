"""Single positions: setting them up, reading them and naming their points."""

import numpy as np

from league_base.arrays import Array, Floats, Ints, State, States
from league_base.errors import InputError
from league_envs.games.go import layout as at
from league_envs.games.go.analysis import analyse
from league_envs.games.go.rules import play

COLUMNS = "ABCDEFGHJKLMNOPQRST"
COLOUR_NAMES = ("Black", "White")
NOBODY = -1  # The colour of an empty point


class Board:
    """Builds and reads single states of one size. Nothing here changes its arguments."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.layout = at.make_layout(size)
        self.points = self.layout.points
        self.state_width = self.layout.state_width

    def arrange(self, colours: Array, mover: int, komi: float) -> State:
        """The state with these stones ([points] of BLACK, WHITE or NOBODY) and no history."""
        if (colours != NOBODY).any():
            self._require_liberties(colours)
        state = np.zeros(self.state_width, dtype=np.int64)
        bits = np.zeros((2, 64 * self.layout.words), dtype=np.bool_)
        bits[:, self.layout.bit_of] = colours == at.BLACK, colours == at.WHITE
        words = np.packbits(bits, bitorder="little").view(np.int64)
        state[self.layout.stones_at :][: len(words)] = words
        state[[at.LAST, at.SECOND_LAST]] = self.points
        return self.resume(self.with_komi(state, komi), mover)

    def place(self, state: State, colour: int, action: int) -> State:
        """The state after a move by either side, as records and controllers may send."""
        if colour != state[at.MOVER] or state[at.PASSES] > 1 or self.is_at_limit(state):
            state = self.resume(state, colour)
        self.require_legal(state, action)
        return self.step(state[None], np.array([action], dtype=np.int32))[0]

    def step(self, states: States, actions: Ints) -> States:
        children = states.copy()
        play(children, actions, self.layout)
        analyse(children, self.layout)
        return children

    def require_legal(self, state: State, action: int) -> None:
        if action == self.points:
            return
        outcome = self.field(state, at.TACTIC)[action] & at.OUTCOME
        if self.field(state, at.KIND)[action] != at.EMPTY:
            raise InputError("the point is occupied")
        if outcome == at.SUICIDE:
            raise InputError("it is suicide")
        if outcome == at.REPEATS:
            raise InputError("it repeats an earlier board (ko); play elsewhere first")

    def is_at_limit(self, state: State) -> bool:
        return state[at.PLIES] == self.layout.max_plies

    def resume(self, state: State, mover: int) -> State:
        """The same board with `mover` to play, even out of turn or after the game has ended."""
        resumed = state.copy()
        if resumed[at.PASSES] > 1 or resumed[at.MOVER] != mover:
            resumed[at.PASSES] = 0
        if self.is_at_limit(state):
            hashes = resumed[self.layout.hashes_at :][: self.layout.max_plies + 1]
            kept = self.layout.max_plies // 2
            hashes[: kept + 1], hashes[kept + 1 :] = hashes[-kept - 1 :].copy(), 0
            resumed[at.PLIES] = kept
        resumed[at.MOVER] = mover
        analyse(resumed[None], self.layout)
        return resumed

    def with_komi(self, state: State, komi: float) -> State:
        if not abs(komi) <= 361 or 2 * komi != round(2 * komi):
            raise InputError(f"komi {komi:g} is not a multiple of 0.5 between -361 and 361")
        changed = state.copy()
        changed[at.KOMI] = round(2 * komi)
        return changed

    def colours(self, state: State) -> Array:
        """[points] BLACK, WHITE or NOBODY."""
        by_kind = np.array([NOBODY, state[at.MOVER], 1 - state[at.MOVER]])
        return by_kind[self.field(state, at.KIND)]

    def field(self, state: State, field: int) -> Array:
        """[points] one field of the survey."""
        return at.analysis_of(np.ascontiguousarray(state)[None], self.layout)[
            0, field, : self.points
        ]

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
    """[B] Black's area less White's, less komi."""
    return (states[..., at.AREA] - states[..., at.KOMI] / 2).astype(np.float32)


def format_score(state: State) -> str:
    """The result if the game ended now, as SGF and GTP write it."""
    lead = float(black_lead(state))
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"
