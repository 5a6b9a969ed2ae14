"""`league train`, `status`, `sync`, `export` and `ui`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from league.cli.options import Force, Json, LeagueSpec
from league.cli.output import print_json

if TYPE_CHECKING:
    from league.training.loop import RunStatus

Run = Annotated[str, Argument(metavar="RUN", help="A run folder, or s3://BUCKET/FOLDER.")]


def train(
    config: Annotated[
        str, Argument(metavar="PRESET|FILE", help="A preset, a game or a YAML file.")
    ],
    out: Annotated[str, Option(metavar="RUN", help="The run's folder, or s3://BUCKET/FOLDER.")],
    parent: Annotated[
        str | None, Option("--from", metavar="LEAGUE", help="Begin from this league's weights.")
    ] = None,
    minutes: Annotated[float | None, Option(help="Train for so long this time.")] = None,
    seed: Annotated[int | None, Option(help="The run's seed.")] = None,
    address: Annotated[
        str | None, Option(help="A Ray cluster's HOST:PORT, or auto. By default, a private Ray.")
    ] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a config key.")
    ] = None,
    json: Json = False,
) -> None:
    """Train a league. The same command resumes it."""
    from league.api.train import training
    from league.cli.progress import StatusLine, TrainingTable
    from league.recipes.presets import parse_assignments

    overrides = parse_assignments(assignments or [])
    with StatusLine() as line:
        result = training.train(
            config,
            out,
            minutes=minutes,
            seed=seed,
            address=address,
            overrides=overrides,
            progress=TrainingTable(line).show,
            parent=parent,
        )
    _report(result, json)


def status(run: Run, json: Json = False) -> None:
    """Describe a run at its last checkpoint."""
    from league.api.train import training

    _report(training.status(run), json)


def sync(
    run: Run,
    tracking_uri: Annotated[
        str | None, Option(help="By default MLFLOW_TRACKING_URI, or where the run was tracked.")
    ] = None,
    json: Json = False,
) -> None:
    """Send MLflow the metrics and the league that it lacks."""
    from league.api.train import training

    _report(training.sync(run, tracking_uri), json)


def export(
    run: LeagueSpec,
    file: Annotated[Path, Argument(metavar="FILE", help="Such as team.safetensors.")],
    half: Annotated[bool, Option("--half", help="Store float16 weights.")] = False,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write a league to one file."""
    from league.api.train import training

    path = training.export(run, file, half=half, force=force)
    if json:
        print_json({"file": str(path), "bytes": path.stat().st_size})
    else:
        print(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB).")


def ui(
    run: Run, port: Annotated[int, Option(min=1, max=65535, help="On 127.0.0.1.")] = 5000
) -> None:
    """Open a run's charts in MLflow."""
    from league.api.train import training

    training.open_ui(run, port)


def _report(result: "RunStatus", json: bool) -> None:
    if json:
        print_json(result.to_dict())
        return
    print(f"{result.run}: {result.game}" + (f", from {result.parent}" if result.parent else ""))
    print(f"{result.games:,} games, {result.learner_steps:,} learner steps")
    for name, value in result.strength.items():
        print(f"{name.replace('_', ' ')}: {value:.4g}")
    print(f"MLflow run {result.mlflow_run_id or '(not reached yet)'} at {result.mlflow_uri}")
