"""A chart as a user's PNG, SVG or PDF."""

import io
from pathlib import Path
from typing import Any

from league_base.outputs import STAMP, Location, Output, Writer


def claim_plot(writer: Writer, location: Location | None) -> Output | None:
    def is_own(path: Path) -> bool:
        with path.open("rb") as file:
            if f"tEXtCreator\0{_png_creator(writer.command)}".encode() in file.read(512):
                return True
        return writer.has_written(path)

    return None if location is None else writer.claim(location, (".png", ".svg", ".pdf"), is_own)


def save_plot(figure: Any, output: Output) -> None:
    image, kind = io.BytesIO(), output.path.suffix[1:].lower()
    creator = _png_creator(output.command) if kind == "png" else STAMP
    figure.savefig(image, format=kind, dpi=150, metadata={"Creator": creator})
    output.write(image.getvalue())


def _png_creator(command: str) -> str:
    """Filling in a stamp would spoil the PNG's own checksums."""
    return f"selfplay-league {command}"
