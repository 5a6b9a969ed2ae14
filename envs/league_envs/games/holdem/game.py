"""Hold'em with every legal bet and all 1,326 hands."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from league_base.arrays import Array, Bools, Doubles, Floats, Ints, State, States
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.core.game import CHANCE, MAX_HISTORY, PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame
from league_envs.games.holdem import betting, counting, notation
from league_envs.games.holdem.betting import (
    ACTS,
    BOARD,
    DEALT,
    FOLDER,
    LAST,
    LEAST_RAISE,
    NOBODY,
    ROUND,
    ROUNDS,
    SPENT,
    STACK,
    TURN,
)
from league_envs.games.holdem.cards import (
    CARD_BITS,
    DECK,
    HAND_BITS,
    HANDS,
    NAMES,
    cards_in,
    format_hand,
    hand_of,
    parse_cards,
)
from league_envs.games.holdem.endings import add_compatible, add_showdown
from league_envs.games.holdem.evaluator import Ranking, rank_hands

MAX_STACK = 1_000_000


class Holdem(HiddenGame):
    """`stack` is each player's, or the big blind's and the small blind's, as in 20000/5000."""

    name = "holdem"
    seat_names = "Big blind", "Small blind"
    is_wide = True
    fold_action = betting.FOLD
    num_private = HANDS
    state_width = betting.WIDTH
    has_chance = True
    occupancy_size = 3 * len(ROUNDS)

    def __init__(self, stack: str = "20000", blinds: str = "50/100") -> None:
        self.stacks, self.blinds = _parse_chips("stack", stack), _parse_chips("blinds", blinds)
        self.small_blind, self.big_blind = sorted(self.blinds)
        if min(self.stacks) < self.big_blind or self.stacks[1] == self.small_blind:
            raise InputError(
                f"option stack={stack} of holdem: each stack must cover the big blind of "
                f"{self.big_blind}, and leave the small blind something to decide"
            )
        options = {
            "stack": "/".join(map(str, dict.fromkeys(self.stacks))),
            "blinds": f"{self.small_blind}/{self.big_blind}",
        }
        super().__init__(**{k: v for k, v in options.items() if v not in ("20000", "50/100")})
        deepest = max(self.stacks)
        self.max_payoff = float(min(self.stacks))
        self.num_actions = betting.RAISE + deepest + 1
        self.max_legal = max(DECK, deepest - self.big_blind + 2)
        self.max_plies = deepest // self.big_blind + 2 * len(ROUNDS) + 6
        self.observation_shape = self.observe(self.initial()).shape[1:]

    # Rules

    def initial(self, count: int = 1) -> States:
        return betting.first_state(self.stacks, self.small_blind, self.big_blind).repeat(count, 0)

    def player(self, states: States) -> Ints:
        return states[:, TURN].astype(np.int32)

    def legal(self, states: States) -> Ints:
        return betting.legal_branches(states, self.max_legal)

    def step(self, states: States, branches: Ints) -> States:
        return betting.step(states, branches)

    def chance(self, states: States) -> Floats:
        unseen = DECK - 4 - states[:, DEALT, None]
        return ((self.legal(states) != PAD) / unseen).astype(np.float32)

    def prior(self) -> Doubles:
        return np.full((2, HANDS), 1 / HANDS)

    def possible(self, states: States) -> Bools:
        return (states[:, BOARD, None, None] & HAND_BITS == 0).repeat(2, axis=1)

    def compatible(self, states: States, reach: Doubles) -> Doubles:
        return _compatible(states, reach)

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        values = _fold_values(states, reach)
        is_shown = (states[:, FOLDER] == NOBODY) & (states[:, DEALT] == 5)
        for board in set(states[is_shown, BOARD].tolist()):
            _add_showdowns(states, board, ranking_on(board), reach, values)
        return values

    def at_stake(self, states: States) -> Doubles:
        """Half the pot, once the last bet is called."""
        return states[:, SPENT : SPENT + 2].max(axis=1).clip(max=self.max_payoff).astype(np.float64)

    def count_paths(self, state: State, depth: int) -> int:
        return counting.count_paths(state, depth)

    # Features

    def observe(self, states: States) -> Floats:
        deepest = max(self.stacks)
        amounts = states[:, [SPENT, SPENT + 1, LEAST_RAISE]].clip(max=deepest)
        parts = [
            states[:, ROUND, None] == np.arange(len(ROUNDS)),
            states[:, TURN, None] == np.arange(2),
            states[:, ACTS, None] > 0,
            amounts / deepest,
            np.log(amounts) / np.log(deepest),
            states[:, BOARD, None] & CARD_BITS != 0,
        ]
        return np.hstack(parts, dtype=np.float32)

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """The last bet's round, and whether it was a fold, a call or a raise."""
        return (states[:, LAST, None] == np.arange(self.occupancy_size)).astype(np.float32)

    def occupancy_map(self, features: Array) -> Array:
        return features.reshape(1, len(ROUNDS), 3)

    # Notation

    def format_move(self, state: State, branch: int) -> str:
        return notation.format_branch(branch)

    def parse_move(self, state: State, text: str) -> int:
        return notation.parse_branch(state, text)

    def split_moves(self, text: str) -> list[str]:
        return [move for move in notation.tokens(text) if move != "/"]

    def join_moves(self, moves: Sequence[str]) -> str:
        return notation.join(moves)

    def history(
        self, position: str | None = None, moves: str | Sequence[str] = ()
    ) -> tuple[States, list[int]]:
        states, branches = super().history(position, moves)
        if isinstance(moves, str):
            done = 0
            for token in notation.tokens(moves):
                if token == "/":
                    _check_round_is_over(states[done], done)
                done += token != "/"
        return states, branches

    def with_board(self, betting: str, board: str) -> str:
        """ACPC betting, such as r300c/c, with the board's cards put where its rounds end."""
        cards, bets = parse_cards(board), notation.tokens(betting)
        if any(map(notation.is_card, bets)):
            raise InputError(
                "the moves hold cards already; give those either there or as the board"
            )
        state, moves, done = self.initial()[0], [], 0
        for bet in [*bets[: MAX_HISTORY + 1], None]:
            while state[TURN] == CHANCE and state[DEALT] < len(cards):
                moves.append(NAMES[cards[state[DEALT]]])
                state = self.after(state, self.parse_move(state, moves[-1]))
            if bet == "/":
                _check_round_is_over(state, done)
            elif bet is not None:
                done += 1
                state = self._after_bet(state, bet, done)
                moves.append(bet)
        if state[DEALT] < len(cards) or state[DEALT] in (1, 2):
            raise InputError(
                f"the board '{board}' has {len(cards)} cards, but the betting '{betting}' has "
                f"reached the {ROUNDS[state[ROUND]]}, with {(0, 3, 4, 5)[state[ROUND]]}"
            )
        return self.join_moves(moves)

    def _after_bet(self, state: State, bet: str, number: int) -> State:
        try:
            if state[TURN] == TERMINAL:
                raise InputError("the game is already over")
            return self.after(state, self.parse_move(state, bet))
        except InputError as error:
            raise InputError(f"move {number}, '{bet}', is illegal: {error}") from None

    def format_private(self, player: int, private: int) -> str:
        return format_hand(private)

    def parse_private(self, state: State, player: int, text: str) -> int:
        cards = parse_cards(text, "the hand")
        if len(cards) != 2:
            raise InputError(f"the hand '{text}' must be two cards, as in AsKd")
        for card in cards:
            if state[BOARD] & CARD_BITS[card]:
                raise InputError(
                    f"{NAMES[card]} in the hand '{text}' is a duplicate, as the board holds it"
                )
        return hand_of(*cards)

    def view(self, state: State) -> dict[str, Any] | None:
        """A page reads the board from the moves, since a state forgets the order of its cards."""
        least, most = betting.raise_limits(state[None], 0) if state[TURN] >= 0 else (1, 0)
        return {
            "kind": "holdem",
            "stakes": state[SPENT : SPENT + 2].tolist(),
            "stacks": self.stacks,
            "big_blind": self.big_blind,
            "raises": [least, most] if least <= most else None,
        }

    def view_details(
        self, states: States, branches: Sequence[int], wants_count: bool = False
    ) -> dict[str, Any]:
        street = ROUNDS[min(3, max(1, states[-1, DEALT] - 1))]
        return {"earlier": notation.spent_on_earlier_streets(states)[-1], "street": street}

    def move_labels(self, states: States, branches: Sequence[int]) -> list[str]:
        earlier = notation.spent_on_earlier_streets(states)
        return list(map(notation.spoken, states, branches, earlier))

    def render(self, state: State) -> str:
        board = " ".join(NAMES[card] for card in reversed(cards_in(state[BOARD])))
        lines = [f"{ROUNDS[state[ROUND]]}, pot {state[SPENT : SPENT + 2].sum()}", f"board {board}"]
        for seat, name in enumerate(("big blind", "small blind")):
            left = state[STACK + seat] - state[SPENT + seat]
            fate = "has folded" if state[FOLDER] == seat else f"has {left} behind"
            lines.append(f"player {seat}, the {name}, has put in {state[SPENT + seat]} and {fate}")
        return "\n".join(line for line in lines if line != "board ")


