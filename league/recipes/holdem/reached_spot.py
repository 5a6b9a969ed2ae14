"""The turn or river spot that a hand reaches, with the ranges that a league brings to it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from league.agents.agent import Agent
from league.recipes.holdem.agent import HoldemAgent
from league.recipes.holdem.history import History
from league.solvers.spot.spot import (
    MAX_SHARE,
    MAX_SIZES,
    SEATS,
    Sizes,
    SizesLike,
    Spot,
    make_spot,
    parse_sizes,
)
from league_base.arrays import Bools, Doubles, State
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.games.holdem.betting import DEALT, RAISE, RAISES, ROUND, ROUNDS, SPENT
from league_envs.games.holdem.cards import (
    CLASS_NAMES,
    CLASS_OF_HAND,
    HAND_BITS,
    bits_of,
    format_cards,
    format_hand,
)
from league_envs.games.holdem.notation import format_branch
from league_envs.games.holdem.sizing import raise_totals

LEAST_WEIGHT = 1e-5  # of a range's greatest. The hands below it make up 0.01 combos at most.
_EXAMPLE = "--moves r250c/cc/ --board AsKd7h4c"


class ReachedSpot:
    """It begins with the last round that the moves reach."""

    def __init__(self, agent: Agent, game: Game, moves: str, board: str | None) -> None:
        assert isinstance(agent, HoldemAgent)
        if not moves.strip():
            raise InputError(f"--from needs the moves from the start of the hand, as in {_EXAMPLE}")
        self._agent, self._hand = agent, History(game, moves, board)
        hand = self._hand
        if (street := ROUNDS[hand.state[ROUND]]) in ROUNDS[:2]:
            raise InputError(
                f"the moves reach the {street}, and a spot begins on the turn or the river. Give "
                f"the moves up to there, as in {_EXAMPLE}, or ask league advise --chart instead"
            )
        hand.require_decision()
        self._start = int(np.argmax(hand.states[:, DEALT] == len(hand.board)))
        self._deepest = min(hand.game.stacks)  # More than this cannot be called.
        self._bets = [min(b, RAISE + self._deepest) for b in hand.branches[self._start :]]
        self.moves = "".join(map(format_branch, self._bets))  # since the round began

    def spot(
        self,
        ranges: Sequence[str | None],
        bets: SizesLike | None,
        raises: SizesLike | None,
        max_raises: int | None,
    ) -> Spot:
        """What is None is the league's. The sizes gain those that the moves have used."""
        hand, config = self._hand, self._agent.rules.config
        spent = int(hand.states[self._start, SPENT])
        pot, behind = 2 * spent, self._deepest - spent
        may_shove = behind <= config.all_in * pot
        usual = config.bets, config.raises
        if len(hand.board) == 4 and not may_shove:  # Each size multiplies a deep turn's rivers.
            usual = _thinned(config.bets, 2), _thinned(config.raises, 1)
        sizes = [
            Sizes(own, may_shove) if given is None else parse_sizes(given, option)
            for given, own, option in zip((bets, raises), usual, ("bets", "raises"), strict=True)
        ]
        for state, branch in zip(hand.states[self._start :], self._bets, strict=False):
            if branch >= RAISE:
                kind = int(state[RAISES] > 0)
                sizes[kind] = self._with_total(sizes[kind], state, branch - RAISE)
        made = int(hand.state[RAISES]) - 1
        if max_raises is None:
            max_raises = max(config.max_raises - 1, made)
        elif max_raises < made:
            raise InputError(f"--max-raises is {max_raises}, but the moves need {made}; give that")
        board, texts = format_cards(hand.board), self._ranges(ranges)
        bets, raises = map(str, sizes)
        return make_spot(hand.game, board, texts, pot, behind, bets, raises, max_raises)

    def describe(self) -> dict[str, Any]:
        game = self._hand.game
        moves = game.format_line(None, self._hand.branches)
        return {
            "moves": moves,
            "stack": self._deepest / game.big_blind,
            "big_blind": game.big_blind,
        }

    def _ranges(self, given: Sequence[str | None]) -> tuple[str, str]:
        """As text, so that the spot that is solved is the one that its description gives."""
        hand, texts = self._hand, []
        is_live = HAND_BITS & bits_of(hand.board) == 0
        own = self._agent.ranges_at(hand.states[self._start], tuple(hand.branches[: self._start]))
        for seat, text, weights in zip(SEATS, given, own * is_live, strict=True):
            if text is None and not weights.any():
                raise InputError(f"as {seat} the league never plays these moves; give --{seat}")
            texts.append(format_range(weights, is_live) if text is None else text)
        return texts[0], texts[1]

    def _with_total(self, sizes: Sizes, state: State, total: int) -> Sizes:
        if total in raise_totals(state, sizes.shares, math.inf if sizes.all_in else 0):
            return sizes
        if total == self._deepest:
            return sizes._replace(all_in=True)
        faced = int(state[SPENT : SPENT + 2].max())
        exact = (total - faced) / (2 * faced)
        shares = (float(f"{exact:.{digits}g}") for digits in range(1, 7))
        share = next((s for s in shares if raise_totals(state, [s], 0)[0] == total), None)
        if share is None or share > MAX_SHARE:
            raise InputError(
                f"r{total} is too near all in, or over {MAX_SHARE} pots, to be a size of a spot; "
                f"give all in, r{self._deepest}, or a smaller size"
            )
        if len(sizes.shares) == MAX_SIZES:
            raise InputError(f"r{total} needs a size beyond the {MAX_SIZES} given; leave one out")
        return sizes._replace(shares=tuple(sorted([*sizes.shares, share])))


def _thinned(shares: tuple[float, ...], count: int) -> tuple[float, ...]:
    """The one nearest the pot, and then the smallest."""
    nearest = sorted(shares, key=lambda share: abs(share - 1))[:1]
    return tuple(sorted(list(dict.fromkeys([*nearest, *sorted(shares)]))[:count]))


def format_range(weights: Doubles, is_live: Bools) -> str:
    """Scaled so that the greatest weight is 1. A class is one item if its live hands agree."""
    rounded = np.array([float(f"{weight:.3g}") for weight in weights / weights.max()])
    items: list[tuple[str, float]] = []
    for number, name in enumerate(CLASS_NAMES):
        hands = np.flatnonzero((number == CLASS_OF_HAND) & is_live)[::-1]
        if len(set(rounded[hands])) == 1:
            items.append((name, rounded[hands[0]]))
        else:
            items += [(format_hand(hand), rounded[hand]) for hand in hands]
    kept = ((name, weight) for name, weight in items if weight >= LEAST_WEIGHT)
    return ",".join(name if weight == 1 else f"{name}:{weight:g}" for name, weight in kept)
