"""`league tune`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from league.cli.options import (
    Address,
    Book,
    Force,
    Json,
    LeagueSpec,
    Rule,
    Seed,
    Simulations,
    as_settings,
)
from league.cli.output import print_json, with_interval


def tune(
    league: LeagueSpec,
    trials: Annotated[int, Option(help="Settings to try.")] = 60,
    games: Annotated[int, Option(help="In each trial.")] = 60,
    confirm: Annotated[int, Option(help="Fresh games for the most promising settings.")] = 1000,
    simulations: Simulations = None,
    rule: Rule = None,
    member: Annotated[int | None, Option(help="Tune this member alone.")] = None,
    ranges: Annotated[
        list[str] | None,
        Option("--range", metavar="KEY=LOW,HIGH", help="Tune only these keys. Repeatable."),
    ] = None,
    book: Book = None,
    out: Annotated[Path | None, Option(help="Write a copy of the league with the result.")] = None,
    workers: Annotated[int | None, Option(help="By default one for each core.")] = None,
    address: Address = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Tune play's search, by games against its current settings."""
    from league.api.measure import tuning
    from league.cli.progress import StatusLine

    with StatusLine() as status:
        result = tuning.tune(
            league,
            trials=trials,
            games=games,
            confirm=confirm,
            simulations=simulations,
            rule=rule,
            member=member,
            ranges={key: _as_range(key, ends) for key, ends in as_settings(ranges).items()} or None,
            book=book,
            out=out,
            workers=workers,
            address=address,
            seed=seed,
            force=force,
            on_game=lambda done: status.update(f"{done:,} of {trials * games + confirm:,} games"),
        )
    if json:
        print_json(result)
    else:
        _report(result)


def _as_range(key: str, ends: str) -> tuple[float, float]:
    from league_envs import InputError

    try:
        low, high = map(float, ends.split(","))
    except ValueError:
        raise InputError(f"a range has two ends, as in {key}=0.5,3, not '{ends}'") from None
    return low, high


def _report(result: dict[str, Any]) -> None:
    print("The most promising settings, at {simulations:,} simulations:".format(**result))
    for key, value in result["settings"].items():
        print(f"  {key}={value:g} (now {result['current'][key]:g})")
    low, high = result["elo_interval"]
    print(f"In {result['games']:,} fresh games: Elo", with_interval(result["elo"], (low, high)))
    if low <= 0:
        print(
            "That shows no gain; more games might." if high > 0 else "The current ones are better."
        )
    if result["out"]:
        print(
            f"Wrote {result['out']}, with the {'new' if result['adopted'] else 'current'} settings."
        )
