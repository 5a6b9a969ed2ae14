"""A league as a UCI engine on standard input and output."""

import sys
from contextlib import suppress
from pathlib import Path

from league import __version__
from league.api.loading import open_league
from league.population.rules import check_rule
from league.population.selector import Team, check_simulations
from league.serving.uci import UciEngine, check_plays_chess
from league.serving.uci_commands import Options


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
