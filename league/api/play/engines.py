"""A league as a UCI or GTP engine on standard input and output."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from league import __version__
from league.agents.levels import Level
from league.agents.perfect.agent import SearchAgent
from league.api.loading import open_league
from league.api.plugins import named_rule, named_search
from league.population.league import League
from league.recipes.registry import agent_for
from league.serving.thinking import Thinker
from league_envs import InputError


class Play(NamedTuple):
    """How the engine plays, until its client says otherwise."""

    simulations: int | None
    rule: str | None
    member: int | None
    level: int
    search: Mapping[str, str]


def serve_uci(spec: str, play: Play) -> None:
    from league.serving.uci.commands import Options
    from league.serving.uci.engine import UciEngine, check_plays_chess

    league = open_league(spec)
    check_plays_chess(league.game)
    thinker, limit = _checked(league, play, "the UCI engine")
    options = Options(
        thinker.agent,
        member=thinker.member,
        rule=thinker.rule,
        simulations=limit or 0,
        level=thinker.level.number,
        chess960=league.game.name == "chess960",
    )
    UciEngine(thinker.agent, f"league {__version__} {Path(spec).name}", options, _say).run(_heard())


def serve_gtp(spec: str, play: Play, resign: float, captures_dead: bool, rules: str | None) -> None:
    from league.serving.gtp.engine import GtpEngine
    from league.serving.gtp.pass_and_resign import Manners
    from league_envs.games.go.game import Go

    manners = Manners(resign, captures_dead)
    league = open_league(spec)
    if not isinstance(league.game, Go):
        raise InputError(f"GTP is for Go, and this league plays {league.game.name}")
    game = league.game if rules is None else Go(league.game.size, league.game.komi, rules)
    thinker, limit = _checked(league, play, "the GTP engine")
    thinker.warm_up(league.game.initial()[0])
    GtpEngine(game, thinker, __version__, limit, manners).run(_heard(), _say)


def _checked(league: League, play: Play, user: str) -> tuple[Thinker, int | None]:
    """The thinker, and its limit of simulations."""
    agent = SearchAgent.required(agent_for(league), user).with_search(named_search(play.search))
    if play.member is not None:
        league.check_member(play.member)
    limit = None if play.simulations is None else agent.check_simulations(play.simulations)
    rule = agent.check_rule(named_rule(play.rule))
    return Thinker(agent, play.member, rule, level=Level.of(play.level)), limit


def _heard() -> Iterator[str]:
    return (line.decode(errors="replace") for line in sys.stdin.buffer)


def _say(text: str) -> None:
    with suppress(BrokenPipeError):  # The client has gone, and the end of input will follow.
        print(text, flush=True)
