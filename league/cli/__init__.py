"""The `league` command: arguments in, text or JSON out.

Command modules import only Typer at the top, so that `league --help` stays quick.
"""

import sys
from importlib import import_module

import typer

from league.cli.output import logger_heard
from league_base.notes import printable

_COMMANDS = {
    "games": "games",
    "show": "games",
    "check": "check",
    "train": "train",
    "sweep": "sweep",
    "study": "study",
    "status": "train",
    "sync": "train",
    "export": "train",
    "ui": "train",
    "node": "node",
    "make-puzzles": "make_puzzles",
    "puzzles": "puzzles",
    "openings": "openings",
    "advise": "advise",
    "analyse": "analyse",
    "match": "match",
    "rate": "rate",
    "join": "rate",
    "tune": "tune",
    "play": "play",
    "serve": "serve",
    "uci": "engines",
    "gtp": "engines",
    "acpc": "acpc",
    "slumbot": "slumbot",
    "solve": "solve",
    "exploit": "exploit",
    "infer": "infer",
    "depth": "depth",
}
_NOT_IN_SLIM = {"jinja2", "matplotlib", "mlflow", "optuna", "pettingzoo", "ray"}
_NOT_IN_SLIM |= {"sklearn", "torch"}
_SLIM_REMEDY = (
    "which the slim install leaves out. For everything: pip uninstall selfplay-league-slim, and "
    "then, in the repository, pip install ."
)


def build_app(only: str | None = None) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback()
    def league() -> None:
        """Train a diverse team by self-play, measure it, and ask it for a move.

        Every command takes --trust FILE.py, which lets a league run that file's game or plug-in.
        """

    for name in [only] if only in _COMMANDS else _COMMANDS:
        module = import_module(f"league.cli.{_COMMANDS[name]}")
        app.command(name)(getattr(module, name.replace("-", "_")))
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        arguments = _apply_trust(arguments)
        with logger_heard("league.read"):  # What readers read, and slow steps that have begun.
            build_app(arguments[0] if arguments else None)(arguments, prog_name="league")
    except ModuleNotFoundError as error:
        if (library := (error.name or "").partition(".")[0]) not in _NOT_IN_SLIM:
            raise
        print(f"Error: this needs {library}, {_SLIM_REMEDY}", file=sys.stderr)
        sys.exit(2)
    except ValueError as error:
        from league_base.errors import InputError

        if not isinstance(error, InputError):
            raise
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)


def _apply_trust(arguments: list[str]) -> list[str]:
    """Any command may open a league, so --trust is taken out before one is chosen."""
    others, stream = [], iter(arguments)
    for argument in stream:
        option, has_value, value = argument.partition("=")
        if option == "--trust":
            from league_envs import trust

            trust(value if has_value else next(stream, ""))
        else:
            others += [argument, *stream] if argument == "--" else [argument]
    return others
