"""A league as a player: its selector, or one member."""

from collections.abc import Sequence

import numpy as np

from league.agents.agent import Agent
from league.agents.requests import SeenHand, Turn
from league.agents.resolving.mover import ResolvingMover
from league.evaluation.matches.players import Player


class LeaguePlayer(Player):
    """All the games in play share each batch."""

    name = "league"

    def __init__(
        self,
        agent: Agent,
        simulations: int | None,
        rule: str | None,
        member: int | None,
        rng: np.random.Generator,
    ) -> None:
        self._move = agent.mover(simulations, rule, member, rng)
        self.adapts = isinstance(self._move, ResolvingMover) and self._move.selector is not None
        self._kinds = {member: kind for kind, member in agent.counters.items()}

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        return self._move(turns)

    def review(self, hands: Sequence[SeenHand]) -> None:
        if isinstance(self._move, ResolvingMover):
            self._move.review(hands)

    def hands_by_member(self) -> dict[str, int]:
        """A counter-strategy goes by its kind of opponent."""
        played = self._move.hands_played if isinstance(self._move, ResolvingMover) else {}
        return {self._kinds.get(member, str(member)): played[member] for member in sorted(played)}
