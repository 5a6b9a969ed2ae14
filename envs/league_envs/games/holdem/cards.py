"""The 52 cards and the 1,326 hands, as numbers, as sets of bits and as text.

Card 4·rank + suit runs from 2c to As. Hand high·(high − 1)/2 + low holds two cards, so the hands
that share a high card lie side by side. A set of cards has 16 bits for each suit.
"""

import re
from collections.abc import Iterable

import numpy as np

from league_base.errors import InputError

RANKS, SUITS = "23456789TJQKA", "cdhs"
DECK, HANDS = 52, 1326
NAMES = [rank + suit for rank in RANKS for suit in SUITS]

HIGH, LOW = (cards.astype(np.uint8) for cards in np.tril_indices(DECK, -1))  # [H]
CARD_BITS = np.array([1 << (16 * (card % 4) + card // 4) for card in range(DECK)], np.int64)
HAND_BITS = CARD_BITS[HIGH] | CARD_BITS[LOW]

CARD_PATTERN = r"(?:10|[2-9tjqka])[cdhs♣♦♥♠]"
_SYMBOLS = str.maketrans("♣♦♥♠", SUITS)
_MAX_SHOWN = 40


def hand_of(first: int, second: int) -> int:
    high, low = max(first, second), min(first, second)
    return high * (high - 1) // 2 + low


def format_cards(cards: Iterable[int]) -> str:
    return "".join(NAMES[card] for card in cards)


def format_hand(hand: int) -> str:
    return format_cards((HIGH[hand], LOW[hand]))


def bits_of(cards: Iterable[int]) -> int:
    return sum(int(CARD_BITS[card]) for card in cards)


def cards_in(bits: int) -> list[int]:
    return np.flatnonzero(CARD_BITS & bits).tolist()


def parse_cards(text: str, what: str = "the board") -> list[int]:
    """Distinct cards, as in `AsKd2c`, `as kd 2c` or `AsKd2c/10h`. `what` names them in errors."""
    cards: list[int] = []
    shown = text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
    pieces = re.finditer(rf"({CARD_PATTERN})|[^\s,;/|\[\]\ufe0f-]{{1,2}}", text.lower())
    for place, piece in enumerate(pieces, start=1):
        if not piece[1]:
            raise InputError(
                f"card {place} of {what} '{shown}', '{piece[0]}', is not a card; "
                "give a rank and a suit, as in As or Td"
            )
        name = piece[0].translate(_SYMBOLS).replace("10", "t").capitalize()
        if (card := NAMES.index(name)) in cards:
            raise InputError(
                f"card {place} of {what} '{shown}', {name}, is a duplicate of card "
                f"{cards.index(card) + 1}; a card can be dealt only once"
            )
        cards.append(card)
    return cards


def _class_of(high: int, low: int) -> int:
    """Row and column of the usual chart: aces first, suited hands above the pairs."""
    first, second = 12 - high // 4, 12 - low // 4
    return 13 * first + second if high % 4 == low % 4 else 13 * second + first


def _class_name(row: int, column: int) -> str:
    ranks = RANKS[12 - min(row, column)] + RANKS[12 - max(row, column)]
    return ranks if row == column else ranks + "so"[row > column]


CLASS_OF_HAND = np.array(list(map(_class_of, HIGH.tolist(), LOW.tolist())))  # [H] below 169
CLASS_NAMES = [_class_name(row, column) for row in range(13) for column in range(13)]
