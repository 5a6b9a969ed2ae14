"""Scotland Yard, with Mr X's station as his private state.

Mr X is player 0 and the detectives together are player 1. His station alone, not the path to it,
is enough: nothing in the future depends on how he got there. Only he knows that a detective has
landed on him, so he owns up on his next turn, with the forced move `caught`.
"""

import textwrap
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from league_base.arrays import Array, Bools, Doubles, Floats, Ints, State, States
from league_envs.core.game import PAD
from league_envs.core.hidden_game import HiddenGame, Moves
from league_envs.games.scotland_yard import rules, variants
from league_envs.games.scotland_yard.city import MIN_STATIONS
from league_envs.games.scotland_yard.drawing import drawn_map
from league_envs.games.scotland_yard.maps import (
    DEALT,
    FERRY,
    MAX_DETECTIVES,
    MAX_STATIONS,
    Map,
    count_stations,
    hop_distances,
)
from league_envs.games.scotland_yard.rules import (
    DEALING,
    NO_TICKET,
    PLAYING,
    ROUND,
    SHOWN,
    STATIONS,
    TICKET,
    Layout,
)

_SMALL_MAP = 16  # stations


class ScotlandYard(HiddenGame):
    """Mr X wins 1 if he lasts every round or no detective can move; caught or stuck, he loses 1.

    `map` is `city`, `glasses` or a file. Lists are written as in reveals=3/8/13.
    """

    name = "scotland-yard"
    seat_names = "Mr X", "Detectives"
    secret_actions, secret_mover = True, 0

    def __init__(
        self,
        map: str = variants.CITY,
        seed: Annotated[int, Field(ge=0, lt=1 << 63)] | None = None,
        stations: Annotated[int, Field(ge=MIN_STATIONS, le=MAX_STATIONS)] | None = None,
        rounds: Annotated[int, Field(ge=1, le=100)] | None = None,
        reveals: str | None = None,
        detectives: Annotated[int, Field(ge=1, le=MAX_DETECTIVES)] | None = None,
        starts: str | None = None,
        tickets: str | None = None,
        x_tickets: str | None = None,
    ) -> None:
        name, board = variants.choose_map(map, seed, stations)
        given = {"map": name, "seed": seed, "stations": stations, "rounds": rounds}
        given |= {"reveals": reveals, "detectives": detectives, "starts": starts}
        given |= {"tickets": tickets, "x_tickets": x_tickets}
        super().__init__(**{key: value for key, value in given.items() if value is not None})
        board = variants.with_schedule(board, rounds, reveals)
        board = variants.with_detectives(board, detectives, starts)
        self.map = board = variants.with_tickets(board, tickets, x_tickets)
        self.rounds, self.reveals = board.rounds, board.reveals
        self.detectives = len(board.detective_starts)
        self.transports = list(board.links)
        self.ticket_names = ["black" if name == FERRY else name for name in board.links]
        # Station s, counted from 0, has the links first[s]:first[s + 1].
        self.first, self.transport, self.destination = _adjacency(board, with_black=False)
        self.layout = layout = _lay_out(board)
        self.num_private = size = layout.stations
        self.is_large = size > _SMALL_MAP
        self.has_chance = DEALT in board.detective_starts
        cards = len(layout.cards) * self.has_chance
        self._start, self._most = _start_and_limits(board, layout)
        self.state_width = layout.suspects + size
        self.num_actions = layout.deals + cards
        rides = len(np.unique(layout.ticket * size + layout.destination))
        self.max_legal = max(cards, 1 + rides + (board.doubles > 0))
        self.max_plies = self.rounds * (1 + self.detectives) + self.detectives * self.has_chance
        self.occupancy_size = layout.kinds + size
        one_hot = self.rounds + 2 + self.detectives * (1 + size)
        self.observation_shape = (one_hot + len(self._most),)

    @cached_property
    def distances(self) -> Array:
        """[stations, stations] int8: the fewest rides for a detective who has every ticket."""
        return hop_distances(self.map.links)

    # Rules

    def initial(self, count: int = 1) -> States:
        return np.tile(self._start, (count, 1))

    def player(self, states: States) -> Ints:
        return rules.player(states)

    def prior(self) -> Doubles:
        prior, starts = np.zeros((2, self.num_private)), self._start[self.layout.suspects :]
        prior[0], prior[1, 0] = starts / starts.sum(), 1
        return prior

    def chance(self, states: States) -> Floats:
        """One of the cards not yet dealt is in Mr X's hand."""
        is_legal = (self.legal(states) != PAD).astype(np.float32)
        return is_legal / np.maximum(is_legal.sum(axis=1, keepdims=True) - 1, 1)

    def possible(self, states: States) -> Bools:
        return rules.possible(states, self.layout.suspects)

    def compatible(self, states: States, reach: Doubles) -> Doubles:
        return rules.compatible(states, reach, self.layout.suspects)

    def moves(self, states: States) -> Moves:
        first, columns = rules.moves(self.layout, states)
        return Moves(first, *columns[:, : first[-1]])

    @property
    def num_private_actions(self) -> int:
        return self.layout.deals

    def legal(self, states: States) -> Ints:
        return rules.legal(self.layout, states, self.max_legal)

    def step(self, states: States, branches: Ints) -> States:
        return rules.step(self.layout, states, branches.astype(np.int32, copy=False))

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        return rules.terminal_values(states, reach, self.layout.suspects, self.detectives)

    # Features

    def observe(self, states: States) -> Floats:
        return rules.observe(states, self.rounds, self.detectives, self.num_private, self._most)

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """The ticket just shown and, after a detective's move, where the detectives stand."""
        shown = states[:, SHOWN, None] == np.arange(self.layout.kinds)
        places = states[:, STATIONS : self.layout.tickets, None] == np.arange(self.num_private)
        return np.hstack([shown, places.any(axis=1) & (movers[:, None] == 1)], dtype=np.float32)

    # Notation: `taxi` is a secret move, and `taxi-5` (or 5, if that is clear) an open one.

    def format_move(self, state: State, branch: int) -> str:
        layout = self.layout
        if branch < layout.rides:
            return ["caught", "pass", *self.ticket_names][branch]
        if branch >= layout.deals:
            return f"start-{layout.cards[branch - layout.deals] + 1}"
        if branch == layout.double:
            return "double"
        ticket, destination = divmod(branch - layout.rides, self.num_private)
        return f"{self.ticket_names[ticket]}-{destination + 1}"

    def parse_move(self, state: State, text: str) -> int:
        rides = [name for name in self.legal_moves(state) if name.endswith(f"-{text}")]
        return super().parse_move(state, rides[0] if len(rides) == 1 else text)

    def format_private(self, player: int, private: int) -> str:
        return str(private + 1) if player == 0 else "none"

    def view_details(
        self, states: States, branches: Sequence[int], wants_count: bool = False
    ) -> dict[str, Any]:
        """All of it is public."""
        state, columns = states[-1], self.layout
        purses = state[columns.tickets : columns.doubles].reshape(-1, columns.kinds).tolist()
        kinds = [
            kind for kind, pairs in enumerate(self.map.links.values()) if pairs or purses[0][kind]
        ]
        tickets = [{self.ticket_names[kind]: purse[kind] for kind in kinds} for purse in purses]
        if self.map.doubles:
            tickets[0]["double"] = int(state[columns.doubles])
        moves = zip(self.player(states), self.move_labels(states, branches), strict=False)
        return {
            "kind": "scotland-yard",
            **self._drawn_map,
            "detectives": (state[STATIONS : columns.tickets] + 1).tolist(),
            "suspects": (np.flatnonzero(state[columns.suspects :]) + 1).tolist(),
            "turn": int(state[rules.TURN]),
            "turns": states[:-1, rules.TURN].tolist(),  # Of each move: Mr X is 0.
            "rounds": self.rounds,
            "reveals": list(self.reveals),
            "tickets": tickets,
            "log": [
                m for player, m in moves if player == 0 and m not in ("double", "caught", "pass")
            ],
            "shows_belief_to": 1,
        }

    @cached_property
    def _drawn_map(self) -> dict[str, Any]:
        is_city = self.options["map"] == variants.CITY
        return drawn_map(
            self.map, self.distances, self.options.get("seed") or 0 if is_city else None
        )

    def render(self, state: State) -> str:
        layout = self.layout
        purses = [
            [f"{n} {name}" for n, name in zip(held, self.ticket_names, strict=True)]
            for held in state[layout.tickets : layout.doubles].reshape(-1, layout.kinds)
        ]
        heading = f"round {state[ROUND]} of {self.rounds}"
        if self.map.doubles:
            purses[0].append(f"{state[layout.doubles]} double")
            heading += ["", ", second half of a double move", ", first half of a double move"][
                state[layout.doubles + 1]
            ]
        suspects = " or ".join(map(str, np.flatnonzero(state[layout.suspects :]) + 1))
        fugitive = f"Mr X at {suspects} with {', '.join(purses[0])}"
        lines = [heading, *textwrap.wrap(fugitive, 100, subsequent_indent="  ")]
        for number, station in enumerate(state[STATIONS : layout.tickets], start=1):
            place = f"at {station + 1}" if station >= 0 else "not yet dealt,"
            held = [count for count in purses[number] if not count.endswith("black")]
            lines.append(f"detective {number} {place} with {', '.join(held)}")
        return "\n".join(lines)


