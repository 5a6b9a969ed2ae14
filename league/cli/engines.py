"""`league uci` and `gtp`."""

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
    from league.api.play.engines import Play, serve_uci

    serve_uci(league, Play(simulations, rule, member, level, as_settings(search)))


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
    rules: Annotated[
        str | None, Option(help="The rules of Go, such as japanese, until the client names others.")
    ] = None,
) -> None:
    """Run a Go league as a GTP engine, for a GUI or a match runner."""
    from league.api.play.engines import Play, serve_gtp

    play = Play(simulations, rule, member, level, as_settings(search))
    serve_gtp(league, play, resign, capture_dead, rules)
