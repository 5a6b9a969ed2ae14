"""One side of a match, played by continual re-solving."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from league.agents.requests import Position, SeenHand, Turn
from league.search.gtcfr.resolving import Memory
from league_envs.core.table import sample_rows

if TYPE_CHECKING:
    from league.agents.resolving.agent import ResolvingAgent


class ResolvingMover:
    """Under hidden information a move is drawn from a mixed strategy.

    Only `review` changes the member. A change within a hand would falsify the ranges that the
    hand's earlier searches assumed.
    """

    def __init__(
        self,
        agent: "ResolvingAgent",
        simulations: int | None,
        rule: str | None,
        member: int | None,
        rng: np.random.Generator,
    ) -> None:
        self._agent, self._rng, self._memory = agent, rng, Memory()
        self._budget = agent.check_simulations(simulations)
        self.members = self._usual = agent.select(rule, member)  # by seat
        self.selector = agent.counter_selector if member is None else None
        self.hands_played: Counter[int] = Counter()  # by member, of those reviewed
        self._seen = deque[SeenHand](maxlen=self.selector.config.memory if self.selector else 0)

    def __call__(self, turns: Sequence[Turn]) -> list[int]:
        agent = self._agent
        questions = [Position(turn.state, turn.branches, turn.private) for turn in turns]
        members = [self.members[turn.seat] for turn in turns]
        decisions = agent.solve(questions, members, self._budget, memory=self._memory)
        shares = np.stack([d.policy[t.private] for d, t in zip(decisions, turns, strict=True)])
        if agent.rules.num_private == 1:
            return shares.argmax(axis=1).tolist()
        return list(map(agent.drawn, questions, decisions, sample_rows(shares, self._rng).tolist()))

    def review(self, hands: Sequence[SeenHand]) -> None:
        """Call it only while no hand is in play."""
        self.hands_played.update(self.members[hand.seat] for hand in hands)
        if self.selector:
            self._seen.extend(hands)
            member = self.selector.choose(self._seen).member
            self.members = self._usual if member is None else (member, member)
