"""`join`: one league whose members are those of several."""

from os import PathLike

from league.api.loading import LeagueSource, open_league
from league.api.play.loaded_league import LoadedLeague
from league.api.train.training import export
from league.population.joining import join_leagues
from league.recipes.registry import agent_for
from league_envs import InputError


def join(
    *leagues: LeagueSource, out: str | PathLike[str] | None = None, force: bool = False
) -> LoadedLeague:
    """Their members, in order, as one team. `out` is a file for it, which only `force` replaces."""
    if len(leagues) < 2:
        raise InputError("name two or more leagues to join; league export copies one")
    joined = join_leagues([open_league(league) for league in leagues])
    agent_for(joined)  # It refuses parts that cannot search together.
    team = LoadedLeague(joined, out or "")
    if out is not None:
        export(team, out, force=force)
    return team
