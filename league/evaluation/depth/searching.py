"""A player who rules moves out by a league's search."""

from league.agents.agent import Agent
from league.agents.requests import Position
from league.evaluation.depth import playing
from league.evaluation.depth.playing import Judge, Judgement


def searching_judge(agent: Agent, simulations: int | None, lookahead: int | None) -> Judge:
    """Member 0's. Unless it is given, the lookahead is the length of the line that it expects."""
    assess = agent.assessor(simulations)

    def judge(position: playing.Position) -> Judgement:
        found = Judgement(*assess(Position(position.state, position.branches, position.hand)))
        return found._replace(lookahead=lookahead or found.lookahead)

    return judge
