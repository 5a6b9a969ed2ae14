"""One side of a match, played by continual re-solving."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from league.agents.poker.counter_selector import CounterSelector
from league.agents.requests import Position, SeenHand, Turn
from league.agents.resolving.sampled_action import SampledAction
from league.search.gtcfr.resolving import Decision
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.table import sample_rows


class ResolvingMover:
    """Under hidden information a move is drawn from a mixed strategy.

    Only `review` changes the member. A change within a hand would falsify the ranges that the
    hand's earlier searches assumed.
    """

    def __init__(
        self,
        rules: HiddenGame,
        solve: Callable[[Sequence[Position], Sequence[int]], list[Decision]],
        members: tuple[int, int],
        selector: CounterSelector | None,
        rng: np.random.Generator,
    ) -> None:
        self._rules, self._solve, self._rng, self.selector = rules, solve, rng, selector
        self.members = self._usual = members  # by seat
        self.hands_played: Counter[int] = Counter()  # by member, of those reviewed
        self._seen = deque[SeenHand](maxlen=self.selector.config.memory if self.selector else 0)

    def __call__(self, turns: Sequence[Turn]) -> list[int]:
        positions = [Position(turn.state, turn.branches, turn.private) for turn in turns]
        decisions = self._solve(positions, [self.members[turn.seat] for turn in turns])
        shares = np.stack([d.policy[t.private] for d, t in zip(decisions, turns, strict=True)])
        if self._rules.num_private == 1:
            return shares.argmax(axis=1).tolist()
        return list(map(self._played, turns, decisions, sample_rows(shares, self._rng).tolist()))

    def _played(self, turn: Turn, decision: Decision, action: int) -> int:
        """In the whole game's numbers, and if it is public, with the strategy that AIVAT needs."""
        real = partial(self._rules.real_action, turn.state, turn.private)
        if self._rules.secret_actions:
            return real(action)
        actions = self._rules.private_actions(turn.state, turn.private).values()
        return SampledAction.of(real(action), {real(a): decision.policy[:, a] for a in actions})

    def review(self, hands: Sequence[SeenHand]) -> None:
        """Call it only while no hand is in play."""
        self.hands_played.update(self.members[hand.seat] for hand in hands)
        if self.selector:
            self._seen.extend(hands)
            member = self.selector.choose(self._seen).member
            self.members = self._usual if member is None else (member, member)
