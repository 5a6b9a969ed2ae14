"""What a spot is: a board, two ranges, a pot, stacks and bet sizes, all checked."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from league_base.arrays import Doubles, State
from league_base.errors import InputError
from league_envs.games.holdem import betting
from league_envs.games.holdem.cards import HAND_BITS, bits_of, format_cards, parse_cards
from league_envs.games.holdem.endings import add_compatible
from league_envs.games.holdem.game import MAX_STACK, Holdem
from league_envs.games.holdem.ranges import parse_range
from league_envs.games.holdem.sizing import Sizing

SEATS = "oop", "ip"
DEFAULT_POT = 20  # big blinds
MAX_SIZES, MAX_SHARE, MAX_RAISES = 8, 20, 10
LEAST_WEIGHT = 1e-9  # of a range's greatest. Below it, a hand is left out.
LEAST_OVERLAP = 1e-3  # Card removal subtracts in float32, so most pairs must not be removed.

SizesLike = str | float | Sequence[str | float]


class Sizes(NamedTuple):
    shares: tuple[float, ...]  # of the pot
    all_in: bool

    def __str__(self) -> str:
        return ",".join([*map("{:g}".format, self.shares), *["allin"] * self.all_in]) or "none"


@dataclass(frozen=True, eq=False)
class Spot:
    """Player 0 is out of position, and acts first in each round."""

    game: str
    board: list[int]
    typed_ranges: tuple[str, str]
    ranges: Doubles  # [2, H] less the hands that the board blocks
    greatest_weights: Doubles  # [2] as typed. Each range is scaled so that its greatest is 1.
    pairs: float  # the weight of all the pairs of hands that can be dealt
    pot: int
    stack: int  # behind
    least_bet: int
    bets: Sizes
    raises: Sizes
    max_raises: int  # in a round, after its first bet

    def state(self) -> State:
        spent, total = self.pot // 2, self.pot // 2 + self.stack
        state = betting.first_state((total, total), self.least_bet, self.least_bet)[0]
        state[[betting.TURN, betting.SPENT, betting.SPENT + 1]] = 0, spent, spent
        state[[betting.ROUND, betting.DEALT]] = len(self.board) - 2, len(self.board)
        state[[betting.BOARD, betting.LEAST_RAISE]] = bits_of(self.board), spent + self.least_bet
        return state

    @property
    def sizing(self) -> Sizing:
        bets, raises = ((s.shares, math.inf if s.all_in else 0) for s in (self.bets, self.raises))
        return Sizing.of([bets, bets, bets, raises, ((), 0)], 1 + self.max_raises)

    def describe(self) -> dict[str, Any]:
        amounts = {key: getattr(self, key) for key in ("pot", "stack", "least_bet", "max_raises")}
        ranges = dict(zip(SEATS, self.typed_ranges, strict=True))
        sizes = {"bets": str(self.bets), "raises": str(self.raises)}
        return {"board": format_cards(self.board)} | ranges | amounts | sizes


def make_spot(
    game: Holdem,
    board: str,
    ranges: tuple[str, str],
    pot: int | None,
    stack: int | None,
    bets: SizesLike,
    raises: SizesLike,
    max_raises: int,
) -> Spot:
    cards = parse_cards(board)
    if len(cards) not in (4, 5):
        raise InputError(
            f"the board '{format_cards(cards)}' has {len(cards)} cards; give 4 for a turn spot, "
            "or 5 for a river spot"
        )
    weights = np.array([_live_range(*given, cards) for given in zip(ranges, SEATS, strict=True)])
    greatest = weights.max(axis=1)
    weights /= greatest[:, None]
    weights *= weights >= LEAST_WEIGHT
    met = np.zeros(len(HAND_BITS))
    add_compatible(bits_of(cards), weights[1], 1.0, met)
    if (pairs := float(weights[0] @ met)) < LEAST_OVERLAP * weights.sum(axis=1).prod():
        raise InputError(
            "the oop and ip ranges cannot be dealt together: their hands (nearly) always share a "
            "card. Widen one of them"
        )
    sizes = parse_sizes(bets, "bets"), parse_sizes(raises, "raises")
    limit = _whole("max-raises", max_raises, 0, MAX_RAISES)
    chips = _chips(game, pot, stack)
    return Spot(game.spec, cards, ranges, weights, greatest, pairs, *chips, *sizes, limit)


def _live_range(text: str, seat: str, board: list[int]) -> Doubles:
    weights = parse_range(text, f"the {seat} range") * (HAND_BITS & bits_of(board) == 0)
    if not weights.any():
        raise InputError(
            f"the board {format_cards(board)} holds a card of every hand in the {seat} range; "
            "widen the range"
        )
    return weights


def _chips(game: Holdem, pot: int | None, stack: int | None) -> tuple[int, int, int]:
    """The pot, the stack behind and the least bet."""
    deepest, least_bet = min(game.stacks), game.big_blind
    if pot is None:
        pot = 2 * max(least_bet, min(DEFAULT_POT * least_bet // 2, deepest // 4))
    if (pot := _whole("pot", pot, 2, 2 * MAX_STACK)) % 2:
        raise InputError(
            f"the pot of {pot} is odd, but each player has put in half; give {pot + 1}, or count "
            "in smaller chips"
        )
    if pot < 2 * least_bet:
        if "blinds" in game.spec:
            raise InputError(f"the pot of {pot} is less than two big blinds; give {2 * least_bet}")
        least_bet = 1  # The default blinds cannot be the ones meant.
    if stack is None and (stack := deepest - pot // 2) < 1:
        raise InputError(f"a pot of {pot} leaves nothing of a stack of {deepest}; give --stack")
    return pot, _whole("stack", stack, 1, MAX_STACK), least_bet


def _whole(option: str, number: Any, least: int, most: int) -> int:
    if not (isinstance(number, Real) and least <= float(number) <= most and number % 1 == 0):
        raise InputError(f"--{option} is {number!r}; give a whole number from {least} to {most:,}")
    return int(float(number))


def parse_sizes(sizes: SizesLike, option: str) -> Sizes:
    text = ",".join(map(str, np.atleast_1d(sizes)))
    items = re.findall(r"[^\s,;]+", re.sub("all[ _-]?in", "allin", text.lower()).replace(" %", "%"))
    shares = set()
    for place, item in enumerate([] if items == ["none"] else items, start=1):
        if item != "allin":
            if not 0 < (share := _share(item)) <= MAX_SHARE:
                raise InputError(
                    f"item {place} of --{option}, {item[:24]!r}, is not a size; give a share of "
                    f"the pot above 0 and at most {MAX_SHARE}, as in 0.5, 50% or 1/2, or allin"
                )
            shares.add(share)
    if not items or len(shares) > MAX_SIZES:
        raise InputError(f"--{option} takes 1 to {MAX_SIZES} sizes, as in 0.5,1,allin, or none")
    return Sizes(tuple(sorted(shares)), "allin" in items)


def _share(text: str) -> float:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)(?:(%)|/([1-9][0-9]?))?", text)
    if not found:
        return 1.0 if text == "pot" else math.nan
    return float(found[1]) / (100 if found[2] else int(found[3] or 1))
