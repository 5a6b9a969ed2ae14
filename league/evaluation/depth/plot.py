"""A chart of depth by turn, with one line for each game."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from league_base.errors import InputError
from league_base.files import write_atomically

_SUFFIXES = ".png", ".svg", ".pdf"
_MAKER = "selfplay-league"
_LEAST_SHARE = 0.1  # A turn that fewer of the games reach is mostly noise.


def check_destination(path: Path) -> None:
    """A plot replaces an earlier plot, and no other file."""
    if path.suffix.lower() not in _SUFFIXES or path.is_dir():
        raise InputError(f"a plot is a file that ends in {', '.join(_SUFFIXES)}, and {path} is not")
    if path.exists() and (
        path.stat().st_size > 1 << 26 or _MAKER.encode() not in path.read_bytes()
    ):
        raise InputError(f"the plot would replace {path}; choose another name")


def write_plot(path: Path, results: Sequence[dict[str, Any]]) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes, lines = figure.subplots(), []
    for result in results:
        least = _LEAST_SHARE * (result["games"] or 0)
        depths = [100 * turn["depth"] for turn in result["turns"] if turn.get("games", 1) >= least]
        marker = "o" if len(depths) <= 50 else None
        lines += axes.plot(range(1, len(depths) + 1), depths, marker=marker, markersize=3)
    axes.set(xlabel="turn", ylabel="depth of the turn × 100", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    # A dollar sign would start mathematics.
    labels = [f"{r['game'][:50]}: {r['depth']:.1f}".replace("$", r"\$") for r in results]
    figure.legend(lines, labels, loc="outside upper center", ncols=3, frameon=False, fontsize=8)
    save_figure(figure, path)


def save_figure(figure: Any, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=150, metadata={"Creator": _MAKER})
    write_atomically(path, image.getvalue())
