"""A league as a UCI engine on standard input and output."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from league import __version__
from league.api.loading import open_league
from league.api.plugins import named_rule
from league.recipes.registry import agent_for
from league.serving.uci.commands import Options
from league.serving.uci.engine import UciEngine, check_plays_chess
from league.team.levels import Level


def serve_uci(
    spec: str,
    simulations: int | None,
    rule: str | None,
    member: int | None,
    level: int,
    search: Mapping[str, str],
) -> None:
    """The arguments become the defaults of the engine's options."""
    league = open_league(spec)
    check_plays_chess(league.game)
    agent = agent_for(league).with_search(search)
    agent.require_anytime("the UCI engine")
    if member is not None:
        league.check_member(member)
    options = Options(
        agent,
        member=member,
        rule=agent.check_rule(named_rule(rule)),
        simulations=0 if simulations is None else agent.check_simulations(simulations),
        level=Level.of(level).number,
        chess960=league.game.name == "chess960",
    )
    engine = UciEngine(agent, f"league {__version__} {Path(spec).name}", options, _say)
    engine.run(line.decode(errors="replace") for line in sys.stdin.buffer)


def _say(line: str) -> None:
    with suppress(BrokenPipeError):  # The client has gone, and the end of input will follow.
        print(line, flush=True)
