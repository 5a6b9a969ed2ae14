"""Liar's Dice for one round, as in OpenSpiel and ReBeL: the highest face is wild."""

import re
from collections import Counter
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from league_base.arrays import Doubles, Floats, Ints, State, States
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.core.game import PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame

# Bid number b claims b // faces + 1 dice of face b % faces + 1. The last branch calls "liar".
BID, TURN, CALLED, PREVIOUS, BIDS = range(5)  # TURN stays the caller's; BIDS is a bit set.
NO_BID = -1
MAX_BIDS = 62


class LiarsDice(HiddenGame):
    """Bids rise by quantity, then by face, until one is called. The loser pays 1."""

    name = "liars-dice"
    state_width = 5
    occupancy_size = 4

    def __init__(
        self, dice: Annotated[int, Field(ge=1)] = 1, faces: Annotated[int, Field(ge=2)] = 6
    ) -> None:
        super().__init__(dice=dice, faces=faces)
        self.dice, self.faces, self.liar = dice, faces, 2 * dice * faces
        if self.liar > MAX_BIDS:
            raise InputError(
                f"{dice} dice each with {faces} faces allow {self.liar} bids, past the limit of "
                f"{MAX_BIDS}; use fewer dice or faces"
            )
        self.num_actions = self.max_plies = self.liar + 1
        self.max_legal = self.liar
        self.hands = list(combinations_with_replacement(range(faces), dice))
        self.num_private = len(self.hands)
        self.matches = np.array(  # [faces, H] how many dice of a hand count as each face
            [[sum(d in (f, faces - 1) for d in hand) for hand in self.hands] for f in range(faces)],
            dtype=np.int32,
        )
        orders = [factorial(dice) / prod(map(factorial, Counter(h).values())) for h in self.hands]
        self._prior = np.tile(np.array(orders) / faces**dice, (2, 1))
        self._features = self._tabulate_features()
        self.observation_shape = (self._features.shape[-1],)
        # Row b holds the replies to bid b, and the last row the opening bids.
        replies = np.append(np.arange(self.liar) + 1, 0)[:, None] + np.arange(self.liar)
        self._legal = np.where(replies <= self.liar, replies, PAD).astype(np.int32)

    def _tabulate_features(self) -> Floats:
        """[bid, turn, called, size]: the last bid whole and in parts, and who acts."""
        bid, turn, called = np.indices((self.liar + 1, 2, 2))[..., None]
        bid = np.where(bid == self.liar, NO_BID, bid)
        parts = [
            bid == np.arange(NO_BID, self.liar),
            bid // self.faces >= np.arange(2 * self.dice),
            (bid != NO_BID) & (bid % self.faces == np.arange(self.faces)),
            turn == np.arange(2),
            called,
        ]
        return np.concatenate(parts, axis=-1).astype(np.float32)

    def initial(self, count: int = 1) -> States:
        return np.tile(np.array([NO_BID, 0, 0, NO_BID, 0], dtype=np.int64), (count, 1))

    def player(self, states: States) -> Ints:
        return np.where(states[:, CALLED], TERMINAL, states[:, TURN]).astype(np.int32)

    def legal(self, states: States) -> Ints:
        legal = self._legal[states[:, BID]]
        legal[states[:, CALLED] == 1] = PAD
        return legal

    def step(self, states: States, branches: Ints) -> States:
        return _step(states, branches, self.liar)

    def prior(self) -> Doubles:
        return self._prior.copy()

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        return _terminal_values(states, reach, self.matches, self.dice)

    @property
    def feature_width(self) -> int:
        return BIDS

    def observe(self, states: States) -> Floats:
        return self._features[states[:, BID], states[:, TURN], states[:, CALLED]]

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """Whether the move called, raised by the least, jumped a whole quantity, or bid wilds."""
        bids = states[:, CALLED] == 0
        jump = states[:, BID] - states[:, PREVIOUS]
        is_wild = states[:, BID] % self.faces == self.faces - 1
        styles = [~bids, bids & (jump == 1), bids & (jump >= self.faces), bids & is_wild]
        return np.stack(styles, axis=1).astype(np.float32)

    def format_move(self, state: State, branch: int) -> str:
        if branch == self.liar:
            return "liar"
        return f"{branch // self.faces + 1}-{branch % self.faces + 1}"

    def parse_move(self, state: State, text: str) -> int:
        return super().parse_move(state, re.sub("[xX×]", "-", text))

    def format_private(self, player: int, private: int) -> str:
        return ("" if self.faces <= 9 else "+").join(str(die + 1) for die in self.hands[private])

    def parse_private(self, state: State, player: int, text: str) -> int:
        """The dice may come in any order, with or without separators."""
        if re.fullmatch(r"[0-9\s,+-]{1,99}", text):
            dice = re.findall(r"\d" if self.faces <= 9 else r"\d+", text)
            hand = tuple(sorted(int(die) - 1 for die in dice))
            if hand in self.hands:
                return self.hands.index(hand)
        return super().parse_private(state, player, text)

    def view(self, state: State) -> dict[str, Any] | None:
        return {"kind": "dice", "dice": self.dice, "faces": self.faces} if self.faces <= 6 else None

    def render(self, state: State) -> str:
        moves = [self.format_move(state, b) for b in range(self.liar) if int(state[BIDS]) >> b & 1]
        return f"bids {' '.join(moves + ['liar'] * int(state[CALLED])) or '-'}"


@kernel
def _step(states: States, branches: Ints, liar: int) -> States:
    after = states.copy()
    for b in range(len(states)):
        if branches[b] == liar:
            after[b, CALLED] = 1
        else:
            after[b, PREVIOUS] = states[b, BID]
            after[b, BID] = branches[b]
            after[b, TURN] = 1 - states[b, TURN]
            after[b, BIDS] |= 1 << np.int64(branches[b])
    return after


@kernel
def _terminal_values(states: States, reach: Doubles, matches: Ints, dice: int) -> Doubles:
    faces, hands = matches.shape
    values = np.zeros(reach.shape)
    at_least = np.zeros(dice + 2)  # the opposing reach with at least so many matching dice
    for b in range(len(states)):
        quantity, face = states[b, BID] // faces + 1, states[b, BID] % faces
        for player in range(2):
            at_least[:] = 0.0
            for hand in range(hands):
                at_least[matches[face, hand]] += reach[b, 1 - player, hand]
            for count in range(dice - 1, -1, -1):
                at_least[count] += at_least[count + 1]
            sign = -1.0 if player == states[b, TURN] else 1.0
            for hand in range(hands):
                needed = min(max(quantity - matches[face, hand], 0), dice + 1)
                values[b, player, hand] = sign * (2 * at_least[needed] - at_least[0])
    return values
