"""The rules of Scotland Yard, with Mr X's station as his private state.

Mr X is player 0 and the detectives together are player 1. His station alone, not the path to it,
is enough: nothing in the future depends on how he got there. Only he knows that a detective has
landed on him, so he owns up on his next turn, with the forced move `caught`.
"""

import re
from typing import Annotated

import numpy as np
from pydantic import Field

from league_envs.arrays import Array, Bools, Doubles, Floats, Ints, State, States
from league_envs.errors import InputError, suggest
from league_envs.game import PAD, TERMINAL
from league_envs.hidden_game import HiddenGame, Moves
from league_envs.jit import kernel
from league_envs.scotland_yard.maps import MAPS

# A state: these columns, then each detective's station, everyone's tickets (Mr X's first), and
# whether Mr X can be at each station. TURN is 0 for Mr X and d for the dth detective.
ROUND, TURN, STATUS, SHOWN, STATIONS = range(5)
PLAYING, OVER, CAPTURED = range(3)
# A branch: one of these, a bare ticket, or a ticket with its destination.
CAUGHT, PASS, TICKET = range(3)
NO_TICKET = -1


class ScotlandYard(HiddenGame):
    """Mr X wins 1 if he lasts every round or no detective can move; caught or stuck, he loses 1.

    `reveals` lists the rounds in which he surfaces, as in 3/8/13, or is `none`.
    """

    name = "scotland-yard"
    secret_actions = True

    def __init__(
        self,
        map: str = "glasses",
        rounds: Annotated[int, Field(ge=1, le=100)] | None = None,
        reveals: str | None = None,
    ) -> None:
        given = {"map": map.lower(), "rounds": rounds, "reveals": reveals}
        super().__init__(**{key: value for key, value in given.items() if value is not None})
        if map.lower() not in MAPS:
            raise InputError(f"scotland-yard has no map '{map}'. {suggest(map, MAPS)}")
        self.map = board = MAPS[map.lower()]
        self.rounds = rounds or board.rounds
        self.reveals = board.reveals if reveals is None else _parse_rounds(reveals, self.rounds)
        self.transports, self.detectives = list(board.links), len(board.detective_starts)
        links = [
            (a - 1, transport, b - 1)
            for transport, pairs in enumerate(board.links.values())
            for pair in pairs
            for a, b in (pair, pair[::-1])
        ]
        self._origin, self._transport, self._destination = np.array(sorted(links), np.int32).T
        self.num_private = size = int(self._origin.max()) + 1
        kinds = len(self.transports)
        self._stations = slice(STATIONS, STATIONS + self.detectives)
        self._tickets = self._stations.stop  # the first such column
        self._suspects = self._tickets + (1 + self.detectives) * kinds
        self._rides = TICKET + kinds  # the first branch that names a destination
        self._ride = self._rides + self._transport * size + self._destination
        self._surfaces = np.isin(np.arange(1, self.rounds + 2), self.reveals)
        held = np.array([board.fugitive_tickets, *[board.detective_tickets] * self.detectives])
        self._first_tickets = held.ravel()
        self._most_tickets = np.vstack([held.sum(axis=0), held[1:]]).clip(min=1).ravel()
        self.state_width = self._suspects + size
        self.num_actions = self._rides + kinds * size
        self.max_legal = 1 + len(np.unique(self._ride))
        self.max_plies = self.rounds * (1 + self.detectives)
        self.occupancy_size = kinds + size
        self.observation_shape = self.observe(self.initial()).shape[1:]

    # Rules

    def initial(self, count: int = 1) -> States:
        stations, tickets = np.array(self.map.detective_starts) - 1, self._first_tickets
        row = np.hstack([[0, 0, PLAYING, NO_TICKET], stations, tickets, self.prior()[0] > 0])
        return np.tile(row.astype(np.int64), (count, 1))

    def player(self, states: States) -> Ints:
        return np.where(states[:, STATUS] == PLAYING, states[:, TURN] > 0, TERMINAL).astype(
            np.int32
        )

    def prior(self) -> Doubles:
        prior = np.zeros((2, self.num_private))
        prior[0, np.array(self.map.fugitive_starts) - 1] = 1 / len(self.map.fugitive_starts)
        prior[1, 0] = 1
        return prior

    def possible(self, states: States) -> Bools:
        possible = np.zeros((len(states), 2, self.num_private), dtype=bool)
        possible[:, 0], possible[:, 1, 0] = states[:, self._suspects :], True
        return possible

    def compatible(self, states: States, reach: Doubles) -> Doubles:
        return _compatible(states, reach, self._suspects)

    def moves(self, states: States) -> Moves:
        turns = states[:, TURN]
        usable = self._usable(states, turns)
        row, link = np.nonzero(usable)
        is_fugitive = turns[row] == 0
        is_secret = is_fugitive & ~self._surfaces[states[row, ROUND]]
        rides = [
            row,
            self._origin[link] * is_fugitive,
            self._ride[link],
            np.where(is_secret, TICKET + self._transport[link], self._ride[link]),
            self._destination[link] * is_fugitive,
        ]
        is_stuck = self.possible(states)[np.arange(len(states)), np.minimum(turns, 1)]
        is_stuck[row, rides[1]] = False
        row, private = np.nonzero(is_stuck)
        forced = np.where(turns[row] == 0, CAUGHT, PASS)
        columns = np.hstack([rides, [row, private, forced, forced, private]]).astype(np.int32)
        row, private, action, branch, after = columns[:, np.lexsort(columns[1::-1])].copy()
        first = np.searchsorted(row, np.arange(len(states) + 1)).astype(np.int32)
        return Moves(first, private, action, branch, after)

    def legal(self, states: States) -> Ints:
        live = np.flatnonzero(states[:, STATUS] == PLAYING)
        moves = self.moves(states[live])
        is_legal = np.zeros((len(states), self.num_actions), dtype=bool)
        is_legal[np.repeat(live, np.diff(moves.first)), moves.branch] = True
        row, branch = np.nonzero(is_legal)
        legal = np.full((len(states), self.max_legal), PAD, dtype=np.int32)
        legal[row, np.arange(len(row)) - np.searchsorted(row, row)] = branch
        return legal

    def step(self, states: States, branches: Ints) -> States:
        after, turns = states.copy(), states[:, TURN]
        transport, destination = np.divmod(branches - self._rides, self.num_private)
        transport = np.where(branches < self._rides, branches - TICKET, transport)
        paying = np.flatnonzero(branches >= TICKET)
        after[paying, self._ticket_column(turns[paying], transport[paying])] -= 1
        riding = paying[turns[paying] > 0]
        after[riding, self._ticket_column(0, transport[riding])] += 1
        after[riding, STATIONS + turns[riding] - 1] = destination[riding]
        after[:, SHOWN] = np.where(branches >= TICKET, transport, NO_TICKET)
        after[:, TURN] = (turns + 1) % (1 + self.detectives)
        after[(after[:, TURN] == 0) & (states[:, ROUND] == self.rounds), STATUS] = OVER
        fleeing = np.flatnonzero(turns == 0)
        if len(fleeing):
            after[fleeing] = self._flee(states[fleeing], after[fleeing], branches[fleeing])
        return after

    def _flee(self, states: States, after: States, branches: Ints) -> States:
        moves = self.moves(states)
        row = np.repeat(np.arange(len(states)), np.diff(moves.first))
        taken = moves.branch == branches[row]
        after[:, self._suspects :] = 0
        after[row[taken], self._suspects + moves.next_private[taken]] = 1
        after[:, ROUND] += 1
        can_move = np.zeros(len(states), dtype=bool)
        for detective in range(1, 1 + self.detectives):
            can_move |= self._usable(after, np.full(len(states), detective)).any(axis=1)
        after[~can_move, STATUS] = OVER
        after[branches == CAUGHT, STATUS] = CAPTURED
        return after

    def _ticket_column(self, turns: Array | int, transports: Array) -> Array:
        return self._tickets + turns * len(self.transports) + transports

    def _occupied(self, states: States) -> Bools:
        occupied = np.zeros((len(states), self.num_private), dtype=bool)
        occupied[np.arange(len(states))[:, None], states[:, self._stations]] = True
        return occupied

    def _usable(self, states: States, turns: Array) -> Bools:
        """[B, links] the links that the piece whose turn it is may take."""
        rows, occupied = np.arange(len(states)), self._occupied(states)
        here = np.where(
            turns[:, None] == 0,
            (states[:, self._suspects :] > 0) & ~occupied,
            states[rows, STATIONS + turns - 1, None] == np.arange(self.num_private),
        )
        tickets = states[rows[:, None], self._ticket_column(turns[:, None], self._transport)]
        return here[:, self._origin] & ~occupied[:, self._destination] & (tickets > 0)

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        return _terminal_values(states, reach, self._suspects, self.detectives)

    # Features

    def observe(self, states: States) -> Floats:
        stations = states[:, self._stations, None] == np.arange(self.num_private)
        parts = [
            states[:, ROUND, None] == np.arange(self.rounds + 1),
            states[:, TURN, None] == np.arange(1 + self.detectives),
            stations.reshape(len(states), self.detectives * self.num_private),
            states[:, self._tickets : self._suspects] / self._most_tickets,
            states[:, self._suspects :],
        ]
        return np.hstack(parts, dtype=np.float32)

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """The ticket just shown and, after a detective's move, where the detectives stand."""
        shown = states[:, SHOWN, None] == np.arange(len(self.transports))
        return np.hstack([shown, self._occupied(states) & (movers[:, None] == 1)], dtype=np.float32)

    # Notation: `taxi` is a secret move, and `taxi-5` (or 5, if that is clear) an open one.

    def format_move(self, state: State, branch: int) -> str:
        if branch < self._rides:
            return ["caught", "pass", *self.transports][branch]
        transport, destination = divmod(branch - self._rides, self.num_private)
        return f"{self.transports[transport]}-{destination + 1}"

    def parse_move(self, state: State, text: str) -> int:
        rides = [name for name in self.legal_moves(state) if name.endswith(f"-{text}")]
        return super().parse_move(state, rides[0] if len(rides) == 1 else text)

    def format_private(self, player: int, private: int) -> str:
        return str(private + 1) if player == 0 else "none"

    def render(self, state: State) -> str:
        tickets = state[self._tickets : self._suspects].reshape(1 + self.detectives, -1)
        suspects = np.flatnonzero(state[self._suspects :]) + 1
        places = [f"Mr X at {' or '.join(map(str, suspects))}"]
        places += [f"detective {d} at {s + 1}" for d, s in enumerate(state[self._stations], 1)]
        lines = [f"round {state[ROUND]} of {self.rounds}"]
        for place, held in zip(places, tickets, strict=True):
            counts = ", ".join(f"{n} {name}" for n, name in zip(held, self.transports, strict=True))
            lines.append(f"{place} with {counts}")
        return "\n".join(lines)


