"""Ranges as players type them, such as `QQ+,AKs,A5s:0.5`, `AA@50` or `[50]AKs,JJ[/50]`."""

import re

import numpy as np

from league_base.arrays import Doubles
from league_base.errors import InputError
from league_envs.games.holdem.cards import (
    CARD_PATTERN,
    CLASS_NAMES,
    CLASS_OF_HAND,
    HANDS,
    RANKS,
    hand_of,
    parse_cards,
)

MAX_CHARACTERS = 100_000
_MAX_SHOWN = 24
_EVERYTHING = ("random", "any", "all", "100%", "xx")
_FORMS = "write hands as in QQ+, 22-66, AK, ATs+, KTo, A5s-A2s, T9s-65s, AsKd or random"
_DECIMALS = re.compile(r",[0-9]+(?![^ ,;])")  # As in AA:0,75, where 75 is also a hand.
_ACE = len(RANKS) - 1
_HANDS_OF = {
    name: np.flatnonzero(n == CLASS_OF_HAND).tolist() for n, name in enumerate(CLASS_NAMES)
}

Shape = tuple[int, int, str]  # the high rank, the low rank, and "s", "o" or "" for both


def parse_range(text: str, what: str = "the range") -> Doubles:
    """[H] the weight of each hand. A later item overrides an earlier. `what` names it in errors."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{what} is longer than {MAX_CHARACTERS:,} characters; shorten it")
    tidy = re.sub(r"[\s\ufeff\u200b]+", " ", text).replace("\ufe0f", "")
    tidy = re.sub(r" ?([:@-]) ?| ([+%])", r"\1\2", re.sub("[–—−]", "-", tidy))
    items = re.finditer(r"\[[^\[\]]*\]|[^ ,;\[]+|\[", tidy)
    weights, group = np.zeros(HANDS), None
    for place, found in enumerate(items, start=1):
        item = found[0]
        try:
            if item.startswith("["):
                group = _group_after(item, group)
            else:
                hands, weight = _weighted(item.lower(), group)
                decimals = _DECIMALS.match(tidy, found.end()) if item.endswith(":0") else None
                if decimals and not weights[_hands(hands)].any():  # Else the 0 has a purpose.
                    item += decimals[0]
                    raise InputError("may have a decimal comma; write a point, as in A5s:0.25")
                weights[_hands(hands)] = weight
        except InputError as error:
            shown = item if len(item) <= _MAX_SHOWN else item[:_MAX_SHOWN] + "…"
            raise InputError(f"item {place} of {what}, {shown!r}, {error}") from None
    if group is not None:
        raise InputError(f"{what} opens a weight and never closes it; write [50]AKs,JJ[/50]")
    if not weights.any():
        raise InputError(f"{what} holds no hand with a weight above 0; {_FORMS}")
    return weights


def _group_after(tag: str, group: float | None) -> float | None:
    """The weight that `[50]` opens, or None once `[/50]` closes it."""
    text = tag.removeprefix("[").removesuffix("]").strip()
    if text.startswith("/") and group is not None and (text == "/" or _percent(text[1:]) == group):
        return None
    if text.startswith("/") or group is not None:
        raise InputError("has no partner; write a weighted group as in [50]AKs,JJ[/50]")
    return _percent(text)


def _weighted(item: str, group: float | None) -> tuple[str, float]:
    hands, mark, weight = item.partition("@" if "@" in item else ":")
    if not mark:
        return hands, 1.0 if group is None else group
    if group is not None:
        raise InputError("has a weight of its own inside a weighted group; keep one of the two")
    if mark == "@" and re.fullmatch(r"0?\.[0-9]+", weight):
        raise InputError(f"may mean a share or a percentage; write {hands}:{weight} or add a %")
    return hands, _weight(weight) if mark == ":" else _percent(weight)


def _percent(text: str) -> float:
    return _weight(text.removesuffix("%") + "%")


def _weight(text: str) -> float:
    found = re.fullmatch(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e-[0-9]+)?)(%?)", text)
    if not found or (weight := float(found[1]) / (100 if found[2] else 1)) > 1:
        raise InputError("has a bad weight; give one from 0 to 1, as in A5s:0.5 or A5s:50%")
    return weight


def _hands(text: str) -> list[int] | slice:
    if text in _EVERYTHING:
        return slice(None)
    if text.endswith("%"):
        raise InputError(f"is a share of all hands, and rankings of hands differ; {_FORMS}")
    if found := re.fullmatch(f"({CARD_PATTERN})({CARD_PATTERN})", text):
        (first,), (second,) = map(parse_cards, found.groups())
        if first == second:
            raise InputError("holds a duplicate card; give two different cards")
        return [hand_of(first, second)]
    hands = []
    for high, low, suits in _shapes(text.replace("10", "t")):
        for suffix in [""] if high == low else suits or "so":
            hands += _HANDS_OF[RANKS[high] + RANKS[low] + suffix]
    return hands


def _shapes(text: str) -> list[Shape]:
    if "-" in text:
        return _between(*map(_shape, text.split("-", 1)))
    if found := re.fullmatch("([3-9tjqka])x([so]?)", text):
        text = f"{found[1]}2{found[2]}+"
    first = high, low, suits = _shape(text.removesuffix("+"))
    if not text.endswith("+"):
        return [first]
    return _between(first, (_ACE, _ACE, "") if high == low else (high, high - 1, suits))


def _shape(text: str) -> Shape:
    if not (found := re.fullmatch("([2-9tjqka]{2})([so]?)", text)):
        raise InputError(f"is not a hand; {_FORMS}")
    low, high = sorted(map(RANKS.index, found[1].upper()))
    if high == low and found[2]:
        raise InputError(f"is a pair, which is neither suited nor offsuit; write {RANKS[low] * 2}")
    return high, low, found[2]


def _between(one: Shape, other: Shape) -> list[Shape]:
    (high, low, suits), (top, top_low, top_suits) = sorted((one, other))
    if suits == top_suits and top - high == top_low - low:
        return [(high + step, low + step, suits) for step in range(top - high + 1)]
    if suits == top_suits and high == top > top_low:
        return [(high, kicker, suits) for kicker in range(low, top_low + 1)]
    raise InputError(
        "has ends that do not match; keep the suits, and either the top card or the gap, "
        "as in A5s-A2s, T9s-65s or 22-66"
    )