@lru_cache(maxsize=1024)
def ranking_on(board: int) -> Ranking:
    return rank_hands(np.array([board], np.int64))


def _parse_chips(option: str, text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:/\s*([0-9]{1,9})\s*)?", str(text))
    amounts = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= min(amounts) <= max(amounts) <= MAX_STACK:
        raise InputError(
            f"option {option}={text} of holdem: give whole chips from 1 to {MAX_STACK:,}, "
            "as in stack=20000,blinds=50/100"
        )
    return amounts


def _check_round_is_over(state: State, moves: int) -> None:
    if state[TURN] >= 0 and state[ACTS]:
        raise InputError(
            f"the '/' after move {moves} ends the {ROUNDS[state[ROUND]]} betting too soon: "
            f"player {state[TURN]} is still to act"
        )


@kernel
def _compatible(states: States, reach: Doubles) -> Doubles:
    opposing = np.zeros(reach.shape)
    for b in range(len(states)):
        for seat in range(2):
            add_compatible(states[b, BOARD], reach[b, 1 - seat], 1.0, opposing[b, seat])
    return opposing


@kernel
def _fold_values(states: States, reach: Doubles) -> Doubles:
    values = np.zeros(reach.shape)
    for b in range(len(states)):
        folder = states[b, FOLDER]
        for seat in range(0 if folder == NOBODY else 2):
            won = (-1.0 if seat == folder else 1.0) * states[b, SPENT + folder]
            add_compatible(states[b, BOARD], reach[b, 1 - seat], won, values[b, seat])
    return values


@kernel
def _add_showdowns(
    states: States, board: int, ranking: Ranking, reach: Doubles, values: Doubles
) -> None:
    for b in range(len(states)):
        if states[b, FOLDER] == NOBODY and states[b, BOARD] == board:
            stake = float(min(states[b, SPENT], states[b, SPENT + 1]))
            add_showdown(ranking.hands[0], ranking.ends[0], reach[b], stake, values[b])
