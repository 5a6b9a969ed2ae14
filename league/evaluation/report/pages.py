"""The reports of `puzzles` and `openings`: a page, and the rows of its CSV."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from league.agents.agent import Agent
from league.agents.perfect.agent import SearchAgent
from league.evaluation.puzzles.marking import Sheet
from league.evaluation.puzzles.scoring import PuzzleScores
from league.evaluation.report.extended_lineup import ExtendedLineup
from league.evaluation.report.heat_maps import occupancy_maps
from league.evaluation.report.puzzle_sections import PuzzleSections
from league.evaluation.report.rendering import member_names, render

Report = tuple[str, Iterable[Sequence[Any]]]
_PREFERENCE_SIMULATIONS, _MAX_FIRST_MOVES = 200, 30
_SOLVERS = {
    "chance": "A random move",
    "selector": "The selector's member",
    "any_member": "The best member for each decision (a ceiling)",
    "any_copy": "The best copy of member 0 for each decision (their ceiling)",
    "homogeneous": "Copies of member 0",
    "single": "Member 0, with the whole budget",
    "single_adaptive": "Member 0 as a single adaptive searcher, free to stop early",
}


def puzzle_report(
    agent: Agent,
    files: list[str],
    scores: PuzzleScores,
    marked: tuple[ExtendedLineup, Sheet] | None,
) -> Report:
    """A hidden-information game has no sheet, and gets the summary alone."""
    shares = asdict(scores.solved)
    shares |= {f"member_{member}": share for member, share in enumerate(shares.pop("members"))}
    shares = {key: share for key, share in shares.items() if share is not None}
    names = _SOLVERS | {f"member_{m}": name for m, name in enumerate(member_names(agent.league))}
    named = [(names[key], share) for key, share in shares.items()]
    sections = marked and PuzzleSections(agent.league, *marked)
    stored = [opening.members for opening in agent.league.specialists.listed]
    page = _render(
        "puzzles", agent, stored, files=files, scores=scores, shares=named, sections=sections
    )
    return page, sections.table() if sections else [("solver", "solved"), *shares.items()]


def opening_report(agent: Agent, result: dict[str, Any], rival: str | None) -> Report:
    columns = [f"member_{member}" for member in range(agent.league.members)]
    table: list[list[Any]] = [["opening", "position", "moves", "seat", "specialist", *columns]]
    for row in result["openings"]:
        opening = row["name"], row["position"], agent.game.join_moves(row["moves"])
        table += [[*opening, s, row["specialists"][s], *row["scores"][s]] for s in range(2)]
    chosen = [row["specialists"] for row in result["openings"]]
    return _render("openings", agent, chosen, result=result, rival=rival), table


def _render(
    name: str, agent: Agent, specialists: Collection[Sequence[int | None]], **values: Any
) -> str:
    league = agent.league
    return render(
        name,
        league=league,
        names=member_names(league),
        occupancy=occupancy_maps(league),
        first_moves=_first_moves(agent),
        openings=len(specialists),
        specialties=Counter(m for members in specialists for m in members if m is not None),
        **values,
    )


def _first_moves(agent: Agent) -> tuple[dict[str, list[float]], int] | None:
    """Each member's liking for the likeliest first moves, and how many first moves there are."""
    game = agent.game
    if not isinstance(agent, SearchAgent) or game.player(game.initial())[0] < 0:
        return None
    team_search = agent.begin_search(game.initial(), "value")  # A tree for each member
    team_search.think(_PREFERENCE_SIMULATIONS * agent.league.members)
    roots = team_search.search.roots()
    shares = roots.policy()
    slots = np.argsort(-shares.sum(axis=0), kind="stable")[:_MAX_FIRST_MOVES]
    names = game.common_names(game.initial()[0]) or list(game.legal_moves(game.initial()[0]))
    return {names[slot]: shares[:, slot].tolist() for slot in slots}, len(names)
