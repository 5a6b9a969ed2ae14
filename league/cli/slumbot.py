"""`league slumbot`."""

from typing import Annotated

from typer import Argument, Option

from league.cli.match import print_session
from league.cli.options import Json, Member, Rule, Simulations
from league.cli.output import print_json


def slumbot(
    player: Annotated[
        str, Argument(metavar="LEAGUE", help="A league of holdem, random, call or fold.")
    ],
    hands: Annotated[int, Option(help="The blinds alternate, so give an even number.")] = 100,
    url: Annotated[str, Option(help="Where the API is.")] = "https://slumbot.com/slumbot/api",
    simulations: Simulations = None,
    member: Member = None,
    rule: Rule = None,
    timeout: Annotated[float, Option(help="Seconds of silence after which a request fails.")] = 60,
    seed: Annotated[
        int | None, Option(min=0, help="Fixes the player's draws, which are otherwise fresh.")
    ] = None,
    json: Json = False,
) -> None:
    """Play no-limit hold'em against Slumbot, over the internet.

    To log in, set SLUMBOT_USERNAME and SLUMBOT_PASSWORD.
    """
    from league.api.play.slumbot import play_slumbot
    from league.cli.progress import StatusLine

    with StatusLine() as status:
        result = play_slumbot(
            player,
            url,
            hands,
            settings={"simulations": simulations, "rule": rule, "member": member},
            timeout=timeout,
            seed=seed,
            on_hand=lambda done: status.update(f"{done:,} of {hands:,} hands"),
        )
    (print_json if json else print_session)(result)
