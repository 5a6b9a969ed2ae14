"""The running result of a poker match by AIVAT."""

from collections import defaultdict
from typing import Any

from league.agents.resolving.sampled_action import SampledAction
from league.evaluation.aivat import Step, Values, aivat
from league.evaluation.matches.arena import Played
from league.evaluation.matches.elo import estimate_payoff
from league.evaluation.matches.poker import in_milli_big_blinds
from league_envs import CHANCE, Game


class AivatTally:
    """From A's side. A strategy is known wherever a player's move is `SampledAction`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._pairs: dict[int, list[float]] = defaultdict(list)

    def add(self, played: Played, values: Values) -> None:
        payoff = played.payoff
        if not played.concession:
            payoff = aivat(values, steps_of(self._game, played), played.deal)
        self._pairs[played.number // 2].append(-payoff if played.number % 2 else payoff)

    def summary(self) -> dict[str, Any]:
        """Nothing, if no hand was added."""
        if not self._pairs:
            return {}
        payoff = estimate_payoff(list(self._pairs.values()), self._game.max_payoff)
        result = {"payoff": payoff.value, "payoff_interval": [payoff.low, payoff.high]}
        if big_blind := getattr(self._game, "big_blind", None):
            result |= in_milli_big_blinds(payoff, big_blind)
        return {"aivat": result}


def steps_of(game: Game, played: Played) -> list[Step]:
    state, answers, steps = game.initial()[0], iter(played.answers), []
    for branch in played.branches:
        answer = None if game.player(state[None])[0] == CHANCE else next(answers)
        steps.append(Step(branch, answer.strategy if isinstance(answer, SampledAction) else None))
        state = game.after(state, branch)
    return steps
