"""A hold'em stack as users give it: in big blinds, as 100 or "100bb"."""

import re

from league.agents.agent import Agent
from league_base.errors import InputError

StackLike = float | str | None


def read_stack(stack: StackLike, *agents: Agent) -> float | None:
    """One that all these leagues play."""
    if stack is None:
        return None
    found = re.fullmatch(r"\s*([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)\s*(bbs?)?\s*", str(stack).lower())
    if not found:
        raise InputError(f"the stack is {stack!r:.40}; give big blinds, as in 100, 100bb or 12.5")
    depth = float(found[1])
    for agent in agents:
        least, most = agent.stacks or (0, 0)
        big_blind = getattr(agent.game, "big_blind", 1)
        if not found[2] and depth > most and 0 < least <= depth / big_blind <= most:
            raise InputError(
                f"the stack is in big blinds, and {depth:g} looks like chips; with a big blind of "
                f"{big_blind} chips, give {depth / big_blind:g}"
            )
        agent.game_at(depth)
    return depth
