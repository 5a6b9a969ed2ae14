"""A league as a UCI engine on standard input and output."""

import sys
from contextlib import suppress
from pathlib import Path

from league import __version__
from league.api.loading import open_league
from league.serving.uci.commands import Options
from league.serving.uci.engine import UciEngine, check_plays_chess
from league.team.rules import check_rule
from league.team.selector import Team, check_simulations


def serve_uci(spec: str, simulations: int | None, rule: str | None, member: int | None) -> None:
    """The arguments become the defaults of the engine's options."""
    league = open_league(spec)
    check_plays_chess(league.game)
    if member is not None:
        league.check_member(member)
    options = Options(
        league.members,
        member=member,
        rule=check_rule(rule),
        simulations=0 if simulations is None else check_simulations(simulations),
        chess960=league.game.name == "chess960",
    )
    engine = UciEngine(Team(league), f"league {__version__} {Path(spec).name}", options, _say)
    engine.run(line.decode(errors="replace") for line in sys.stdin.buffer)


def _say(line: str) -> None:
    with suppress(BrokenPipeError):  # The client has gone, and the end of input will follow.
        print(line, flush=True)
