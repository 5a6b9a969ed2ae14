"""`join`: one league whose members are those of several."""

from os import PathLike

from league.api.loading import LeagueSource, open_league
from league.api.outputs import claim_league, writer_for
from league.api.play.loaded_league import LoadedLeague
from league.population.joining import join_leagues
from league.recipes.registry import agent_for
from league.storage.league_file import pack_league
from league_envs import InputError


def join(
    *leagues: LeagueSource, out: str | PathLike[str] | None = None, force: bool = False
) -> LoadedLeague:
    """Their members, in order, as one team. `out` is a file for it, which only `force` replaces."""
    if len(leagues) < 2:
        raise InputError("name two or more leagues to join; league export copies one")
    writer = writer_for("join", *leagues, force=force)
    output = None if out is None else claim_league(writer, out)
    joined = join_leagues([open_league(league) for league in leagues])
    agent_for(joined)  # It refuses parts that cannot search together.
    if output:
        output.write(pack_league(joined))
    return LoadedLeague(joined, out or "")
