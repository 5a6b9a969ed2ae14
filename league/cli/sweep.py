"""`league sweep`."""

from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import Address, Force, Json, as_settings
from league.cli.output import print_json, print_table


def sweep(
    config: Annotated[
        str, Argument(metavar="PRESET|FILE", help="A preset, a game or a YAML file.")
    ],
    out: Annotated[str, Option(metavar="FOLDER", help="It gets a run folder for each trial.")],
    grid: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Values to try for a key. Repeatable.")
    ] = None,
    seeds: Annotated[int, Option(help="Runs of each combination.")] = 3,
    minutes: Annotated[float | None, Option(help="The most that a trial trains.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key in every trial.")
    ] = None,
    parent: Annotated[
        str | None, Option("--from", metavar="LEAGUE", help="Begin from this league's weights.")
    ] = None,
    gpus: Annotated[float, Option(help="Each trial's share of a GPU.")] = 0,
    address: Address = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Train each combination of settings with several seeds, and compare them."""
    from league.api.train import sweeps
    from league.cli.progress import StatusLine
    from league.recipes.presets import parse_assignments
    from league_base.documents import parse_yaml
    from league_envs import InputError

    texts = as_settings(grid)
    if len(texts) < len(grid or ()):
        raise InputError("--grid names a key twice; give all of its values at once, as in KEY=1,2")
    with StatusLine() as status:
        status.announce("Starting the trials.")
        result = sweeps.sweep(
            config,
            out,
            {key.strip(): parse_yaml(f"[{text}]", f"--grid {key}") for key, text in texts.items()},
            seeds=seeds,
            minutes=minutes,
            overrides=parse_assignments(assignments or []),
            parent=parent,
            gpus=gpus,
            force=force,
            address=address,
            on_trial=lambda done, due: status.announce(f"{done} of {due} trials have ended."),
        )
    if json:
        print_json(result)
    else:
        _report(result)


def _report(result: dict[str, Any]) -> None:
    groups = result["groups"]
    measures = list(dict.fromkeys(name for group in groups for name in group["strength"]))
    rows = [
        [*group["settings"].values(), group["seeds"]]
        + [_cell(group["strength"].get(name)) for name in measures]
        for group in groups
    ]
    print_table([*groups[0]["settings"], "seeds", *(n.replace("_", " ") for n in measures)], rows)
    for run in (run for group in groups for run in group["runs"] if "error" in run):
        print("{run} failed: {error}".format(**run))
    print("MLflow experiment '{experiment}' at {mlflow_uri}".format(**result))


def _cell(measure: dict[str, Any] | None) -> str:
    if measure is None:
        return "-"
    mean, interval = measure["mean"], measure["interval"]
    return f"{mean:.4g} ± {interval[1] - mean:.2g}" if interval else f"{mean:.4g}"
