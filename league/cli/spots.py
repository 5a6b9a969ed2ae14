"""`league solve holdem`: the options of a spot, and printing its chart."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

from league.cli.charts import combos_in, print_chart
from league.cli.holdem import print_hand, to_act
from league_base.notes import printable

From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="LEAGUE",
        help="Hold'em: solve the turn or river that --moves reach from the start of the hand, with "
        "this league's ranges and sizes.",
    ),
]
Board = Annotated[str | None, Option(help="Hold'em: solve this turn or river, as in AsKd7h4c.")]
Oop = Annotated[str | None, Option(help="The range out of position, as in QQ+,AKs,A5s:0.5.")]
Ip = Annotated[str | None, Option(help="The range in position. Each is full by default.")]
Ranges = Annotated[
    list[str] | None, Option("--range", help="Once for both ranges, or twice: oop's, then ip's.")
]
Pot = Annotated[int | None, Option(help="The spot's pot in chips; by default 20 big blinds.")]
Stack = Annotated[
    str | None,
    Option(
        metavar="NUMBER",
        help="Chips behind; by default the game's less half the pot. With --from: each player's "
        "big blinds at the start of the hand.",
    ),
]
Bets = Annotated[str | None, Option(help="Shares of the pot, or allin; by default 0.5,1.")]
Raises = Annotated[str | None, Option(help="The same for raises; by default 1.")]
MaxRaises = Annotated[int | None, Option(help="In a round, after its first bet; by default 2.")]
Moves = Annotated[str | None, Option(help="Chart the decision after these, as in cc/2s/r2000.")]

_OF_SPOTS = ["league", "board", "oop", "ip", "ranges", "pot", "stack", "bets", "raises"]
_OF_SPOTS += ["max_raises", "moves"]
_OPTIONS = {"league": "from", "ranges": "range", "max_raises": "max-raises"}
_SEATS = {"oop": "the big blind's (oop)", "ip": "the small blind's (ip)"}
_RARE_LINE = 0.02
_OF_GAMES = {"method": "dcfr", "purify": False, "rows": 30} | dict.fromkeys(
    ("checkpoint", "constraints", "abstraction", "leaves", "threshold")
)


def read_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `solve_spot` among the command's, or none if the game is solved whole."""
    from league_base.errors import InputError
    from league_envs.core.registry import game_name

    spot = {name: given[name] for name in _OF_SPOTS if given[name] not in (None, (), [])}
    if spot and game_name(given["game"]) != "holdem":
        option = _OPTIONS.get(first := next(iter(spot)), first)
        raise InputError(f"--{option} is for a spot of holdem, not {given['game']}; leave it out")
    if not spot.keys() & {"board", "league"}:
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
    value, error = result["value"], result["exploitability"]
    if origin := result["spot"].get("from"):
        _print_in_big_blinds(result)
        amounts = f"{value / origin['big_blind']:+.2f} bb", f"{error / origin['big_blind']:.2g} bb"
    else:
        _print_in_chips(result["spot"], result["chart"])
        amounts = f"{value:.6g}", f"{error:.4g} chips"
    if result["line_share"] < _RARE_LINE:
        print(
            f"The solution plays these moves only {result['line_share']:.2%} of the time, so this "
            "chart is rough; lower --target, or give only their sizes as --bets and --raises"
        )
    print(f"Value to the first player (oop): {amounts[0]}, so {result['pot_share']:.2%} of the pot")
    share = f"{100 * result['exploitability_share']:.3g}% of the pot"
    print(f"Exploitability: {amounts[1]}, {share} (half of NashConv, within these sizes)")
    if result.get("saved_rounds") == ["turn"]:
        print("The file holds the turn's decisions only; the river's are too many to list")


def _print_in_chips(spot: Mapping[str, Any], chart: Mapping[str, Any]) -> None:
    sizes = "bets {bets}; raises {raises}, at most {max_raises} a round; least bet {least_bet}"
    print(("Board {board}, pot {pot}, {stack} behind; " + sizes).format(**spot))
    after = f" after {chart['moves']}" if chart["moves"] else ""
    print(f"\n{chart['player']} to act{after}: pot {chart['pot']}, {combos_in(chart)}")
    print_chart(chart)


def _print_in_big_blinds(result: Mapping[str, Any]) -> None:
    from league.recipes.holdem.history import History
    from league_envs import make_game

    spot, chart = result["spot"], result["chart"]
    origin = spot["from"]
    hand = History(make_game(result["game"]), origin["moves"])
    print_hand(hand)
    street = "river" if len(hand.board) == 5 else "turn"
    pot, behind = hand.amount(spot["pot"]), hand.amount(spot["stack"])
    print(f"\nSolved from the start of the {street}, with a pot of {pot} and {behind} behind.")
    seats = " and ".join(_SEATS[seat] for seat in origin["ranges"])
    print(printable(f"Ranges from {origin['league']}: {seats}."))
    sizes = "Sizes, in pots: bets {bets}; raises {raises}, at most {max_raises} a round."
    print(sizes.format(**spot))
    print(f"\n{to_act(hand, combos_in(chart))}")
    print_chart({**chart, "actions": {move: hand.label(move) for move in chart["actions"]}})
