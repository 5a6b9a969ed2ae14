"""`league gtp`."""

from typing import Annotated

from typer import Option

from league.cli.options import LeagueSpec, Member, Rule, Search, Simulations, as_settings
from league.cli.uci import EngineLevel


def gtp(
    league: LeagueSpec,
    simulations: Simulations = None,
    rule: Rule = None,
    member: Member = None,
    level: EngineLevel = 10,
    search: Search = None,
    resign: Annotated[
        float, Option(help="Resign below this chance of winning; with 0, never.")
    ] = 0.03,
    capture_dead: Annotated[
        bool,
        Option("--capture-dead", help="For a referee that counts every stone as alive, as CGOS."),
    ] = False,
) -> None:
    """Run a Go league as a GTP engine, for a GUI or a match runner."""
    from league.api.gtp import serve_gtp

    serve_gtp(league, simulations, rule, member, level, as_settings(search), resign, capture_dead)
