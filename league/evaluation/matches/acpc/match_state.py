"""What a dealer's MATCHSTATE line says, checked against the rules."""

import re
from typing import NamedTuple

import numpy as np

from league.agents.requests import SeenHand, Turn
from league_base.arrays import State
from league_envs import CHANCE, InputError
from league_envs.core.game import PAD
from league_envs.games.holdem.betting import DEALT, FOLDER, NOBODY, TURN
from league_envs.games.holdem.cards import hand_of, parse_cards
from league_envs.games.holdem.game import Holdem

_CARD = "[2-9TJQKA][cdhs]"
_LINE = re.compile(
    r"MATCHSTATE:(?P<seat>[01]):(?P<number>[0-9]{1,18}):(?P<betting>(?:[fc/]|r[0-9]{0,10})*):"
    rf"(?P<first>(?:{_CARD}){{2}})?\|(?P<second>(?:{_CARD}){{2}})?(?P<board>(?:/(?:{_CARD})+)*)"
)


class MatchState(NamedTuple):
    seat: int  # The dealer's position: 0 is the big blind.
    number: int  # of the hand
    state: State
    branches: tuple[int, ...]
    hands: tuple[int | None, ...]  # by seat, where shown

    def turn(self, game: Holdem) -> Turn:
        legal, hand = game.legal(self.state[None])[0], self.hands[self.seat]
        assert hand is not None
        return Turn(None, self.branches, self.state, self.seat, hand, legal[legal != PAD].tolist())

    def seen(self) -> SeenHand:
        """A finished hand, with the opponent's cards only if the dealer showed them."""
        hand = self.hands[self.seat]
        assert hand is not None
        return SeenHand(self.seat, self.branches, hand, self.hands[1 - self.seat])

    def winnings(self, game: Holdem) -> int | None:
        """Of a finished hand. None for a showdown at which the dealer hides a hand."""
        if None in self.hands and self.state[FOLDER] == NOBODY:
            return None
        reach = np.zeros((1, 2, game.num_private))
        for seat, hand in enumerate(self.hands):
            reach[0, seat, slice(None) if hand is None else hand] = 1
        own, states = (0, self.seat, self.hands[self.seat]), self.state[None]
        total, weight = game.terminal_values(states, reach), game.compatible(states, reach)
        return round(float(total[own] / weight[own]))


def read_match_state(game: Holdem, line: str) -> MatchState:
    found = _LINE.fullmatch(line)
    if not found or not found["second" if found["seat"] == "1" else "first"]:
        raise InputError(
            "it is not a state of heads-up hold'em, such as MATCHSTATE:0:7:r300c/:TdAs|/2c8c3h; "
            "check the port, and the dealer's game"
        )
    if re.search("r(?![0-9])", found["betting"]):
        raise InputError("a raise has no size, so the dealer's game is limit; start a no-limit one")
    shown = [found["first"] or "", found["second"] or ""]
    parse_cards("|".join(shown) + found["board"], "the deal")
    try:
        states, branches = game.history(None, game.with_board(found["betting"], found["board"]))
    except InputError as error:
        raise another_game(game, str(error)) from None
    state = states[-1]
    if state[TURN] == CHANCE:
        raise another_game(game, f"the betting calls for more than {state[DEALT]} board cards")
    hands = tuple(hand_of(*parse_cards(cards)) if cards else None for cards in shown)
    return MatchState(int(found["seat"]), int(found["number"]), state, tuple(branches), hands)


def another_game(game: Holdem, evidence: str) -> InputError:
    return InputError(
        f"{evidence}. The dealer's stacks or blinds seem to differ from this player's, "
        f"{game.stacks[0]}/{game.stacks[1]} and {game.small_blind}/{game.big_blind}; "
        "give the dealer's .game file as --game"
    )
