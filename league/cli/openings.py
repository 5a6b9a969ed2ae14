"""`league openings`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import Address, Json, LeagueSpec, Log, Report, Seed
from league.cli.output import print_json, print_table

_SHOWN_OPENINGS = 60


def openings(
    league: LeagueSpec,
    book: Annotated[
        Path | None, Argument(metavar="BOOK", help="With none, all openings to a depth.")
    ] = None,
    depth: Annotated[int | None, Option(help="Moves in each opening, with no book.")] = None,
    limit: Annotated[int | None, Option(metavar="K", help="Play a sample of K openings.")] = None,
    seeds: Annotated[int, Option(help="Games for each member, opening and seat.")] = 6,
    simulations: Annotated[int, Option(help="For each move.")] = 100,
    seed: Seed = 0,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Store the table in this new copy of the league.")
    ] = None,
    store: Annotated[bool, Option(help="Store the table with the league.")] = True,
    against: Annotated[
        str | None, Option(metavar="LEAGUE", help="Also try the choice on this league's member 0.")
    ] = None,
    address: Address = None,
    report: Report = None,
    log: Log = False,
    json: Json = False,
) -> None:
    """Find each opening's best member, and what choosing it gains."""
    from league.api.measure.openings import openings as measure_openings
    from league.cli.progress import StatusLine

    with StatusLine() as status:
        result = measure_openings(
            league,
            book,
            depth=depth,
            limit=limit,
            seeds=seeds,
            simulations=simulations,
            seed=seed,
            out=out,
            store=store,
            against=against,
            address=address,
            report=report,
            log=log,
            on_progress=lambda done, total: status.update(f"{done:,} of {total:,} openings"),
        )
    if json:
        print_json(result)
    else:
        _describe(result)


def _describe(result: dict[str, Any]) -> None:
    def seat(row: dict[str, Any], index: int) -> str:
        member, scores = row["specialists"][index], row["scores"][index]
        return f"member {member} ({scores[member]:.0%}; member 0 {scores[0]:.0%})"

    rows = result["openings"]
    shown = [(row["name"], seat(row, 0), seat(row, 1)) for row in rows[:_SHOWN_OPENINGS]]
    print_table(["opening", "first player", "second player"], shown)
    if len(rows) > len(shown):
        print(f"... and {len(rows) - len(shown):,} more; --json and --report list them all.")
    gain = "{:+.0f} Elo (95%: {:+.0f} to {:+.0f})".format(result["elo"], *result["elo_interval"])
    print(f"\nOn games that did not choose them, specialists gain {gain} over member 0.")
    for name, elo in result.get("against", {}).items():
        rating = "{value:+.0f} Elo (95%: {low:+.0f} to {high:+.0f})".format(**elo)
        print(f"Against the other league, {name.replace('_', ' ')}: {rating}.")
    print("{distinct_games:,} of {games:,} games are distinct.".format(**result))
    stored = result["stored"]
    print(f"Stored in {stored}." if stored else "Not stored; --out FILE stores a copy.")
