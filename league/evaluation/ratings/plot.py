"""Ratings with their intervals: by player, or along a run's training time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from league.evaluation.plot_file import save_plot
from league_base.outputs import Output


def write_plot(output: Output, ratings: Sequence[dict[str, Any]]) -> None:
    from matplotlib.figure import Figure

    elos = np.array([rating["elo"] for rating in ratings])
    lows, highs = np.array([rating["elo_interval"] for rating in ratings]).T
    is_curve = "seconds" in ratings[0]
    figure = Figure(figsize=(7, 3.8 if is_curve else 1.2 + 0.3 * len(elos)), layout="constrained")
    axes = figure.subplots()
    if is_curve:
        minutes = [rating["seconds"] / 60 for rating in ratings]
        axes.fill_between(minutes, lows, highs, alpha=0.2, linewidth=0)
        axes.plot(minutes, elos, marker="o", markersize=4)
        axes.set(xlabel="minutes of training", ylabel="Elo, with 95% intervals")
    else:
        order = elos.argsort()
        axes.errorbar(elos[order], range(len(elos)), xerr=(highs - elos)[order], fmt="o")
        names = [ratings[at]["name"][-50:] for at in order]
        axes.set_yticks(range(len(elos)), names, parse_math=False)
        axes.set(xlabel="Elo, with 95% intervals")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    save_plot(figure, output)
