"""`league infer`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from league.cli.options import Json
from league.cli.output import print_json, print_table


def infer(
    file: Annotated[Path, Argument(help="A game with utility features and observations.")],
    transfer: Annotated[Path | None, Option(help="Predict play in this changed game.")] = None,
    top: Annotated[int, Option(min=0, help="How many of the likeliest plays to list.")] = 10,
    slack_price: Annotated[float, Option(help="Higher fits the observations more closely.")] = 2,
    iterations: Annotated[int, Option(min=1, help="The most steps of each optimisation.")] = 200,
    json: Json = False,
) -> None:
    """Predict many players' play from a few observations, and estimate what they value."""
    from league.api.solve import inverse_equilibrium

    prediction = inverse_equilibrium.infer(
        file, transfer, slack_price=slack_price, iterations=iterations
    )
    result = prediction.summary(top)
    if json:
        print_json(result)
        return
    print(f"From {result['observations']} observations; entropy {result['entropy']:.2f} nats.\n")
    weights = prediction.weights.items()
    print_table(
        ["feature", "weight", "influence"],
        [(name, f"{w:+.3f}", f"{prediction.influence[name]:+.3f}") for name, w in weights],
    )
    print()
    print_table(
        ["player", "plays"],
        [
            (player, ", ".join(f"{action} {share:.0%}" for action, share in shares.items()))
            for player, shares in result["marginals"].items()
        ],
    )
    print()
    print_table(
        ["probability", "joint action"],
        [(f"{row['probability']:.3g}", ", ".join(row["play"])) for row in result["likeliest"]],
    )
