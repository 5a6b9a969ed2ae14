"""A league as a GTP engine on standard input and output."""

import sys
from contextlib import suppress

from league import __version__
from league.api.loading import open_league
from league.serving.gtp.engine import GtpEngine
from league.serving.thinking import Thinker
from league.team.rules import check_rule
from league.team.selector import Team, check_simulations
from league_envs import InputError
from league_envs.games.go.game import Go


def serve_gtp(spec: str, simulations: int | None, rule: str | None, member: int | None) -> None:
    league = open_league(spec)
    if not isinstance(league.game, Go):
        raise InputError(f"GTP is for Go, and this league plays {league.game.name}")
    if league.config.is_resolving:
        raise InputError("the GTP engine needs a league trained with gumbel or puct search")
    if member is not None:
        league.check_member(member)
    limit = None if simulations is None else check_simulations(simulations)
    thinker = Thinker(Team(league), member, check_rule(rule))
    thinker.warm_up(league.game.initial()[0])
    lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
    with suppress(BrokenPipeError):  # The controller has gone.
        GtpEngine(league.game, thinker, __version__, limit).run(lines, _say)


def _say(answer: str) -> None:
    print(answer, flush=True)
