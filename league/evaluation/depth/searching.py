"""A player who rules moves out by a league's search."""

from league.evaluation.depth.playing import Judge, Judgement, Position
from league.team.agent import Agent
from league.team.questions import Question


def searching_judge(agent: Agent, simulations: int | None, lookahead: int | None) -> Judge:
    """Member 0's. Unless it is given, the lookahead is the length of the line that it expects."""
    assess = agent.assessor(simulations)

    def judge(position: Position) -> Judgement:
        found = Judgement(*assess(Question(position.state, position.branches, position.hand)))
        return found._replace(lookahead=lookahead or found.lookahead)

    return judge
