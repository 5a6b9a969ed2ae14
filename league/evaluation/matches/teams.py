"""A league as a player: its selector, or one member."""

from collections.abc import Sequence

import numpy as np

from league.evaluation.matches.players import Player
from league.team.agent import Agent
from league.team.questions import Turn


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

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        return self._move(turns)
