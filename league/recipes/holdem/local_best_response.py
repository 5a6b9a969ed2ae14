"""Local best response (Lisý and Bowling, 2017): a lower bound on a hold'em league's exploitability.

The responder knows the league's strategy, and so its range. It takes the action that would be best
if the hand were then checked down. Whatever it wins, a true best response wins at least as much.
Both strategies are known for every hand, so AIVAT takes out the luck of both.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from league.agents.resolving.sampled_action import Strategy
from league.evaluation.aivat import Step, aivat
from league.evaluation.intervals import Estimate
from league.evaluation.matches.elo import estimate_payoff
from league.recipes.holdem.agent import HoldemAgent
from league.recipes.holdem.check_down import HoldemCheckDown
from league_base.arrays import Doubles, State
from league_base.blas import one_blas_thread
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.core.table import sample_rows
from league_envs.games.holdem.betting import (
    BOARD,
    CALL,
    DEAL,
    FOLD,
    RAISE,
    ROUND,
    SPENT,
    TURN,
    may_fold,
)
from league_envs.games.holdem.buckets import by_class, runouts, unblocked_share
from league_envs.games.holdem.cards import DECK, HANDS, hand_of
from league_envs.games.holdem.endings import summed_showdowns
from league_envs.games.holdem.evaluator import Ranking, rank_hands
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.sizing import raise_totals

Policy = Callable[[State, tuple[int, ...]], Strategy]  # At a state, and its public history.
_FLOP_RUNOUTS = 392
_CALLING = {CALL: np.ones(HANDS)}


class Responder(NamedTuple):
    bets: Sequence[float] = ()  # in pots, with infinity for all-in. With none it folds or calls.
    wait: int = 0  # It only checks and calls for so many rounds.


@dataclass(frozen=True)
class LowerBound:
    """What local best response won, over both seats."""

    game: str
    hands: int
    mbb_per_hand: Estimate  # by AIVAT, with its 95% interval
    exploitability: float  # The same in chips, or 0 if the responder lost.
    details: dict[str, Any]
    raw_mbb_per_hand: Estimate  # from the chips that changed hands

    def summary(self) -> dict[str, Any]:
        won, raw = self.mbb_per_hand, self.raw_mbb_per_hand
        return {
            "game": self.game,
            "exploitability": self.exploitability,
            "exact": False,
            "mbb_per_hand": won.value,
            "mbb_interval": [won.low, won.high],
            "raw": {"mbb_per_hand": raw.value, "mbb_interval": [raw.low, raw.high]},
            "hands": self.hands,
            **self.details,
        }


def measure_lower_bound(
    agent: HoldemAgent,
    members: Sequence[int],
    simulations: int,
    hands: int,
    responder: Responder,
    seed: int = 0,
    on_hand: Callable[[int], None] | None = None,
) -> LowerBound:
    """`members` are by seat."""
    details = {"members": list(members), "simulations": simulations, "wait": responder.wait}
    details["bets"] = [bet if bet < np.inf else "allin" for bet in responder.bets]
    policy = league_policy(agent, members, simulations)
    return respond(cast(Holdem, agent.game), policy, hands, responder, seed, on_hand, details)


def league_policy(agent: HoldemAgent, members: Sequence[int], simulations: int) -> Policy:
    def policy(state: State, branches: tuple[int, ...]) -> Strategy:
        line, hands = agent.line(state, branches, members[state[TURN]], simulations)
        return dict(zip(line.branches.tolist(), line.policy[hands].T, strict=True))

    return policy


@one_blas_thread()
def respond(
    game: Holdem,
    policy: Policy,
    hands: int,
    responder: Responder,
    seed: int = 0,
    on_hand: Callable[[int], None] | None = None,
    details: dict[str, Any] | None = None,
) -> LowerBound:
    """Hands come in pairs, with the same cards and the responder in each seat."""
    won = np.zeros((2, (hands + 1) // 2, 2))  # by AIVAT and raw, for each pair and seat
    for pair, seat in np.ndindex(won.shape[1:]):
        hand = Hand(game, policy, seat, responder, np.random.default_rng([seed, pair]))
        raw = hand.play()
        values = HoldemCheckDown(game, np.random.default_rng([seed, pair, 1 + seat]))
        won[:, pair, seat] = (1 - 2 * seat) * np.array([aivat(values, hand.steps, hand.deal), raw])
        if on_hand:
            on_hand(2 * pair + seat + 1)
    chips = [estimate_payoff(pairs.tolist(), game.max_payoff) for pairs in won]
    mbb, raw_mbb = (Estimate(*(1000 * end / game.big_blind for end in each)) for each in chips)
    bound = max(chips[0].value, 0.0)
    return LowerBound(game.spec, won[0].size, mbb, bound, details or {}, raw_mbb)


class Hand:
    """The responder, in `seat`, against `policy`."""

    def __init__(
        self,
        game: Holdem,
        policy: Policy,
        seat: int,
        responder: Responder,
        rng: np.random.Generator,
    ) -> None:
        self._game, self._policy, self._seat, self._responder = game, policy, seat, responder
        self._rng, self._deck = rng, rng.permutation(DECK).tolist()
        self._state, self._opposing = game.initial()[0], np.ones(HANDS)
        self.deal = [hand_of(self._deck.pop(), self._deck.pop()) for _ in range(2)]
        self.steps: list[Step] = []

    def play(self) -> float:
        """Seat 0's payoff."""
        while (mover := self._state[TURN]) != TERMINAL:
            step = Step(DEAL + self._deck.pop()) if mover == CHANCE else self._move(mover)
            self.steps.append(step)
            self._state = self._game.after(self._state, step.branch)
        held = (np.array(self.deal)[:, None] == np.arange(HANDS)).astype(np.float64)
        return float(self._game.terminal_values(self._state[None], held[None])[0, 0, self.deal[0]])

    def _move(self, mover: int) -> Step:
        is_waiting = self._state[ROUND] < self._responder.wait
        if mover == self._seat:
            strategy, replies = (_CALLING, {}) if is_waiting else self._respond()
        else:
            strategy = self._policy(self._state, self._history())
            replies = {branch: _CALLING for branch in strategy if is_waiting and branch >= RAISE}
        odds = np.array([[share[self.deal[mover]] for share in strategy.values()]])
        branch = list(strategy)[sample_rows(odds, self._rng)[0]]
        if mover != self._seat:
            self._opposing *= strategy[branch]
        return Step(branch, strategy, replies)

    def _history(self) -> tuple[int, ...]:
        return tuple(step.branch for step in self.steps)

    def _respond(self) -> tuple[Strategy, dict[int, Strategy]]:
        """For every hand at once, with the league's reply to each bet.

        Values are summed over the opposing reach that a hand meets.
        """
        state, opposing, bets = self._state, self._opposing, self._responder.bets
        replies: dict[int, Strategy] = {}
        if not may_fold(state[None], 0) and not bets:
            return _CALLING, replies
        spent, faced = state[SPENT + self._seat], state[SPENT + 1 - self._seat]
        values = {CALL: self._checked_down(opposing, faced)}
        if may_fold(state[None], 0):
            values[FOLD] = -spent * self._met(opposing)
        shares = [share for share in bets if share < np.inf]
        totals = raise_totals(state, shares, np.inf if np.inf in bets else 0) * bool(bets)
        for branch in (RAISE + total for total in totals if total):
            after = self._game.after(state, branch)
            replies[branch] = self._policy(after, (*self._history(), branch))
            folding = opposing * replies[branch][FOLD]
            called = self._checked_down(opposing - folding, branch - RAISE)
            values[branch] = faced * self._met(folding) + called
        best = np.argmax(list(values.values()), axis=0)
        return {b: (best == place).astype(np.float64) for place, b in enumerate(values)}, replies

    def _met(self, opposing: Doubles) -> Doubles:
        return self._game.compatible(self._state[None], np.tile(opposing, (1, 2, 1)))[0, 0]

    def _checked_down(self, opposing: Doubles, total: int) -> Doubles:
        board, both = int(self._state[BOARD]), np.tile(opposing, (2, 1))
        ranking, meetings = _ranked_runouts(board)
        net = summed_showdowns(ranking, both)[0] / meetings
        return min(total, self._game.max_payoff) * (net if board else by_class(net))


@lru_cache(maxsize=8)
def _ranked_runouts(board: int) -> tuple[Ranking, Doubles]:
    """With the number of them [H] that each hand shares with an opposing hand."""
    ranking = rank_hands(runouts(board, _FLOP_RUNOUTS))
    seen = np.bincount(ranking.hands.ravel(), minlength=HANDS)
    return ranking, np.maximum(seen, 1) * unblocked_share(board)
