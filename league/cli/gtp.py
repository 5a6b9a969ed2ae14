"""`league gtp`."""

from league.cli.options import LeagueSpec, Member, Rule, Simulations


def gtp(
    league: LeagueSpec, simulations: Simulations = None, rule: Rule = None, member: Member = None
) -> None:
    """Run a Go league as a GTP engine, for a GUI or a match runner."""
    from league.api.gtp import serve_gtp

    serve_gtp(league, simulations, rule, member)
