"""`league puzzles`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from league.cli.options import (
    Address,
    Force,
    Json,
    LeagueSpec,
    Log,
    Report,
    Rule,
    Search,
    Seed,
    Simulations,
    as_settings,
)
from league.cli.output import print_json, print_table
from league_base.notes import printable

if TYPE_CHECKING:
    from league.evaluation.puzzles.scoring import PuzzleScores, Shares

_SHOWN_SKIPS = 5


def puzzles(
    league: LeagueSpec,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="With none, puzzles are made for the game."),
    ] = None,
    simulations: Simulations = None,
    rule: Rule = None,
    per_member: Annotated[
        bool, Option("--per-member", help="Give each member, and each copy, all the simulations.")
    ] = False,
    search: Search = None,
    limit: Annotated[int | None, Option(metavar="K", help="Score the first K puzzles.")] = None,
    theme: Annotated[list[str] | None, Option(help="Keep puzzles with any such theme.")] = None,
    min_rating: Annotated[int | None, Option(help="Keep puzzles rated at least this.")] = None,
    max_rating: Annotated[int | None, Option(help="Keep puzzles rated at most this.")] = None,
    margin: Annotated[
        float | None, Option(min=0, help="How near a value puzzle's answer must be.")
    ] = None,
    solver_nodes: Annotated[
        int | None,
        Option(min=1, max=10**12, help="The exact solver's effort where no best move is given."),
    ] = None,
    seed: Seed = 0,
    address: Address = None,
    report: Report = None,
    log: Log = False,
    force: Force = False,
    json: Json = False,
) -> None:
    """Score the members, the selector and their baselines on puzzles."""
    from league.api.play.loaded_league import load

    given: dict[str, Any] = {"margin": margin, "solver_nodes": solver_nodes}
    scores = load(league).puzzles(
        files or [],
        simulations=simulations,
        rule=rule,
        per_member=per_member,
        search=as_settings(search),
        limit=limit,
        themes=[name for names in theme or [] for name in names.replace(",", " ").split()],
        min_rating=min_rating,
        max_rating=max_rating,
        seed=seed,
        address=address,
        report=report,
        log=log,
        force=force,
        **{name: value for name, value in given.items() if value is not None},
    )
    if json:
        print_json(scores.to_dict())
    else:
        _print_scores(scores)


def _print_scores(scores: "PuzzleScores") -> None:
    print(
        f"{scores.puzzles:,} puzzles, {scores.simulations:,} simulations a decision"
        f"{' for each member' * scores.per_member}. "
        f"The selector ({scores.rule}) spent {scores.mean_simulations:,.0f} on average.\n"
    )
    columns = {"solved": _named(scores.solved)}
    if scores.points:
        columns["points"] = _named(scores.points)
    for band in scores.by_rating:
        columns[f"{band.low}-{band.high} ({band.puzzles})"] = _named(band.solved)
    rows = [[name, *(f"{c[name]:.1%}" for c in columns.values())] for name in columns["solved"]]
    if lost := getattr(scores, "value_lost", None):
        columns["value lost"] = _named(lost)
        rows = [
            [name.removesuffix(" with its share"), *cells, f"{columns['value lost'][name]:.4f}"]
            for name, *cells in rows
        ]
    print_table(["", *columns], rows)
    if scores.seconds:
        times = (1000 * scores.seconds[name] for name in ("selector", "single"))
        print("\nA decision took the selector {:.2f} ms, and member 0 {:.2f} ms.".format(*times))
    if lead := scores.lead_over.get("single"):
        points = "{:+.1f} points (95%: {:+.1f} to {:+.1f})".format(*(100 * x for x in lead))
        print(f"\nThe selector's lead over member 0 with the whole budget is {points}.")
    if scores.skipped:
        print(f"\nSkipped {len(scores.skipped):,}; --json lists them all.")
    for skipped in scores.skipped[:_SHOWN_SKIPS]:
        print(printable(f"  {skipped.file}, line {skipped.line}: {skipped.reason}"))


def _named(shares: "Shares") -> dict[str, float]:
    return {
        "selector": shares.selector,
        "member 0 with the whole budget": shares.single,
        "member 0, free to stop early": shares.single_adaptive,
        "copies of member 0, same rule": shares.homogeneous,
        "any member (a ceiling)": shares.any_member,
        **({} if shares.any_copy is None else {"any copy (their ceiling)": shares.any_copy}),
        **{f"member {member} with its share": s for member, s in enumerate(shares.members)},
        "chance": shares.chance,
    }
