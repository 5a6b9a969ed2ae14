"""Between hands: which kind of opponent is this, if any?"""

from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from league.agents.poker.counters import CountersConfig, OpponentKind
from league.agents.poker.opponent_models import OpponentModel, log_likelihoods
from league.agents.requests import SeenHand
from league.population.league import League
from league.search.deadline import check_deadline
from league.search.gtcfr.evaluator import Prior
from league_base.arrays import Doubles
from league_base.blas import one_blas_thread
from league_base.errors import InputError
from league_envs.core.hidden_game import HiddenGame

_SOUND = OpponentKind(name="sound")
_MEASURED_GAMES = "kuhn", "leduc"  # Where the usual kinds' members meet an exact best response.
_HANDS_CACHED = 1 << 14


class Pick(NamedTuple):
    member: int | None  # None when in doubt
    reason: str


class CounterSelector:
    """Its members are numbered after the trained ones. It reads nothing but `SeenHand`s."""

    def __init__(
        self, league: League, rules: HiddenGame, evaluator: Prior, config: CountersConfig
    ) -> None:
        self.config, self._rules, self._evaluator = config, rules, evaluator
        kinds = [*config.kinds, *_rivals(league, config.rival_risk)]
        check_kinds(kinds, league.members)
        game = league.game
        assert isinstance(game, HiddenGame)
        self.kinds = dict(enumerate(kinds, start=league.members))
        is_measured = game.spec in _MEASURED_GAMES and len(kinds) == len(config.kinds)
        # Whoever lists kinds of their own has asked for them.
        self.is_on_by_default = is_measured or config.kinds != CountersConfig().kinds

        @lru_cache(maxsize=_HANDS_CACHED)  # Each request to the service repeats the earlier hands.
        def evidence(hand: SeenHand) -> Doubles:
            check_deadline()
            sound, *others = log_likelihoods(game, rules, evaluator, [_SOUND, *kinds], hand)
            return np.array(others) - sound

        self._evidence = evidence

    def model(self, member: int) -> OpponentModel:
        return OpponentModel(self._rules, self._evaluator, self.kinds[member])

    @one_blas_thread()
    def choose(self, hands: Sequence[SeenHand]) -> Pick:
        """`hands` are against one opponent, oldest first."""
        latest = list(hands)[-self.config.memory :]
        evidence = sum(map(self._evidence, latest), np.zeros(len(self.kinds)))
        read = f"{len(latest):,} earlier hand{'' if len(latest) == 1 else 's'}"
        if evidence.max() < log(self.config.odds):
            return Pick(None, f"No kind of opponent is clear from {read}.")
        member = list(self.kinds)[evidence.argmax()]
        kind, odds = self.kinds[member].name, f"{10 ** min(int(evidence.max() / log(10)), 9):,}"
        return Pick(
            member,
            f"Member {member} counters the kind '{kind}', which is at least {odds} times likelier "
            f"than sound play after {read}.",
        )


def check_kinds(kinds: Sequence[OpponentKind], members: int) -> None:
    if len({kind.name for kind in kinds}) < len(kinds):
        raise InputError("two of counters.kinds have one name; rename one")
    for kind in kinds:
        if kind.like >= members:
            raise InputError(
                f"the kind '{kind.name}' plays like member {kind.like}, which is not trained; "
                f"choose from 0 to {members - 1}"
            )


def _rivals(league: League, risk: float) -> list[OpponentKind]:
    """Member 0 of each league that was joined on, frozen as it is."""
    firsts = np.cumsum([part.population.members for part in league.parts])[:-1].tolist()
    return [OpponentKind(name=f"rival-{m}", like=m, risk=risk) for m in firsts if risk]
