"""`league match`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import (
    Book,
    EngineTimeout,
    Force,
    Json,
    OpeningPlies,
    Rule,
    Seed,
    Simulations,
    Stack,
    as_settings,
)
from league.cli.output import elo_text, print_json, with_interval
from league_base.notes import printable

_PLAYER = "A league, random, call, fold, mcts, uci:COMMAND or gtp:COMMAND."
_SETTINGS = (
    "A setting of player {} alone; repeat it for more. A league: member, simulations, rule, "
    "or a key of play's search. "
    "mcts: simulations, seconds. UCI: movetime (ms), nodes, depth, or an engine option. "
    "GTP: a command, as in level=1."
)
_MAX_FORFEITS_SHOWN = 5


def match(
    a: Annotated[str, Argument(metavar="A", help=_PLAYER)],
    b: Annotated[str, Argument(metavar="B", help=_PLAYER)],
    games: Annotated[
        int | None,
        Option(help="Two for each opening. By default 100; with --sprt, at most 20,000."),
    ] = None,
    sprt: Annotated[
        str | None,
        Option(metavar="ELO0,ELO1", help="Stop when one of these leads is accepted, as in 0,20."),
    ] = None,
    sprt_error: Annotated[float, Option(help="The chance of accepting the wrong lead.")] = 0.05,
    simulations: Simulations = None,
    rule: Rule = None,
    set_a: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help=_SETTINGS.format("A"))
    ] = None,
    set_b: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="The same for player B.")
    ] = None,
    game: Annotated[str | None, Option(help="The game, if neither player is a league.")] = None,
    stack: Stack = None,
    book: Book = None,
    opening_plies: OpeningPlies = None,
    out: Annotated[
        Path | None, Option(help="Save the games: .pgn for chess, .sgf for Go, else .jsonl.")
    ] = None,
    timeout: EngineTimeout = 30,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Play A against B, and rate A with a 95% interval."""
    from league.api.measure import matches
    from league.cli.progress import StatusLine

    limit = "" if sprt else f" of {games or matches.DEFAULT_GAMES:,}"
    with StatusLine() as status:
        result = matches.match(
            a,
            b,
            game=game,
            stack=stack,
            games=games,
            sprt=None if sprt is None else _as_leads(sprt),
            sprt_error=sprt_error,
            simulations=simulations,
            rule=rule,
            settings_a=as_settings(set_a),
            settings_b=as_settings(set_b),
            book=book,
            opening_plies=opening_plies,
            out=out,
            timeout=timeout,
            seed=seed,
            force=force,
            on_game=lambda done: status.update(f"{done:,}{limit} games"),
        )
    if json:
        print_json(result)
    else:
        _report(result)


def _as_leads(text: str) -> tuple[float, float]:
    from league_envs import InputError

    try:
        elo0, elo1 = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--sprt takes two Elo leads, as in 0,20, not '{text}'") from None
    return elo0, elo1


def print_milli_big_blinds(result: dict[str, Any], note: str = "") -> None:
    rate = with_interval(result["mbb_per_hand"], result["mbb_interval"], " mbb/hand", "+,.0f")
    print(rate + note)


def print_session(result: dict[str, Any]) -> None:
    """Hands that another program dealt."""
    from league.evaluation.matches.poker import listed

    print("{player} played {hands:,} hands of {game}, for {chips:+,} chips".format(**result))
    print_milli_big_blinds(result)
    if "members" in result:
        print(f"Hands by member: {listed(result['members'])}")


def _report_payoff(result: dict[str, Any], note: str = "") -> None:
    payoff = with_interval(result["payoff"], result["payoff_interval"], style="+.3f")
    print(f"Payoff per game {payoff}{note}")
    if "mbb_per_hand" in result:
        print_milli_big_blinds(result, note)


def _report_test(test: dict[str, Any]) -> None:
    remedy = "the games repeat, so vary the openings" if test["exhausted"] else "raise --games"
    verdict = {
        "H1": "accepted: A leads by {elo1:+g} Elo rather than {elo0:+g}",
        "H0": "accepted: A leads by {elo0:+g} Elo rather than {elo1:+g}",
        None: "undecided between {elo0:+g} and {elo1:+g} Elo; {remedy}",
    }[test["accepted"]].format(**test, remedy=remedy)
    low, high = test["llr_bounds"]
    print(f"SPRT {verdict} (LLR {test['llr']:+.2f}, bounds {low:+.2f} and {high:+.2f})")


def _report(result: dict[str, Any]) -> None:
    from league.evaluation.matches.poker import listed

    stacks = f", with stacks of {result['stack']:g} bb" if "stack" in result else ""
    print(printable("{a} against {b}, at {game}".format(**result)) + stacks)
    print("{wins} won, {draws} drawn, {losses} lost: a score of {score:.1%}".format(**result))
    print("Elo", with_interval(result["elo"], result["elo_interval"]))
    if None not in result["by_seat"]:
        print(
            "A scored {:.1%} in the first seat, and {:.1%} in the second".format(*result["by_seat"])
        )
        first = result["first_player"]
        print(f"The first seat scored {first['score']:.1%}, or {elo_text(first)}")
    if "sprt" in result:
        _report_test(result["sprt"])
    _report_payoff(result)
    if "aivat" in result:
        _report_payoff(result["aivat"], ", by AIVAT")
    for side, hands in result.get("members", {}).items():
        print(f"{side.upper()}'s hands by member: {listed(hands)}")
    print("{distinct_games} of {games} games are distinct".format(**result))
    forfeits = result["forfeits"]
    for forfeit in forfeits[:_MAX_FORFEITS_SHOWN]:
        print(printable("{player} forfeited game {game}: {reason}".format(**forfeit)))
    if len(forfeits) > _MAX_FORFEITS_SHOWN:
        print(f"There were {len(forfeits)} forfeits in all; --json lists them.")
