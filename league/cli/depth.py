"""`league depth`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from league.cli.options import Force, Json, Seed
from league.cli.output import print_json, print_table

_MAX_ROWS = 20


def depth(
    sources: Annotated[
        list[str],
        Argument(
            metavar="GAME|FILE|LEAGUE...",
            help="A game, a CSV or YAML table of turns, or a league. Several are compared.",
        ),
    ],
    lookahead: Annotated[
        int | None, Option(help="Turns that a player sees beyond this one; for a game, 1.")
    ] = None,
    hidden_factor: Annotated[
        float | None, Option(help="H, in place of 1 + the hidden share.")
    ] = None,
    games: Annotated[
        int | None, Option(help="Games to play; by default 200, or as many as take 20 s.")
    ] = None,
    simulations: Annotated[int | None, Option(help="A league's budget per turn.")] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw depth by turn: .png, .svg or .pdf.")
    ] = None,
    ladder: Annotated[
        bool, Option("--ladder", help="Also rate the same search at several budgets.")
    ] = False,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Say how much of a game is real choice."""
    from league.api.measure.depth import depth as measure_depth

    result = measure_depth(
        *sources,
        lookahead=lookahead,
        hidden_factor=hidden_factor,
        games=games,
        simulations=simulations,
        seed=seed,
        plot=plot,
        ladder=ladder,
        force=force,
    )
    if json:
        print_json(result)
        return
    if "comparison" not in result:
        _print_turns(result["turns"])
        print()
    header = (
        "game",
        "depth",
        "95% interval",
        "games",
        "turns",
        "moves",
        "legitimate",
        "lookahead",
        "H",
    )
    print_table(header, map(_summary, result.get("comparison", [result])))
    if climbed := [each for each in result.get("comparison", [result]) if each.get("ladder")]:
        print("\nElo over random play, by simulations for each move")
        budgets = [f"{rung['simulations']:,}" for rung in climbed[0]["ladder"][1:]]
        print_table(["game", *budgets], map(_rungs, climbed))


def _rungs(result: dict[str, Any]) -> list[str]:
    rungs = ((rung["elo"], rung["elo_interval"][1]) for rung in result["ladder"][1:])
    return [result["game"], *(f"{elo:.0f} ± {high - elo:.0f}" for elo, high in rungs)]


def _summary(result: dict[str, Any]) -> list[str]:
    interval = "{:.2f} to {:.2f}".format(*result["interval"]) if result["interval"] else "-"
    means = [result["mean"][key] for key in ("turns", "moves", "legitimate", "lookahead")]
    head = [result["game"], f"{result['depth']:.2f}", interval, str(result["games"] or "-")]
    return [*head, *(f"{mean:.1f}" for mean in means), f"{result['mean']['hidden_factor']:.2f}"]


def _print_turns(turns: list[dict[str, Any]]) -> None:
    """A long game is shown in stretches of equal length."""
    size, rows = -(-len(turns) // _MAX_ROWS), []
    for some in (turns[at : at + size] for at in range(0, len(turns), size)):
        moves, legitimate, depth = (
            sum(turn[key] for turn in some) / len(some) for key in ("moves", "legitimate", "depth")
        )
        label = "-".join(dict.fromkeys(str(turn["turn"]) for turn in (some[0], some[-1])))
        rows.append((label, f"{moves:.1f}", f"{legitimate:.1f}", f"{depth:.3f}"))
    print_table(["turn", "moves", "legitimate", "depth"], rows)