def _parse_rounds(text: str, last: int) -> tuple[int, ...]:
    if text.lower() == "none":
        return ()
    parts = [part.strip() for part in text.split("/")]
    if not all(re.fullmatch("[0-9]{1,3}", part) and 1 <= int(part) <= last for part in parts):
        raise InputError(
            f"option reveals={text} of scotland-yard: give rounds from 1 to {last}, "
            "as in reveals=1/3, or reveals=none"
        )
    return tuple(map(int, parts))


@kernel
def _compatible(states: States, reach: Doubles, suspects: int) -> Doubles:
    opposing = np.zeros(reach.shape)
    for b in range(len(states)):
        for station in range(reach.shape[2]):
            if states[b, suspects + station]:
                opposing[b, 0, station] = reach[b, 1, 0]
                opposing[b, 1, 0] += reach[b, 0, station]
    return opposing


@kernel
def _terminal_values(states: States, reach: Doubles, suspects: int, detectives: int) -> Doubles:
    values = np.zeros(reach.shape)
    for b in range(len(states)):
        for station in range(reach.shape[2]):
            if states[b, suspects + station]:
                is_caught = states[b, STATUS] == CAPTURED
                for detective in range(detectives):
                    is_caught |= states[b, STATIONS + detective] == station
                payoff = -1.0 if is_caught else 1.0
                values[b, 0, station] = payoff * reach[b, 1, 0]
                values[b, 1, 0] -= payoff * reach[b, 0, station]
    return values
