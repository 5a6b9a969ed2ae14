"""A chart of depth by turn, with one line for each game."""

from collections.abc import Sequence
from typing import Any

from league.evaluation.plot_file import save_plot
from league_base.outputs import Output

_LEAST_SHARE = 0.1  # A turn that fewer of the games reach is mostly noise.


def write_plot(output: Output, results: Sequence[dict[str, Any]]) -> None:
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
    save_plot(figure, output)
