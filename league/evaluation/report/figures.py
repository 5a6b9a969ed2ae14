"""Charts, as addresses that hold their own image. No user's text enters one."""

import base64
import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from league.team.league import League

_COLOURS = ("#1f5fbf", "#c2571a", "#555555", "#2b8a5e", "#8a4fb8")
_MAX_MAPS = 16


def line_chart(
    steps: Sequence[int], label: str, lines: Mapping[str, Sequence[float]], is_log: bool = False
) -> str:
    figure = Figure(figsize=(5.2, 3.2), layout="constrained")
    axes = figure.subplots()
    for colour, (name, shares) in zip(_COLOURS, lines.items(), strict=False):
        style = ":" if "ceiling" in name else "-"
        axes.plot(steps, shares, style, color=colour, marker="o", markersize=4, label=name)
    axes.set(xscale="log" if is_log else "linear", xlabel=label, ylabel="solved")
    axes.set_xticks(steps, [f"{step:,}" for step in steps])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, fontsize=8)
    return _address(figure, "svg", "image/svg+xml")


def occupancy_maps(league: League) -> str | None:
    """Member 0's occupancy, then how each other member's differs from it."""
    if not league.standings or not (occupancy := league.standings["occupancy"][:_MAX_MAPS]).any():
        return None
    game = league.config.with_diversity(league.game)
    maps = [_side_by_side(game.occupancy_map(row)) for row in occupancy]
    aspect = max(maps[0].shape[0] / maps[0].shape[1], 0.1)
    columns = min(len(maps), 5) if aspect > 0.6 else 2
    rows = -(-len(maps) // columns)
    figure = Figure(figsize=(10.4, rows * (10.4 / columns * aspect + 0.4)), layout="constrained")
    top = max(float(np.nanmax(np.abs(np.array(maps) - maps[0]))), 1e-6)
    for member, own in enumerate(maps):
        axes = figure.add_subplot(rows, columns, member + 1)
        if member:
            axes.imshow(own - maps[0], cmap="RdBu", vmin=-top, vmax=top, aspect="auto")
        else:
            axes.imshow(own, cmap="Greys", vmin=0, aspect="auto")
        axes.set(xticks=[], yticks=[])
        axes.set_title(f"member {member}", fontsize=10)
    return _address(figure, "png", "image/png")


def _side_by_side(boards: np.ndarray) -> np.ndarray:
    gaps = np.full((*boards.shape[:2], 1), np.nan)
    return np.hstack(list(np.concatenate([boards, gaps], axis=2)))[:, :-1]


def _address(figure: Figure, kind: str, media_type: str) -> str:
    image = io.BytesIO()
    figure.savefig(image, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)
    return f"data:{media_type};base64,{base64.b64encode(image.getvalue()).decode()}"
