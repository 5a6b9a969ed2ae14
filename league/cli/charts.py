"""Drawing a hold'em range as its 13×13 chart."""

from collections.abc import Mapping
from itertools import cycle
from string import ascii_uppercase, digits
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.text import Text

_RANKS, _CELL = "AKQJT98765432", 5
_RARE = 0.001  # A hand with less than this share of the commonest one's weight is left blank.
_PASSIVE = {"f": ("f", 25), "c": ("c", 29)}  # a letter, and a colour of the terminal's 256
_SIZES = digits[1:] + ascii_uppercase
_REDS = 172, 166, 160, 124, 88, 89, 90, 54, 53


def combos_in(chart: Mapping[str, Any]) -> str:
    return f"{sum(cell['combos'] for row in chart['grid'] for cell in row):.4g} combos"


def print_chart(chart: Mapping[str, Any]) -> None:
    """In colour a cell shows its hand over the actions' shares; without, the actions' letters."""
    from rich.console import Console
    from rich.text import Text

    console, marks = Console(soft_wrap=True), _marks(list(chart["actions"]))
    has_colour = console.color_system in ("256", "truecolor") and not console.no_color
    blank = Text(".".center(_CELL), "dim")
    least = _RARE * max(cell["combos"] for row in chart["grid"] for cell in row)
    print("  " + " ".join(rank.center(_CELL) for rank in _RANKS).rstrip())
    for rank, row in zip(_RANKS, chart["grid"], strict=True):
        cells = (_cell(c, marks, has_colour) if c["combos"] > least else blank for c in row)
        console.print(Text(" ").join([Text(rank), *cells]))
    print("Suited hands lie above the pairs. Each character's width is a fifth of a hand's play.\n")
    for move, label in chart["actions"].items():
        letter, colour = marks[move]
        key = Text("  ", f"on color({colour})") if has_colour else Text(f"{letter:>2}")
        share = f"{chart['play'][move]:.1%}" if chart["play"] else "-"
        console.print(Text.assemble(key, f" {share:>6}  {move:<7} {label}"))
    print()


def _marks(moves: list[str]) -> dict[str, tuple[str, int]]:
    raises = [move for move in moves if move not in _PASSIVE]
    colours = _REDS[:: 2 if 2 * len(raises) <= len(_REDS) else 1]
    return _PASSIVE | dict(zip(raises, zip(cycle(_SIZES), cycle(colours)), strict=False))


def _cell(cell: Mapping[str, Any], marks: dict[str, tuple[str, int]], has_colour: bool) -> "Text":
    from rich.text import Text

    counts = dict.fromkeys(cell["play"], 0)
    for _ in range(_CELL):  # Each character goes to the action that is owed most.
        counts[max(counts, key=lambda move: _CELL * cell["play"][move] - counts[move])] += 1
    strip = [marks[move] for move, count in counts.items() for _ in range(count)]
    if not has_colour:
        return Text("".join(letter for letter, _ in strip))
    letters = zip(cell["hand"].center(_CELL), strip, strict=True)
    return Text.assemble(*((c, f"bright_white on color({colour})") for c, (_, colour) in letters))
