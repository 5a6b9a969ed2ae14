"""`league acpc`."""

from typing import Annotated

from typer import Argument, Option

from league.cli.match import print_session
from league.cli.options import Json, Member, Rule, Simulations
from league.cli.output import print_json


def acpc(
    player: Annotated[
        str, Argument(metavar="PLAYER", help="A league of holdem, random, call or fold.")
    ],
    host: Annotated[str, Argument(metavar="HOST", help="The dealer's host.")],
    port: Annotated[int, Argument(metavar="PORT", help="The dealer's port for this seat.")],
    simulations: Simulations = None,
    member: Member = None,
    rule: Rule = None,
    game: Annotated[
        str | None,
        Option(
            help="Needed: the dealer's .game file, or holdem:stack=400,blinds=1/2. A league must "
            "cover its stacks."
        ),
    ] = None,
    timeout: Annotated[float, Option(help="Seconds to wait for each message.")] = 900,
    seed: Annotated[
        int | None, Option(min=0, help="Fixes the player's draws, which are otherwise fresh.")
    ] = None,
    json: Json = False,
) -> None:
    """Play no-limit hold'em at an ACPC dealer, until it ends the match."""
    from league.api.play.acpc import play_at_dealer
    from league.cli.progress import StatusLine

    with StatusLine() as status:
        result = play_at_dealer(
            player,
            host,
            port,
            game=game,
            settings={"simulations": simulations, "rule": rule, "member": member},
            timeout=timeout,
            seed=seed,
            on_hand=lambda hands: status.update(f"{hands:,} hands"),
        )
    if json:
        print_json(result)
        return
    print_session(result)
    if result["unscored_hands"]:
        print("The dealer did not show how {unscored_hands:,} more ended.".format(**result))
