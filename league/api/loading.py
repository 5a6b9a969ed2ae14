"""Finding the league that a user names."""

import tempfile
from os import PathLike
from pathlib import Path

from league.population.league import League
from league.recipes.presets import builtin_path, presets, resolve_config
from league.storage.archive import DamagedFileError
from league.storage.checkpoint import read_checkpoint
from league.storage.league_file import read_league
from league.storage.locations import fetched_url, is_url
from league.storage.run_folder import RunFolder
from league.tracking.mlflow_store import download_artifact, download_model
from league_base.errors import InputError


class Loaded:
    """A league in memory, which stands wherever a league's name does."""

    def __init__(self, league: League, source: str | PathLike[str] = "") -> None:
        self._league, self._source = league, source


LeagueSource = str | PathLike[str] | Loaded


def name_of(source: LeagueSource) -> str:
    """As the user gave it."""
    if isinstance(source, Loaded):
        return str(source._source) or repr(source)
    return str(source)


def files_of(*sources: object) -> list[object]:
    """For a `Writer`'s inputs: each source, with a builtin or loaded league named by its file."""
    names = [source._source if isinstance(source, Loaded) else source for source in sources]
    return [
        builtin_path(name[8:]) if isinstance(name, str) and name[:8].lower() == "builtin:" else name
        for name in names
    ]


def open_league(spec: LeagueSource) -> League:
    """A run folder or exported file, also in S3; `builtin:NAME`, `untrained:GAME`, `runs:/ID`."""
    if isinstance(spec, Loaded):
        return spec._league
    if not isinstance(spec, str | PathLike):
        raise InputError(f"a league is a name, a path or a loaded league, not {spec!r:.60}")
    kind, _, name = spec.partition(":") if isinstance(spec, str) else ("", "", "")
    if kind.lower() == "builtin":
        return read_league(builtin_path(name))
    if kind.lower() == "untrained":
        return _untrained(name)
    if kind.lower() == "runs":
        return _from_mlflow(name)
    if kind.lower() == "models":
        return _from_registry(f"models:{name}")
    if is_url(spec):
        return _from_url(str(spec))
    path = Path(spec).expanduser()
    if path.is_dir():
        return RunFolder(path).league()
    if not path.exists():
        raise InputError(
            f"there is no league at '{spec}'; give a run folder, an exported file, "
            "builtin:NAME, untrained:GAME or MLflow's runs:/ID or models:/NAME/VERSION"
        )
    return _from_file(path)


def _from_file(path: Path) -> League:
    """A checkpoint holds a league too."""
    try:
        return read_league(path)
    except DamagedFileError as error:
        try:
            return read_checkpoint(path).league()
        except DamagedFileError:
            raise error from None


def _from_url(url: str) -> League:
    folder = RunFolder(url)
    if folder.exists or not url.lower().endswith(".safetensors"):
        return folder.league()
    with fetched_url(url) as path:
        return _from_file(path)


def _from_mlflow(place: str) -> League:
    run_id, _, name = place.strip("/").partition("/")
    with tempfile.TemporaryDirectory(prefix="league") as folder:
        return read_league(download_artifact(run_id, name or "league.safetensors", Path(folder)))


def _from_registry(model: str) -> League:
    with tempfile.TemporaryDirectory(prefix="league") as folder:
        return read_league(download_model(model, Path(folder)))


def _untrained(game: str) -> League:
    """The league with which training on the game's preset would begin."""
    from league.nets.weights import weights_of
    from league.recipes.registry import recipe_for
    from league.training.recipe import seeded_network

    config = resolve_config(presets().get(game.lower(), {"game": game}))
    return League(config, weights_of(seeded_network(recipe_for(config), config.seed)))
