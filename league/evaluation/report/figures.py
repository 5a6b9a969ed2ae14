"""Charts with intervals, as SVG."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

# Okabe and Ito's, which colour-blind readers can tell apart. Each has its own marker too.
_COLOURS = "#555555", "#e69f00", "#0072b2", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"
_MARKERS = "sDo^vPX"
_DODGE = 0.02  # Of the axis, between series, so that equal points do not hide each other.


class Point(NamedTuple):
    x: Any  # A number, or the name of a category
    value: float
    low: float
    high: float


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    colour: int
    is_control: bool = False  # It is drawn dashed and hollow.
    has_intervals: bool = True


def line_chart(
    panels: Mapping[str, Sequence[Series]],
    label: str,
    is_log: bool = False,
    of: str = "puzzles solved",
) -> bytes:
    """Panels by their titles. Values are shares."""
    figure, every = _figure(panels)
    for axes, lines in zip(every, panels.values(), strict=True):
        steps = sorted({point.x for line in lines for point in line.points})
        places = np.log2(steps) if is_log else np.array(steps, float)
        span = max(float(np.ptp(places)), 1.0)
        _draw(axes, lines, dict(zip(steps, places, strict=True)), _DODGE * span, True)
        every_nth = -(-len(steps) // 12)
        axes.set_xticks(places[::every_nth], [f"{step:,}" for step in steps[::every_nth]])
        axes.set_xlabel(label)
    every[0].set_ylabel(of)
    return _finished(figure, every, True)


def dot_chart(panels: Mapping[str, Sequence[Series]], label: str, is_share: bool = True) -> bytes:
    """For categories. A chart that is not of shares has a line at 0."""
    figure, every = _figure(panels)
    for axes, lines in zip(every, panels.values(), strict=True):
        longest_first = sorted(lines, key=lambda line: -len(line.points))
        names = list(dict.fromkeys(point.x for line in longest_first for point in line.points))
        _draw(axes, lines, {n: at for at, n in enumerate(names)}, 0.55 / max(len(lines), 3), False)
        axes.set_xticks(range(len(names)), map(str, names), parse_math=False)
        axes.set_xlim(-0.5, len(names) - 0.5)
        if not is_share:
            axes.axhline(0, color="black", linewidth=0.8)
    every[0].set_ylabel(label)
    return _finished(figure, every, is_share)


def as_address(content: bytes, kind: str = "image/svg+xml") -> str:
    """So that a page holds it."""
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _figure(panels: Mapping[str, object]) -> tuple[Figure, list[Axes]]:
    width = 5.0 if len(panels) == 1 else 9.6
    figure = Figure(figsize=(width, 3.9), layout="constrained")
    every = list(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0])
    for axes, title in zip(every, panels, strict=True):
        axes.set_title(title, fontsize=10.5, parse_math=False)
    return figure, every


def _draw(
    axes: Axes, lines: Sequence[Series], places: Mapping[Any, float], dodge: float, is_joined: bool
) -> None:
    for at, line in enumerate(lines):
        _, values, lows, highs = map(np.array, zip(*line.points, strict=True))
        shift, colour = dodge * (at - (len(lines) - 1) / 2), _COLOURS[line.colour % len(_COLOURS)]
        axes.errorbar(
            [places[point.x] + shift for point in line.points],
            values,
            np.abs([values - lows, highs - values]) if line.has_intervals else None,
            label=line.name,
            color=colour,
            marker=_MARKERS[line.colour % len(_MARKERS)],
            markersize=5,
            markerfacecolor="white" if line.is_control else colour,
            linestyle=("--" if line.is_control else "-") if is_joined else "none",
            linewidth=1.3,
            elinewidth=0.8,
        )


def _finished(figure: Figure, every: list[Axes], is_share: bool) -> bytes:
    entries: dict[str, Any] = {}
    for axes in every:
        if is_share:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        entries |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    place: dict[str, Any] = {"loc": "outside lower center", "ncols": 2 if len(every) == 1 else 4}
    figure.legend(entries.values(), entries, frameon=False, fontsize=9.5, **place)
    with rc_context({"svg.hashsalt": "league"}):  # The same points give the same file.
        figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    return image.getvalue()
