"""`league solve holdem`: the options of a spot, and printing its chart."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from rich.text import Text

Board = Annotated[str | None, Option(help="Hold'em: solve this turn or river, as in AsKd7h4c.")]
Oop = Annotated[str | None, Option(help="The range out of position, as in QQ+,AKs,A5s:0.5.")]
Ip = Annotated[str | None, Option(help="The range in position. Each is full by default.")]
Ranges = Annotated[
    list[str] | None, Option("--range", help="Once for both ranges, or twice: oop's, then ip's.")
]
Pot = Annotated[int | None, Option(help="The spot's pot in chips; by default 20 big blinds.")]
Stack = Annotated[int | None, Option(help="Chips behind; by default the game's less half the pot.")]
Bets = Annotated[str | None, Option(help="Shares of the pot, or allin; by default 0.5,1.")]
Raises = Annotated[str | None, Option(help="The same for raises; by default 1.")]
MaxRaises = Annotated[int | None, Option(help="In a round, after its first bet; by default 2.")]
Moves = Annotated[str | None, Option(help="Chart the decision after these, as in cc/2s/r2000.")]

_OF_SPOTS = "board", "oop", "ip", "ranges", "pot", "stack", "bets", "raises", "max_raises", "moves"
_OF_GAMES = {"method": "dcfr", "purify": False, "rows": 30} | dict.fromkeys(
    ("checkpoint", "constraints", "abstraction", "leaves", "threshold")
)
_RANKS, _CELL = "AKQJT98765432", 5
_RARE = 0.001  # A hand with less than this share of the commonest one's weight is left blank.
_PASSIVE = {"f": ("f", 25), "c": ("c", 29)}  # a letter, and a colour of the terminal's 256
_REDS = 172, 166, 160, 124, 88, 89, 90, 54, 53


def read_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `solve_spot` among the command's, or none if the game is solved whole."""
    from league_base.errors import InputError
    from league_envs.core.registry import game_name

    spot = {name: given[name] for name in _OF_SPOTS if given[name] not in (None, (), [])}
    if spot and game_name(given["game"]) != "holdem":
        option = next(iter(spot)).replace("ranges", "range").replace("_", "-")
        raise InputError(f"--{option} is for a spot of holdem, not {given['game']}; leave it out")
    if "board" not in spot:
        return {}
    for name, default in _OF_GAMES.items():
        if str(given[name]).lower() != str(default).lower():
            raise InputError(f"--{name} does not apply to a spot of holdem; leave it out")
    if ranges := spot.pop("ranges", None):
        if len(ranges) > 2 or spot.keys() & {"oop", "ip"}:
            raise InputError("give --range once for both players or twice, or else --oop and --ip")
        spot |= {"oop": ranges[0], "ip": ranges[-1]}
    return spot


def print_spot(result: Mapping[str, Any]) -> None:
    sizes = "bets {bets}; raises {raises}, at most {max_raises} a round; least bet {least_bet}"
    print(("Board {board}, pot {pot}, {stack} behind; " + sizes).format(**result["spot"]))
    print_chart(result["chart"])
    value, error = result["value"], result["exploitability"]
    print(f"Value to the first player (oop): {value:.6g}, so {result['pot_share']:.2%} of the pot")
    share = f"{100 * result['exploitability_share']:.3g}% of the pot"
    print(f"Exploitability: {error:.4g} chips, {share} (half of NashConv, within these sizes)")
    if result.get("saved_rounds") == ["turn"]:
        print("The file holds the turn's decisions only; the river's are too many to list")


def print_chart(chart: Mapping[str, Any]) -> None:
    """In colour a cell shows its hand over the actions' shares; without, the actions' letters."""
    from rich.console import Console
    from rich.text import Text

    console, marks = Console(soft_wrap=True), _marks(list(chart["actions"]))
    has_colour = console.color_system in ("256", "truecolor") and not console.no_color
    after = f" after {chart['moves']}" if chart["moves"] else ""
    combos = [cell["combos"] for row in chart["grid"] for cell in row]
    print(f"\n{chart['player']} to act{after}: pot {chart['pot']}, {sum(combos):.4g} combos")
    print("  " + " ".join(rank.center(_CELL) for rank in _RANKS).rstrip())
    for rank, row in zip(_RANKS, chart["grid"], strict=True):
        blank, least = Text(".".center(_CELL), "dim"), _RARE * max(combos)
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
    step = 2 if 2 * len(raises) <= len(_REDS) else 1
    return _PASSIVE | {move: (str(n + 1), _REDS[n * step]) for n, move in enumerate(raises)}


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
