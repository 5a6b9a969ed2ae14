"""A league as a GTP engine on standard input and output."""

import sys
from contextlib import suppress

from league import __version__
from league.api.loading import open_league
from league.api.plugins import named_rule
from league.recipes.registry import agent_for
from league.serving.gtp.engine import GtpEngine
from league.serving.thinking import Thinker
from league_envs import InputError
from league_envs.games.go.game import Go


def serve_gtp(spec: str, simulations: int | None, rule: str | None, member: int | None) -> None:
    league = open_league(spec)
    if not isinstance(league.game, Go):
        raise InputError(f"GTP is for Go, and this league plays {league.game.name}")
    agent = agent_for(league)
    agent.require_anytime("the GTP engine")
    if member is not None:
        league.check_member(member)
    limit = None if simulations is None else agent.check_simulations(simulations)
    thinker = Thinker(agent, member, agent.check_rule(named_rule(rule)))
    thinker.warm_up(league.game.initial()[0])
    lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
    with suppress(BrokenPipeError):  # The controller has gone.
        GtpEngine(league.game, thinker, __version__, limit).run(lines, _say)


def _say(answer: str) -> None:
    print(answer, flush=True)
