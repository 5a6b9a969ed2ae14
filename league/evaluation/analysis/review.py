"""Each move of a game beside the best one, by what it loses."""

from dataclasses import asdict, dataclass
from math import inf
from typing import Any

from league.agents.agent import Agent
from league.evaluation.analysis.marks import ReviewedMove
from league.evaluation.analysis.played_line import SECOND_SEARCH, PlayedLine
from league.evaluation.analysis.records import Record
from league.evaluation.formats.registry import formats_of
from league_base.errors import InputError
from league_base.outputs import stamped
from league_envs.core.hidden_game import HiddenGame

MAX_PLIES = 2_000
_FIRST_SHARE = 0.5  # Of a position's time. The searches that follow take about as much again.


@dataclass(frozen=True)
class Analysis:
    moves: tuple[ReviewedMove, ...]
    position: str | None  # Where they start.
    simulations: (
        int  # For each position's first search. Under a time limit, the most that one spent.
    )
    annotated: str | None  # The game as PGN or SGF, with the marks and the better lines.

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def review(
    agent: Agent,
    record: Record,
    simulations: int | None = None,
    rule: str | None = None,
    max_total: float = inf,
    seconds: float | None = None,
) -> Analysis:
    """`max_total` bounds the first searches together. A default budget shrinks to fit it."""
    game, formats = agent.game, formats_of(agent.game)
    if isinstance(game, HiddenGame):
        raise InputError(
            f"{game.spec} hides information, so its moves cannot be marked from a record; ask for "
            "advice on each decision, with the hand"
        )
    states, branches = game.history(record.position, record.moves)
    line = PlayedLine(agent, agent.check_rule(rule), states, branches)
    if simulations is None and seconds is None and line.plies:
        # A second search then has the budget of one question.
        usual = max(agent.default_simulations, agent.advice_simulations // SECOND_SEARCH)
        simulations = int(min(usual, max(1, max_total / len(line.plies))))
    limits = agent.check_limits(simulations, seconds)
    limits.seconds *= _FIRST_SHARE
    _check_size(len(line.plies), budget := int(limits.simulations), max_total)
    if (result := formats.agreed_ending(states, branches)) is not None:
        line.agree(line.plies[-2:], result)
    spent = line.search(limits)
    moves = tuple(line.reviewed_moves())
    if annotated := formats.annotate(record, moves):
        annotated = stamped(annotated.encode(errors="replace"), "analyse").decode()
    return Analysis(moves, record.position, spent if limits.is_timed else budget, annotated)


def _check_size(plies: int, simulations: int, max_total: float) -> None:
    if not plies:
        raise InputError("the game has no moves to analyse; for one position, ask for advice")
    if plies > MAX_PLIES:
        raise InputError(f"the game has {plies:,} moves; the limit is {MAX_PLIES:,}")
    if plies * simulations > max_total:
        raise InputError(
            f"{plies:,} moves at {simulations:,} simulations is past the limit of {max_total:,} "
            f"in all; give at most {max(1, int(max_total // plies)):,} simulations"
        )
