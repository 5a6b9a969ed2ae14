"""`league advise`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from league.cli import holdem
from league.cli.options import (
    Json,
    LeagueSpec,
    Member,
    Moves,
    Position,
    Rule,
    Search,
    Simulations,
    Stack,
    as_settings,
)
from league.cli.output import print_json, print_table
from league.cli.solutions import Purify, Threshold

if TYPE_CHECKING:
    from league.agents.advice import Advice, Candidate

_SHOWN_CANDIDATES = 8
_SHOWN_PLIES = 8
_SHOWN_STATIONS = 8


def advise(
    league: LeagueSpec,
    position: Position = None,
    moves: Moves = "",
    hand: Annotated[
        str | None, Option(help="The mover's own private state: Ks, or in hold'em AsKd, AKs or QQ.")
    ] = None,
    board: Annotated[str | None, Option(help="The board cards, if not among the moves.")] = None,
    stack: Stack = None,
    chart: Annotated[
        bool, Option("--chart", help="Hold'em: draw the whole range's play. It needs no --hand.")
    ] = False,
    allowed: Annotated[
        str | None, Option(help="Choose among these moves alone, as in 3,4 or fold,allin.")
    ] = None,
    simulations: Simulations = None,
    seconds: Annotated[float | None, Option(help="A budget in time instead.")] = None,
    rule: Rule = None,
    member: Member = None,
    search: Search = None,
    purify: Purify = False,
    threshold: Threshold = None,
    seed: Annotated[int | None, Option(min=0, help="Draws the move from a mixed strategy.")] = None,
    level: Annotated[int | None, Option(help="From 1, nearly random, to 10, the best.")] = None,
    earlier: Annotated[
        Path | None, Option(help="Poker: JSON Lines of finished hands against this opponent.")
    ] = None,
    json: Json = False,
) -> None:
    """Ask the selector for a move."""
    from league.agents.poker.earlier_hands import read_hands_file
    from league.api.play.loaded_league import load

    team = load(league)
    advice = team.advise(
        moves,
        position=position,
        simulations=simulations,
        seconds=seconds,
        rule=rule,
        member=member,
        hand=hand,
        board=board,
        stack=stack,
        chart=chart,
        allowed=allowed,
        purify=purify,
        threshold=threshold,
        seed=seed,
        level=level,
        earlier=None if earlier is None else read_hands_file(earlier),
        search=as_settings(search),
    )
    if json:
        print_json(advice.to_dict())
        return
    if team.stacks:
        from league.recipes.holdem.history import History
        from league.recipes.holdem.stakes import with_stack
        from league_envs import make_game

        game = make_game(team.game)
        game = with_stack(game, advice.stack) if stack and advice.stack else game
        holdem.print_advice(advice, History(game, moves, board), hand)
        return
    _print_choice(advice)
    if advice.belief:
        likeliest = list(advice.belief.items())[:_SHOWN_STATIONS]
        rest = len(advice.belief) - len(likeliest)
        places = [f"{station} ({share:.1%})" for station, share in likeliest]
        print(f"\nMr X is at {', '.join(places)}" + (f", or one of {rest} more." if rest else "."))
    if len(advice.members) > 1:
        print()
        _print_members(advice)


def _print_choice(advice: "Advice") -> None:
    (own,) = (candidate for candidate in advice.candidates if candidate.move == advice.move)
    value = f"{own.value:+.3f}{' (proven)' if advice.proven else ''}"
    if advice.mate:
        value += f", {'won' if advice.mate > 0 else 'lost'} in {abs(advice.mate)}"
    elif advice.wdl:
        value += " (win {:.0%}, draw {:.0%}, loss {:.0%})".format(*advice.wdl)
    print(f"Play {_name(own)}. Value for the side to move: {value}.\n{advice.reason}\n")
    shown = advice.candidates[:_SHOWN_CANDIDATES]
    header = ["move", "probability", "value"]
    rows = [[_name(c), f"{c.probability:.3f}", f"{c.value:+.3f}"] for c in shown]
    if own.visits is not None:
        header += ["visits", "line"]
        for row, candidate in zip(rows, shown, strict=True):
            line = candidate.san_line or candidate.line
            row += [f"{candidate.visits:,}", " ".join(line[:_SHOWN_PLIES])]
    print_table(header, rows)


def _print_members(advice: "Advice") -> None:
    rows = [
        (
            p.member,
            p.move,
            f"{p.value:+.3f}",
            "" if p.score is None else f"{p.score:.4g}",
            p.role or "",
        )
        for p in advice.members
    ]
    print_table(["member", "proposes", "value", "score", "role"], rows)


def _name(candidate: "Candidate") -> str:
    return f"{candidate.move} ({candidate.san})" if candidate.san else candidate.move
