"""`league study`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import Address, Force, Json
from league.cli.output import print_json, print_table
from league_base.notes import printable

_HEADINGS = {"shown": "Shown", "suggested": "Only suggested", "open": "Left open"}
_COLUMNS = "solved", "any_member", "as_it_plays", "member_0"


def study(
    sources: Annotated[
        list[str],
        Argument(
            metavar="PRESET|LEAGUE...",
            help="A preset, game or YAML file to train; or trained leagues, perhaps as ARM=LEAGUE.",
        ),
    ],
    out: Annotated[str, Option(metavar="FOLDER", help="For the runs, the report and its tables.")],
    seeds: Annotated[int, Option(metavar="N", help="Runs of each arm.")] = 3,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Of one core, for each run; 1 by default.")
    ] = None,
    puzzles: Annotated[
        Path | None, Option(metavar="FILE", help="With none, puzzles are made for the game.")
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="K", help="Use K puzzles; by default 500, or a whole file.")
    ] = None,
    simulations: Annotated[
        int, Option(help="For each member on a puzzle. A move in a game gets a quarter.")
    ] = 100,
    rule: Annotated[
        str | None, Option(help="By which a team picks in the curves: lcb, visit or value.")
    ] = None,
    games: Annotated[
        int, Option(help="For each member, opening and seat: to choose, and again to judge.")
    ] = 4,
    book: Annotated[Path | None, Option(help="Openings; by default the first few moves.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key in every arm.")
    ] = None,
    arm: Annotated[
        list[str] | None,
        Option(metavar="NAME:KEY=VALUE", help="Change a key in one arm, which may be a new one."),
    ] = None,
    only: Annotated[str | None, Option(metavar="A,B", help="Train these arms alone.")] = None,
    seed: Annotated[int, Option(min=0, help="The first seed, and that of puzzles and games.")] = 0,
    workers: Annotated[
        int | None, Option(help="Cores to use; by default all. With 1 there is no Ray.")
    ] = None,
    address: Address = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Compare a lone agent with homogeneous and diverse leagues, and write a report."""
    from league.api.study.study import study as run_study
    from league.cli.progress import StatusLine
    from league.recipes.presets import parse_assignments

    with StatusLine() as status:
        status.update("Checking the study.")
        result = run_study(
            *sources,
            out=out,
            seeds=seeds,
            minutes=minutes,
            puzzles=puzzles,
            limit=limit,
            simulations=simulations,
            rule=rule,
            games=games,
            book=book,
            overrides=parse_assignments(assignments or []),
            arms={name: parse_assignments(own) for name, own in _by_arm(arm or []).items()},
            only=None if only is None else only.replace(",", " ").split(),
            seed=seed,
            workers=workers,
            address=address,
            on_progress=status.announce,
            force=force,
        )
    if json:
        print_json(result)
    else:
        _describe(result)


def _by_arm(items: list[str]) -> dict[str, list[str]]:
    from league_envs import InputError

    assignments: dict[str, list[str]] = {}
    for item in items:
        name, _, assignment = item.partition(":")
        if "=" in name or "=" not in assignment:
            raise InputError(f"--arm '{item}' must be NAME:KEY=VALUE, as in wide:network.width=512")
        assignments.setdefault(name.strip(), []).append(assignment)
    return assignments


def _describe(result: dict[str, Any]) -> None:
    rows = []
    for name, arm in result["arms"].items():
        shares = (f"{arm[key]['value']:.1%}" for key in _COLUMNS)
        seconds = result["cpu_seconds"].get(name)
        rows.append([name, len(arm["runs"]), *shares, f"{seconds:,.1f}" if seconds else ""])
    titles = f"team, by {result['rule']}", "any member", "as it plays", "member 0", "CPU s a run"
    print_table([f"of {result['puzzles']['count']:,} puzzles", "runs", *titles], rows)
    for key, heading in _HEADINGS.items():
        if sentences := result["conclusions"][key]:
            print(printable("\n- ".join([f"\n{heading}:", *sentences])))
    if limits := " ".join(f"--set {key}={value}" for key, value in result["training"].items()):
        print(f"\nTo repeat this training on any machine, give {limits}.")
    print(printable(f"The report is {result['report']}."))
