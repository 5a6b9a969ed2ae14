"""A played game as a search tree, in which each position has the move played and the best other.

A move is worth what the position after it is worth, and a position the better of its two moves.
So what a later search finds or proves holds for every move that led there.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from league.agents.advice import Advice
from league.agents.agent import Agent
from league.agents.requests import Position, SearchJob
from league.evaluation.analysis.marks import LEAST_LOSS, ReviewedMove, mark_for
from league.search.limits import Limits
from league_base.arrays import States
from league_envs.core.game import CHANCE

SECOND_SEARCH = 4  # Times the budget of the first.
_SURPRISE = 0.05  # If the search's own move turns out so much worse, another may be better.
_LINE_PLIES = 32


class _Estimate(NamedTuple):
    """What one move is worth to its mover."""

    value: float
    line: tuple[str, ...]
    is_exact: bool = False
    simulations: int = 0
    san_line: tuple[str, ...] = ()


class PlayedLine:
    def __init__(self, agent: Agent, rule: str, states: States, branches: Sequence[int]) -> None:
        self._agent, self._game, self._rule = agent, agent.game, rule
        self._unit = agent.game.max_payoff * agent.sharpness  # Of a mark's least loss.
        self._states, self._branches = states, branches
        self._players = self._game.player(states).tolist()
        self._names = list(map(self._game.format_move, states, branches))
        self._labels = self._game.move_labels(states, branches)
        self.plies = [
            ply
            for ply, branch in enumerate(branches)
            if self._players[ply] != CHANCE and branch not in self._game.null_moves.values()
        ]
        self._others = {
            ply: frozenset(self._game.legal_moves(states[ply]).values()) - {branches[ply]}
            for ply in self.plies
        }
        # Not where the game ends or a draw could be claimed, or chance or a null move follows.
        self._goes_on = {
            ply
            for ply in self.plies
            if ply + 1 in self._others
            and self._game.player(self._game.after(states[ply], branches[ply])[None])[0] >= 0
        }
        # By ply, as searches of that very position found them:
        self._played: dict[int, _Estimate] = {}
        self._best_other: dict[int, _Estimate] = {}

    def agree(self, plies: Iterable[int], result: float) -> None:
        """These moves end the game with this result for player 0, and no other was better."""
        for ply in plies:
            value = result * (1 - 2 * self._players[ply])
            self._played[ply] = _Estimate(value, (self._names[ply],), True, 0, (self._labels[ply],))
            self._others[ply] = frozenset()

    def search(self, limits: Limits) -> int:
        """Until the values agree. Gives the most simulations that a first search spent."""
        budget = min(SECOND_SEARCH * limits.simulations, self._agent.max_simulations)
        deeper = replace(limits, seconds=SECOND_SEARCH * limits.seconds, simulations=budget)
        first = self._ask({ply: None for ply in self.plies if ply not in self._played}, limits)
        for ply, best in first.items():
            (self._played if best.line[0] == self._names[ply] else self._best_other)[ply] = best
        ends = sorted(self._others.keys() - self._goes_on - self._played.keys())
        self._played |= self._ask({ply: frozenset([self._branches[ply]]) for ply in ends}, limits)
        searched_again: set[int] = set()
        while True:
            if plies := self._surprises():
                self._search_others(plies, limits)
            elif plies := self._behind_errors() - searched_again:
                self._search_others(plies, deeper)
                searched_again |= plies
            else:
                return max((best.simulations for best in first.values()), default=0)

    def reviewed_moves(self) -> Iterator[ReviewedMove]:
        for ply, (played, best) in sorted(self._carry_back().items()):
            loss = best.value - played.value
            has_san = self._game.common_names(self._states[ply]) is not None
            yield ReviewedMove(
                move=played.line[0],
                best=best.line[0],
                loss=loss,
                mark=mark_for(loss / self._unit),
                ply=ply + 1,
                player=self._players[ply],
                value=played.value,
                best_value=best.value,
                line=best.line,
                san=self._labels[ply] if has_san else None,
                best_san=best.san_line[0] if has_san else None,
                san_line=best.san_line if has_san else None,
            )

    def _carry_back(self) -> dict[int, tuple[_Estimate, _Estimate]]:
        """By ply, the move played and the best one, which may be the same."""
        values: dict[int, tuple[_Estimate, _Estimate]] = {}
        for ply in reversed(self.plies):
            played = self._played.get(ply)
            if played is None or (ply in self._goes_on and not played.is_exact):
                reply = values[ply + 1][1]
                is_same_side = self._players[ply] == self._players[ply + 1]
                line = (self._names[ply], *reply.line)[:_LINE_PLIES]
                san_line = (self._labels[ply], *reply.san_line)[:_LINE_PLIES]
                value = reply.value if is_same_side else 0.0 - reply.value
                played = _Estimate(value, line, san_line=san_line)
            other = self._best_other.get(ply, played)
            values[ply] = played, other if other.value > played.value else played
        return values

    def _surprises(self) -> set[int]:
        """Where the search chose the move played, and the game showed it to be worse."""
        return {
            ply
            for ply, (played, _) in self._carry_back().items()
            if self._others[ply]
            and ply not in self._best_other
            and self._played[ply].value - played.value > _SURPRISE * self._game.max_payoff
        }

    def _behind_errors(self) -> set[int]:
        """Where a mistake or a blunder rests on an unproven move: the better one, or the reply."""
        values, plies = self._carry_back(), set[int]()
        for ply, (played, best) in values.items():
            if best.value - played.value >= LEAST_LOSS["mistake"] * self._unit:
                plies |= {ply, ply + 1} if ply in self._goes_on else {ply}
        return {
            ply
            for ply, (played, best) in values.items()
            if ply in plies and best is not played and not best.is_exact
        }

    def _search_others(self, plies: Iterable[int], limits: Limits) -> None:
        self._best_other |= self._ask({ply: self._others[ply] for ply in sorted(plies)}, limits)

    def _ask(
        self, allowed: dict[int, frozenset[int] | None], limits: Limits
    ) -> dict[int, _Estimate]:
        """By ply, the best of these moves."""
        jobs = []
        for ply, moves in allowed.items():
            position = Position(self._states[ply], tuple(self._branches[:ply]), 0)
            jobs.append(SearchJob(position, limits, self._rule, lines=1, allowed=moves))
        # Jobs that are decided together would share the time.
        batches = [[job] for job in jobs] if limits.is_timed else [jobs]
        found = (answer.advice for batch in batches for answer in self._agent.decide(batch))
        return dict(zip(allowed, map(_estimate, found), strict=True))


def _estimate(advice: Advice) -> _Estimate:
    best = advice.candidates[0]
    line, san_line = best.line or (advice.move,), best.san_line or (best.san or advice.move,)
    return _Estimate(advice.value, line, advice.proven, advice.simulations, san_line)
