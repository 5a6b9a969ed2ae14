"""A solved decision of hold'em, for one hand or a class of them, in a player's words."""

import re
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from league.agents.advice import Candidate
from league.agents.agent import Strategy
from league.agents.requests import SearchJob
from league.recipes.holdem.stakes import start_of
from league.search.holdem.line import Line
from league.solvers.purification import threshold
from league.solvers.spot.chart import chart_of
from league_base.arrays import Array, State
from league_base.errors import InputError
from league_envs.games.holdem import notation
from league_envs.games.holdem.betting import BOARD, DEAL, RAISE, SPENT, STACK, TURN
from league_envs.games.holdem.cards import HAND_BITS, format_cards, format_hand
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.ranges import parse_range

_CLASS = re.compile(r"\s*((10|[2-9tjqka])\s*){2}[so]?\s*", re.IGNORECASE)


def read_hands(game: Holdem, state: State, text: str | None) -> tuple[int, ...]:
    """Two cards; the live ones of a class, such as AKs, AK or QQ; or with no text, all."""
    is_asked = HAND_BITS & state[BOARD] == 0
    if text is not None and not _CLASS.fullmatch(text):
        return (game.parse_private(state, state[TURN], text),)
    if text is not None:
        is_asked &= parse_range(re.sub(r"\s", "", text), "the hand") > 0
    if not is_asked.any():
        raise InputError(f"the board leaves no way to hold {text}; give another hand")
    return tuple(np.flatnonzero(is_asked).tolist())


class Decided(NamedTuple):
    game: Holdem
    job: SearchJob
    line: Line
    rows: Array  # [H] each real hand's, in the line

    def labels(self) -> dict[str, str]:
        state, branches, _ = self.job.position
        start = start_of(self.game, state)
        states = np.array(list(accumulate(branches, self.game.after, initial=start)))
        earlier = notation.spent_on_earlier_streets(states)[-1]
        return {
            notation.format_branch(branch): notation.spoken(state, branch, earlier)
            for branch in self.line.branches.tolist()
        }

    def policy(self) -> Array:
        """[H, A] by real hand."""
        return self._rounded()[self.rows]

    def _rounded(self) -> Array:
        policy, floor = self.line.policy, self.job.floor
        return np.array([threshold(shares, floor) for shares in policy]) if floor else policy

    def _mean(self, table: Array) -> Array:
        """Over the hands that were asked about, by how likely each is here."""
        rows = np.sort(self.rows[list(self.job.hands)])
        weights = self.line.played[self.line.mover, rows] + 1e-9
        return weights / weights.sum() @ table[rows]

    def value(self) -> float:
        """Each hand plays its own strategy, which is worth more than the mean strategy."""
        return float(self._mean((self._rounded() * self.line.evs).sum(axis=1)))

    def candidates(self) -> tuple[Candidate, ...]:
        shares, values = self._mean(self.line.policy), self._mean(self.line.evs)
        shares = threshold(shares, self.job.floor) if self.job.floor else shares
        moves = zip(self.labels().items(), shares.tolist(), values.tolist(), strict=True)
        found = (
            Candidate(move, share, value, label=words) for (move, words), share, value in moves
        )
        return tuple(sorted(found, key=lambda candidate: -candidate.probability))

    def strategy(self) -> Strategy:
        moves, policy = list(self.labels()), self.policy().tolist()
        live = np.flatnonzero(HAND_BITS & self.job.position.state[BOARD] == 0).tolist()
        return {format_hand(hand): dict(zip(moves, policy[hand], strict=True)) for hand in live}

    def facts(self) -> dict[str, Any]:
        """The fields of `Advice` that only hold'em has."""
        state, big_blind = self.job.position.state, self.game.big_blind
        return {
            "stack": int(state[STACK : STACK + 2].min()) / big_blind,
            "pot": int(state[SPENT : SPENT + 2].sum()) / big_blind,
            "big_blind": big_blind,
            "exploitability_share": self.line.solution.exploitability_share,
            "chart": self._chart() if self.job.wants_chart else None,
        }

    def _chart(self) -> dict[str, Any]:
        state, branches, _ = self.job.position
        board = format_cards(branch - DEAL for branch in branches if DEAL <= branch < RAISE)
        moves = notation.join(list(map(notation.format_branch, branches)))
        weights = self.line.played[self.line.mover, self.rows, None]
        return chart_of(state, board, moves, self.labels(), weights * self.policy())
