"""Finding the league that a user names."""

from os import PathLike
from pathlib import Path

from league.population.league_file import League, read_league
from league.training.presets import builtin_path, resolve_config
from league.training.run_folder import RunFolder
from league_envs.errors import InputError


def open_league(spec: str | PathLike[str]) -> League:
    """A run folder, an exported file, `builtin:NAME` or `untrained:GAME`."""
    kind, _, name = spec.partition(":") if isinstance(spec, str) else ("", "", "")
    if kind.lower() == "builtin":
        return read_league(builtin_path(name))
    if kind.lower() == "untrained":
        return _untrained(name)
    path = Path(spec).expanduser()
    if path.is_dir():
        return RunFolder(path).league()
    if not path.exists():
        raise InputError(
            f"there is no league at '{spec}'; give a run folder, an exported file, "
            "builtin:NAME or untrained:GAME"
        )
    return read_league(path)


def _untrained(game: str) -> League:
    """The league with which training on the game's preset would begin."""
    from league.nets.weights import weights_of
    from league.training.methods import method_for, seeded_network

    config = resolve_config({"game": game})
    return League(config, weights_of(seeded_network(method_for(config), config.seed)))
