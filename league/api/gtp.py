"""A league as a GTP engine on standard input and output."""

import sys
from collections.abc import Mapping
from contextlib import suppress

from league import __version__
from league.api.loading import open_league
from league.api.plugins import named_rule
from league.recipes.registry import agent_for
from league.serving.gtp.engine import GtpEngine
from league.serving.gtp.manners import Manners
from league.serving.thinking import Thinker
from league.team.levels import Level
from league_envs import InputError
from league_envs.games.go.game import Go


def serve_gtp(
    spec: str,
    simulations: int | None,
    rule: str | None,
    member: int | None,
    level: int,
    search: Mapping[str, str],
    resign: float,
    captures_dead: bool,
) -> None:
    manners = Manners(resign, captures_dead)
    league = open_league(spec)
    if not isinstance(league.game, Go):
        raise InputError(f"GTP is for Go, and this league plays {league.game.name}")
    agent = agent_for(league).with_search(search)
    agent.require_anytime("the GTP engine")
    if member is not None:
        league.check_member(member)
    limit = None if simulations is None else agent.check_simulations(simulations)
    thinker = Thinker(agent, member, agent.check_rule(named_rule(rule)), level=Level.of(level))
    thinker.warm_up(league.game.initial()[0])
    lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
    GtpEngine(league.game, thinker, __version__, limit, manners).run(lines, _say)


def _say(answer: str) -> None:
    with suppress(BrokenPipeError):  # The controller has gone, and the end of input will follow.
        print(answer, flush=True)
