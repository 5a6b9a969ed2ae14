"""Charts, as addresses that hold their own image. No user's text enters one."""

import base64
import io
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

_COLOURS = ("#1f5fbf", "#c2571a", "#555555", "#2b8a5e", "#8a4fb8")


def line_chart(
    steps: Sequence[int], label: str, lines: Mapping[str, Sequence[float]], is_log: bool = False
) -> str:
    figure = Figure(figsize=(4.0, 3.5), layout="constrained")
    axes = figure.subplots()
    for colour, (name, shares) in zip(_COLOURS, lines.items(), strict=False):
        style = ":" if name.startswith("any") else "-"
        axes.plot(steps, shares, style, color=colour, marker="o", markersize=4, label=name)
    axes.set(xscale="log" if is_log else "linear", xlabel=label, ylabel="solved")
    axes.set_xticks(steps, [f"{step:,}" for step in steps])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, columnspacing=1)
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
