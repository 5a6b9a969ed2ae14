"""`league openings`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import Address, Force, Json, LeagueSpec, Log, Report, Seed
from league.cli.output import elo_text, print_json, print_table, with_interval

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
        Path | None, Option(metavar="FILE", help="Write a copy, with the specialists that gain.")
    ] = None,
    store: Annotated[bool, Option(help="Store them in the league itself.")] = False,
    against: Annotated[
        str | None, Option(metavar="LEAGUE", help="Also try the choice on this league's member 0.")
    ] = None,
    address: Address = None,
    report: Report = None,
    log: Log = False,
    force: Force = False,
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
            force=force,
            on_progress=lambda done, total: status.update(f"{done:,} of {total:,} openings"),
        )
    if json:
        print_json(result)
    else:
        _describe(result, store or out is not None)


def _describe(result: dict[str, Any], may_store: bool) -> None:
    def seat(row: dict[str, Any], index: int) -> str:
        member, scores = row["specialists"][index], row["scores"][index]
        return f"member {member} ({scores[member]:.0%}; member 0 {scores[0]:.0%})"

    def rating(value: float, low: float, high: float) -> str:
        return with_interval(value, (low, high), " Elo")

    rows = result["openings"]
    shown = [(row["name"], seat(row, 0), seat(row, 1)) for row in rows[:_SHOWN_OPENINGS]]
    print_table(["opening", "first player", "second player"], shown)
    if len(rows) > len(shown):
        print(f"... and {len(rows) - len(shown):,} more; --json and --report list them all.")
    gain = elo_text(result)
    if not any(member for row in rows for member in row["specialists"]):
        print("\nMember 0 is the best choice in every opening, so there is nothing to gain.")
    elif result["elo_interval"][0] > 0:
        print(f"\nOn games that did not choose them, specialists gain {gain} over member 0.")
    else:
        print(f"\nOn games that did not choose them, specialists show no gain: {gain}.")
    for name, elo in result.get("against", {}).items():
        print(f"Against the other league, {name.replace('_', ' ')}: {rating(**elo)}.")
    print("{distinct_games:,} of {games:,} games are distinct.".format(**result))
    if lead := result.get("confirmation"):
        print(f"In fresh games against the league as it was: {rating(**lead)}.")
    if result["stored"]:
        print("Stored in {stored}.".format(**result))
    elif not may_store:
        print("Nothing was stored. --store or --out FILE keeps specialists that gain.")
    else:
        print("Nothing was stored." if lead and lead["value"] > 0 else "No clear gain to store.")
        if result["out"]:
            print("{out} is a copy of the league as it was.".format(**result))
