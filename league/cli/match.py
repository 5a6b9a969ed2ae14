"""`league match`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import Json, Rule, Seed, Simulations
from league.cli.output import print_json

_PLAYER = "A league, random, call, fold, mcts, uci:COMMAND or gtp:COMMAND."
_SETTINGS = (
    "A setting of player {} alone; repeat it for more. A league: member, simulations, rule. "
    "mcts: simulations, seconds. UCI: movetime (ms), nodes, depth, or an engine option. "
    "GTP: a command, as in level=1."
)
_MAX_FORFEITS_SHOWN = 5


def match(
    a: Annotated[str, Argument(metavar="A", help=_PLAYER)],
    b: Annotated[str, Argument(metavar="B", help=_PLAYER)],
    games: Annotated[int, Option(help="Each opening is played twice, with seats swapped.")] = 100,
    simulations: Simulations = None,
    rule: Rule = None,
    set_a: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help=_SETTINGS.format("A"))
    ] = None,
    set_b: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="The same for player B.")
    ] = None,
    game: Annotated[str | None, Option(help="The game, if neither player is a league.")] = None,
    book: Annotated[Path | None, Option(help="Openings: TSV, PGN, EPD or SGF.")] = None,
    opening_plies: Annotated[
        int | None, Option(min=0, max=400, help="Random moves in each opening, with no book.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Save the games: .pgn for chess, .sgf for Go, else .jsonl.")
    ] = None,
    timeout: Annotated[
        float, Option(help="Seconds that an engine may overrun a move before it loses the game.")
    ] = 30,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Play A against B, and rate A with a 95% interval."""
    from league.api import matches

    def show_progress(done: int) -> None:
        print(f"\r{done} of {games} games", end="\n" * (done == games), file=sys.stderr)

    result = matches.match(
        a,
        b,
        game=game,
        games=games,
        simulations=simulations,
        rule=rule,
        settings_a=_as_settings(set_a),
        settings_b=_as_settings(set_b),
        book=book,
        opening_plies=opening_plies,
        out=out,
        timeout=timeout,
        seed=seed,
        on_game=show_progress if sys.stderr.isatty() else None,
    )
    if json:
        print_json(result)
    else:
        _report(result)


def _as_settings(items: list[str] | None) -> dict[str, str]:
    from league_envs import InputError

    for item in items or []:
        if "=" not in item:
            raise InputError(f"the setting '{item}' needs a value, as in KEY=VALUE")
    return dict(item.split("=", 1) for item in items or [])


def print_milli_big_blinds(result: dict[str, Any]) -> None:
    rates = result["mbb_per_hand"], *result["mbb_interval"]
    print("{:+,.0f} mbb/hand (95%: {:+,.0f} to {:+,.0f})".format(*rates))


def _report(result: dict[str, Any]) -> None:
    print("{a} against {b}, at {game}".format(**result))
    print("{wins} won, {draws} drawn, {losses} lost: a score of {score:.1%}".format(**result))
    print("Elo {:+.0f} (95%: {:+.0f} to {:+.0f})".format(result["elo"], *result["elo_interval"]))
    payoffs = result["payoff"], *result["payoff_interval"]
    print("Payoff per game {:+.3f} (95%: {:+.3f} to {:+.3f})".format(*payoffs))
    if "mbb_per_hand" in result:
        print_milli_big_blinds(result)
    print("{distinct_games} of {games} games are distinct".format(**result))
    forfeits = result["forfeits"]
    for forfeit in forfeits[:_MAX_FORFEITS_SHOWN]:
        print("{player} forfeited game {game}: {reason}".format(**forfeit))
    if len(forfeits) > _MAX_FORFEITS_SHOWN:
        print(f"There were {len(forfeits)} forfeits in all; --json lists them.")
