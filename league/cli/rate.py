"""`league rate` and `join`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import (
    Address,
    Book,
    EngineTimeout,
    Force,
    Json,
    OpeningPlies,
    Rule,
    Seed,
    Simulations,
)
from league.cli.output import print_json, print_table

_MOST_COLUMNS = 16


def rate(
    players: Annotated[
        list[str],
        Argument(
            metavar="PLAYER...",
            help="As in match, with any settings as in RUN#member=1,simulations=50. "
            "A run alone is rated along its training.",
        ),
    ],
    games: Annotated[int, Option(help="In each pairing; two for each opening.")] = 40,
    simulations: Simulations = None,
    rule: Rule = None,
    members: Annotated[bool, Option("--members", help="Add each league's members.")] = False,
    game: Annotated[str | None, Option(help="The game, if no player is a league.")] = None,
    book: Book = None,
    opening_plies: OpeningPlies = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the ratings: .png, .svg or .pdf.")
    ] = None,
    timeout: EngineTimeout = 30,
    seed: Seed = 0,
    address: Address = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Rate several players by one tournament, or a run along its training."""
    from league.api.measure import rating
    from league.cli.progress import StatusLine

    with StatusLine() as status:
        result = rating.rate(
            *players,
            games=games,
            simulations=simulations,
            rule=rule,
            members=members,
            game=game,
            book=book,
            opening_plies=opening_plies,
            plot=plot,
            timeout=timeout,
            seed=seed,
            force=force,
            address=address,
            on_pairing=lambda done, due: status.update(f"{done} of {due} pairings"),
        )
    if json:
        print_json(result)
    else:
        _report(result)


def join(
    leagues: Annotated[list[str], Argument(metavar="LEAGUE...", help="Of one game.")],
    out: Annotated[Path, Option(metavar="FILE", help="Such as team.safetensors.")],
    force: Force = False,
    json: Json = False,
) -> None:
    """Make one league whose members are all of theirs."""
    from league.api.train import joining

    team = joining.join(*leagues, out=out, force=force)
    if json:
        print_json({"file": str(out), "game": team.game, "members": team.members})
    else:
        print(f"Wrote {out}: {team.members} members for {team.game}.")


def _report(result: dict[str, Any]) -> None:
    ratings, rows = result["ratings"], []
    columns = range(len(ratings) if len(ratings) <= _MOST_COLUMNS else 0)
    for number, (rating, scores) in enumerate(zip(ratings, result["cross_table"], strict=True), 1):
        interval = "{:+.0f} to {:+.0f}".format(*rating["elo_interval"]) if number > 1 else ""
        cells = ("-" if scores[at] is None else f"{scores[at]:.0%}" for at in columns)
        rows.append([number, rating["name"], f"{rating['elo']:+.0f}", interval, *cells])
    print("{games:,} games of {game}".format(**result))
    print_table(["", "player", "Elo", "95% interval", *(f"v {at + 1}" for at in columns)], rows)
    for rating in ratings:
        if rating["forfeits"]:
            print("{name} forfeited {forfeits} games; league match says why.".format(**rating))
    if result["plot"]:
        print(f"The plot is {result['plot']}.")