def _adjacency(board: Map, with_black: bool) -> tuple[Ints, Ints, Ints]:
    """`first`, transport and destination. With black tickets, each link is a ferry's as well."""
    links = {
        (a - 1, kind, b - 1)
        for transport, pairs in enumerate(board.links.values())
        for kind in (transport, list(board.links).index(FERRY) if with_black else transport)
        for pair in pairs
        for a, b in (pair, pair[::-1])
    }
    origin, transport, destination = np.array(sorted(links), np.int32).T.copy()
    first = np.searchsorted(origin, np.arange(count_stations(board.links) + 1))
    return first.astype(np.int32), transport, destination


def _lay_out(board: Map) -> Layout:
    size, kinds = count_stations(board.links), len(board.links)
    detectives, has_doubles = len(board.detective_starts), board.doubles > 0
    tickets = STATIONS + detectives
    doubles = tickets + (1 + detectives) * kinds
    rides = TICKET + kinds
    double = rides + kinds * size
    return Layout(
        *(size, kinds, detectives, board.rounds),
        *(tickets, doubles, doubles + 2 * has_doubles),
        *(rides, double, double + has_doubles),
        *_adjacency(board, with_black=FERRY in board.links),
        surfaces=np.isin(np.arange(1, board.rounds + 2), board.reveals),
        cards=np.array(board.start_cards, np.int32) - 1,
    )


def _start_and_limits(board: Map, layout: Layout) -> tuple[State, Doubles]:
    """The first state, and the most that each of its columns from the tickets on can hold."""
    held = np.array([board.fugitive_tickets, *[board.detective_tickets] * layout.detectives])
    starts = list(set(board.start_cards) - set(board.detective_starts))
    suspects = np.isin(np.arange(1, layout.stations + 1), starts)
    turn, status = (1, DEALING) if DEALT in board.detective_starts else (0, PLAYING)
    doubles, most_doubles = ([board.doubles, 0], [board.doubles, 2]) if board.doubles else ([], [])
    places = np.array(board.detective_starts) - 1
    start = np.hstack([[0, turn, status, NO_TICKET], places, held.ravel(), doubles, suspects])
    most = np.hstack([held.sum(axis=0), held[1:].ravel(), most_doubles, np.ones(layout.stations)])
    return start.astype(np.int64), most.clip(min=1)
