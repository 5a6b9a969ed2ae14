"""A league as an MLflow model, which the model registry takes."""

from pathlib import Path

import yaml

from league import __version__

LEAGUE_FILE = "league.safetensors"
MODEL_FOLDER = "model"
_LOADER = "league.mlflow_flavor"  # Stored models name it, so it must not move.


def write_model(league: Path, run_id: str, folder: Path) -> list[Path]:
    """The model's files, with the one that makes it a model last."""
    description = {
        "artifact_path": MODEL_FOLDER,
        "run_id": run_id,
        "flavors": {
            "python_function": {"loader_module": _LOADER, "data": LEAGUE_FILE},
            "league": {"league_version": __version__, "data": LEAGUE_FILE},
        },
    }
    texts = {
        "requirements.txt": f"selfplay-league>={__version__}\n",
        "MLmodel": yaml.safe_dump(description),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [league, *(folder / name for name in texts)]
