"""Local best response (Lisý and Bowling, 2017): a lower bound on a hold'em league's exploitability.

The responder knows the league's strategy, and so its range. It takes the action that would be best
if the hand were then checked down. Whatever it wins, a true best response wins at least as much.

Both strategies are known for every hand. So a played hand is scored by the mean payoff of all the
deals that lead to its betting and board, which has the same expectation and far less variance.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import numpy as np

from league.evaluation.intervals import Estimate
from league.evaluation.matches.elo import estimate_payoff
from league.search.gtcfr.resolving import Memory, Request, resolve
from league.team.resolving_agent import ResolvingAgent
from league_envs._util.arrays import Doubles, State
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.table import sample_rows
from league_envs.games.holdem.betting import BOARD, CALL, DEAL, FOLD, RAISE, SPENT, TURN, may_fold
from league_envs.games.holdem.buckets import by_class, runouts, unblocked_share
from league_envs.games.holdem.cards import DECK, HANDS, hand_of
from league_envs.games.holdem.endings import summed_showdowns
from league_envs.games.holdem.evaluator import Ranking, rank_hands
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.searched import SearchedHoldem
from league_envs.games.holdem.sizing import raise_totals

Strategy = Callable[[State, tuple[int, ...]], dict[int, Doubles]]  # Each branch's share, [H].
_FLOP_RUNOUTS = 392


@dataclass(frozen=True)
class LowerBound:
    """What local best response won, over both seats."""

    game: str
    hands: int
    mbb_per_hand: Estimate  # with its 95% interval
    exploitability: float  # The same in chips, or 0 if the responder lost.
    details: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        won = self.mbb_per_hand
        return {
            "game": self.game,
            "exploitability": self.exploitability,
            "exact": False,
            "mbb_per_hand": won.value,
            "mbb_interval": [won.low, won.high],
            "hands": self.hands,
            **self.details,
        }


def measure_lower_bound(
    agent: ResolvingAgent,
    members: Sequence[int],
    simulations: int,
    hands: int,
    bets: Sequence[float] = (),
    seed: int = 0,
    on_hand: Callable[[int], None] | None = None,
) -> LowerBound:
    """`members` are by seat. `bets` are the responder's, in pots; with none it folds or calls."""
    rules, memory = cast(SearchedHoldem, agent.rules), Memory()

    def strategy(state: State, branches: tuple[int, ...]) -> dict[int, Doubles]:
        request = Request(members[state[TURN]], int(state[TURN]), branches)
        (decision,) = resolve(agent.search, [request], simulations, memory=memory)
        memory[request] = memory.pop(request)  # The first bets recur, so they stay the newest.
        actions = enumerate(rules.real_actions(state, 0).tolist())
        return {branch: decision.policy[:, action] for action, branch in actions if branch != PAD}

    sizes = [bet if bet < np.inf else "allin" for bet in bets]
    details = {"members": list(members), "simulations": simulations, "bets": sizes}
    return respond(cast(Holdem, agent.game), strategy, hands, bets, seed, on_hand, details)


def respond(
    game: Holdem,
    strategy: Strategy,
    hands: int,
    bets: Sequence[float] = (),
    seed: int = 0,
    on_hand: Callable[[int], None] | None = None,
    details: dict[str, Any] | None = None,
) -> LowerBound:
    """Hands come in pairs, with the same cards and the responder in each seat."""
    pairs: list[list[float]] = []
    for pair in range((hands + 1) // 2):
        pairs.append([])
        for seat in range(2):
            hand = _Hand(game, strategy, seat, bets)
            pairs[-1].append(hand.play(np.random.default_rng([seed, pair])))
            if on_hand:
                on_hand(2 * pair + seat + 1)
    chips = estimate_payoff(pairs, game.max_payoff)
    mbb = Estimate(*(1000 * amount / game.big_blind for amount in chips))
    return LowerBound(game.spec, 2 * len(pairs), mbb, max(chips.value, 0.0), details or {})


class _Hand:
    def __init__(self, game: Holdem, strategy: Strategy, seat: int, bets: Sequence[float]) -> None:
        self.game, self.strategy, self.seat, self.bets = game, strategy, seat, bets
        self.state, self.reach = game.initial()[0], np.ones((2, HANDS))
        self.branches: tuple[int, ...] = ()

    def play(self, rng: np.random.Generator) -> float:
        """The responder's payoff."""
        deck = rng.permutation(DECK).tolist()
        held = [hand_of(deck.pop(), deck.pop()) for _ in range(2)]
        while (mover := self.state[TURN]) != TERMINAL:
            if mover == CHANCE:
                branch = DEAL + deck.pop()
            else:
                is_own = mover == self.seat
                shares = self._respond() if is_own else self.strategy(self.state, self.branches)
                odds = np.array([[share[held[mover]] for share in shares.values()]])
                branch = list(shares)[sample_rows(odds, rng)[0]]
                self.reach[mover] *= shares[branch]
            self.state, self.branches = (
                self.game.after(self.state, branch),
                (*self.branches, branch),
            )
        ending = self.state[None], self.reach[None]
        won, met = self.game.terminal_values(*ending), self.game.compatible(*ending)
        own = self.reach[self.seat]
        return float(own @ won[0, self.seat] / (own @ met[0, self.seat]))

    def _respond(self) -> dict[int, Doubles]:
        """For every hand at once. Values are summed over the opposing reach that a hand meets."""
        state, opposing = self.state, self.reach[1 - self.seat]
        if not may_fold(state[None], 0) and not self.bets:
            return {CALL: np.ones(HANDS)}
        spent, faced = state[SPENT + self.seat], state[SPENT + 1 - self.seat]
        values = {CALL: self._checked_down(opposing, faced)}
        if may_fold(state[None], 0):
            values[FOLD] = -spent * self._met(opposing)
        shares = [share for share in self.bets if share < np.inf]
        totals = raise_totals(state, shares, np.inf if np.inf in self.bets else 0) * bool(self.bets)
        for branch in (RAISE + total for total in totals if total):
            reply = self.strategy(self.game.after(state, branch), (*self.branches, branch))
            folding = opposing * reply[FOLD]
            called = self._checked_down(opposing - folding, branch - RAISE)
            values[branch] = faced * self._met(folding) + called
        best = np.argmax(list(values.values()), axis=0)
        return {branch: (best == place).astype(np.float64) for place, branch in enumerate(values)}

    def _met(self, opposing: Doubles) -> Doubles:
        return self.game.compatible(self.state[None], np.tile(opposing, (1, 2, 1)))[0, 0]

    def _checked_down(self, opposing: Doubles, total: int) -> Doubles:
        board, both = int(self.state[BOARD]), np.tile(opposing, (2, 1))
        ranking, meetings = _ranked_runouts(board)
        net = summed_showdowns(ranking, both)[0] / meetings
        return min(total, self.game.max_payoff) * (net if board else by_class(net))


@lru_cache(maxsize=8)
def _ranked_runouts(board: int) -> tuple[Ranking, Doubles]:
    """With the number of them [H] that each hand shares with an opposing hand."""
    ranking = rank_hands(runouts(board, _FLOP_RUNOUTS))
    seen = np.bincount(ranking.hands.ravel(), minlength=HANDS)
    return ranking, np.maximum(seen, 1) * unblocked_share(board)
