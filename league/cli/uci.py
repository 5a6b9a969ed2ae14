"""`league uci`."""

from typing import Annotated

from typer import Option

from league.cli.options import LeagueSpec, Member, Rule, Search, Simulations, as_settings

EngineLevel = Annotated[int, Option(help="From 1, the weakest, to 10, full strength.")]


def uci(
    league: LeagueSpec,
    simulations: Simulations = None,
    rule: Rule = None,
    member: Member = None,
    level: EngineLevel = 10,
    search: Search = None,
) -> None:
    """Run a chess league as a UCI engine, for a GUI or a match runner."""
    from league.api.uci import serve_uci

    serve_uci(league, simulations, rule, member, level, as_settings(search))
