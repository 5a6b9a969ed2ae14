"""A league as an MLflow model, which the model registry takes and `mlflow models serve` runs."""

import json
import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, get_args, get_type_hints

import yaml

from league import __version__
from league.agents.advice import Advice
from league.agents.requests import MoveRequest
from league.tracking.wheel import own_wheel

LEAGUE_FILE = "league.safetensors"
MODEL_FOLDER = "model"
REQUEST_TYPES = {k: v for k, v in get_type_hints(MoveRequest).items() if k != "strategy"}
_LOADER = "league.mlflow_flavor"  # Stored models name it, so it must not move.
_PINNED = "mlflow", "numba", "chess", "open_spiel"  # if installed
_SCALARS = {bool: "boolean", int: "long", float: "double", str: "string"}


def write_model(league: Path, run_id: str, folder: Path) -> list[Path]:
    """The model's files, with the one that makes it a model last."""
    python, (wheel_name, wheel) = platform.python_version(), own_wheel()
    environments = {"virtualenv": "python_env.yaml", "conda": "conda.yaml"}
    description = {
        "artifact_path": MODEL_FOLDER,
        "run_id": run_id,
        "flavors": {
            "python_function": {
                "loader_module": _LOADER,
                "data": LEAGUE_FILE,
                "env": environments,
                "python_version": python,
            },
            "league": {"league_version": __version__, "data": LEAGUE_FILE},
        },
        "signature": _signature(),
    }
    needs = [f"./{wheel_name}"]
    for name in _PINNED:
        with suppress(metadata.PackageNotFoundError):
            needs.append(f"{name}=={metadata.version(name)}")
    documents = {
        "python_env.yaml": {"python": python, "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": needs}],
        },
        "MLmodel": description,
    }
    files = {wheel_name: wheel, "requirements.txt": "".join(f"{n}\n" for n in needs).encode()}
    files |= {name: yaml.safe_dump(document).encode() for name, document in documents.items()}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [league, *(folder / name for name in files)]


def _signature() -> dict[str, str | None]:
    """It names no inputs, which the flavor checks itself. MLflow would drop a misspelt column in
    silence, and has no type that takes both whole numbers and a column of them with gaps."""
    params = [
        {"name": name, "type": _scalar_type(hint) or "string", "default": None, "shape": None}
        for name, hint in REQUEST_TYPES.items()
        if name not in ("moves", "position")
    ]
    outputs = [
        {"name": name, "type": _scalar_type(hint) or "any", "required": False}
        for name, hint in get_type_hints(Advice).items()
    ]
    return {"inputs": None, "outputs": json.dumps(outputs), "params": json.dumps(params)}


def _scalar_type(hint: Any) -> str | None:
    choices = get_args(hint) if type(None) in get_args(hint) else [hint]
    return next((_SCALARS[choice] for choice in choices if choice in _SCALARS), None)
