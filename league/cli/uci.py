"""`league uci`."""

from league.cli.options import LeagueSpec, Member, Rule, Simulations


def uci(
    league: LeagueSpec, simulations: Simulations = None, rule: Rule = None, member: Member = None
) -> None:
    """Run a chess league as a UCI engine, for a GUI or a match runner."""
    from league.api.uci import serve_uci

    serve_uci(league, simulations, rule, member)
