"""Each move of a game beside the best one, by what it loses."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from league.agents.advice import Advice
from league.agents.agent import Agent
from league.agents.requests import Position, SearchJob
from league.evaluation.analysis.marks import ReviewedMove, mark_for
from league.evaluation.analysis.records import Record
from league.evaluation.formats.registry import formats_of
from league.search.limits import Limits
from league_base.errors import InputError
from league_base.outputs import stamped
from league_envs.core.game import CHANCE, Game
from league_envs.core.hidden_game import HiddenGame

MAX_PLIES = 2_000


@dataclass(frozen=True)
class Analysis:
    moves: tuple[ReviewedMove, ...]
    position: str | None  # Where they start.
    simulations: int  # For each search.
    annotated: str | None  # The game as PGN or SGF, with the marks and the better lines.

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def review(
    agent: Agent,
    record: Record,
    simulations: int | None = None,
    rule: str | None = None,
    max_total: float = np.inf,
) -> Analysis:
    """A move that is not the league's own gets a whole search to itself, so that its value does
    not rest on the few visits that it had beside the best."""
    game = agent.game
    if isinstance(game, HiddenGame):
        raise InputError(
            f"{game.spec} hides information, so its moves cannot be marked from a record; ask for "
            "advice on each decision, with the hand"
        )
    budget, rule = agent.check_simulations(simulations), agent.check_rule(rule)
    limits = Limits(simulations=budget)
    states, branches = game.history(record.position, record.moves)
    plies = np.flatnonzero(game.player(states)[:-1] != CHANCE).tolist()
    plies = [ply for ply in plies if branches[ply] not in game.null_moves.values()]
    _check_size(len(plies), budget, max_total)
    played = list(map(game.format_move, states, branches))
    queries = {
        ply: SearchJob(Position(states[ply], tuple(branches[:ply]), 0), limits, rule)
        for ply in plies
    }
    best = _advise(agent, queries)
    doubted = [ply for ply in plies if best[ply].move != played[ply]]
    own = best | _advise(
        agent, {ply: queries[ply]._replace(allowed=frozenset([branches[ply]])) for ply in doubted}
    )
    moves = tuple(_compare(game, ply, own[ply], best[ply]) for ply in plies)
    formats = formats_of(game)
    if (result := formats.agreed_ending(states, branches)) is not None:
        moves = (*moves[:-2], *(_as_agreed(move, result) for move in moves[-2:]))
    if annotated := formats.annotate(record, moves):
        annotated = stamped(annotated.encode(errors="replace"), "analyse").decode()
    return Analysis(moves, record.position, budget, annotated)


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


def _advise(agent: Agent, queries: dict[int, SearchJob]) -> dict[int, Advice]:
    answers = agent.decide(list(queries.values()))
    return {ply: answer.advice for ply, answer in zip(queries, answers, strict=True)}


def _as_agreed(move: ReviewedMove, result: float) -> ReviewedMove:
    value = result * (1 - 2 * move.player)
    best = replace(move, best=move.move, best_value=value, line=(move.move,))
    return replace(best, value=value, loss=0.0, mark=None)


def _compare(game: Game, ply: int, own: Advice, best: Advice) -> ReviewedMove:
    if own.value > best.value:  # Its own search showed the played move to be better.
        best = own
    loss = best.value - own.value
    return ReviewedMove(
        move=own.move,
        best=best.move,
        loss=loss,
        mark=mark_for(loss / game.max_payoff),
        ply=ply + 1,
        player=own.player,
        value=own.value,
        best_value=best.value,
        line=best.candidates[0].line or (best.move,),
        san=own.candidates[0].san,
        best_san=best.candidates[0].san,
    )
