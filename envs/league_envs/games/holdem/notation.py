"""Moves as text: ACPC's betting, with the board's cards between its rounds.

`r300c/AsKd2c/cr600` is a raise to 300 and a call, a flop, a check, and a bet that makes 600 in all.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby

from league_base.arrays import State, States
from league_base.errors import InputError
from league_envs.core.game import CHANCE
from league_envs.games.holdem import betting
from league_envs.games.holdem.betting import (
    BOARD,
    CALL,
    DEAL,
    FOLD,
    RAISE,
    ROUND,
    ROUNDS,
    SPENT,
    STACK,
    TURN,
)
from league_envs.games.holdem.cards import CARD_BITS, CARD_PATTERN, NAMES, parse_cards

_CARD = re.compile(CARD_PATTERN, re.IGNORECASE)
_TOKEN = re.compile(rf"r[0-9]+(?:\.[0-9]+)?|{CARD_PATTERN}|fold|call|check|[^\s,;]", re.IGNORECASE)
_WORDS = {"f": FOLD, "fold": FOLD, "c": CALL, "call": CALL, "check": CALL}


def tokens(text: str) -> list[str]:
    """The moves, and a `/` wherever the text ends a round."""
    return _TOKEN.findall(text)


def is_card(move: str) -> bool:
    return bool(_CARD.fullmatch(move))


def join(moves: Sequence[str]) -> str:
    parts: list[str] = []
    dealt = 0
    for are_cards, run in groupby(moves, is_card):
        if not are_cards:
            parts.append("".join(run))
            continue
        for place, card in enumerate(run):
            if place and dealt < 3:
                parts[-1] += card
            else:
                parts.append(card)
            dealt += 1
    return "/".join(parts)


def format_branch(branch: int) -> str:
    if branch >= RAISE:
        return f"r{branch - RAISE}"
    return NAMES[branch - DEAL] if branch >= DEAL else "fc"[branch]


def spent_on_earlier_streets(states: States) -> list[int]:
    """For each state of a hand, what either player had put in when its street began."""
    stakes = states[:, SPENT : SPENT + 2].max(axis=1)
    return list(accumulate((stakes * (states[:, TURN] == CHANCE)).tolist(), max))


def in_big_blinds(chips: int, big_blind: int) -> str:
    """With enough decimals to tell one chip from the next."""
    decimals = max(2, len(str(big_blind - 1)))
    return f"{chips / big_blind:.{decimals}f}".rstrip("0").rstrip(".") + " bb"


def spoken(state: State, branch: int, earlier: int) -> str:
    """In big blinds, with the amount for this street and not the total for the hand."""
    if branch == FOLD:
        return "fold"
    if DEAL <= branch < RAISE:
        return format_branch(branch)
    mover, big_blind = state[TURN], int(state[betting.BIG_BLIND])
    own, faced = int(state[SPENT + mover]), int(state[SPENT + 1 - mover])
    stack = int(state[STACK + mover])
    if branch == CALL:
        call = f"call {in_big_blinds(min(faced, stack) - own, big_blind)}"
        return "check" if own >= min(faced, stack) else call + " (all in)" * (faced >= stack)
    total = int(branch) - RAISE
    amount = in_big_blinds(total - earlier, big_blind)
    if total == stack:
        return f"all in for {amount}"
    if faced > earlier:
        return f"raise to {amount}"
    return f"bet {amount} ({(total - faced) / (2 * faced):.0%} pot)"


def parse_branch(state: State, text: str) -> int:
    text = text.strip().lower()
    if state[TURN] == CHANCE:
        if not is_card(text):
            raise InputError(
                f"the {ROUNDS[state[ROUND]]} is dealt next; give its cards as the board, or among "
                "the moves as in r300c/AsKd2c/c"
            )
        (card,) = parse_cards(text)
        if state[BOARD] & CARD_BITS[card]:
            raise InputError(f"{NAMES[card]} is a duplicate, as the board already holds it")
        return DEAL + card
    least, most = betting.raise_limits(state[None], 0)
    if text == "check" and betting.may_fold(state[None], 0):
        raise InputError("there is a bet to answer, so fold, call or raise")
    if _WORDS.get(text) == CALL or (text in _WORDS and betting.may_fold(state[None], 0)):
        return _WORDS[text]
    if re.fullmatch("r[0-9]{1,9}", text) and least <= int(text[1:]) <= most:
        return RAISE + int(text[1:])
    hint = "; a raise names the player's total for the hand" * (text[:1] == "r" and least <= most)
    raise InputError(f"in the {ROUNDS[state[ROUND]]} betting, {describe_choices(state)}{hint}")


def describe_choices(state: State) -> str:
    least, most = betting.raise_limits(state[None], 0)
    raises = [] if least > most else [f"r{most}" if least == most else f"r{least}..r{most}"]
    folds = ["f"] * betting.may_fold(state[None], 0)
    return f"the legal moves are {', '.join([*folds, 'c', *raises])}"
