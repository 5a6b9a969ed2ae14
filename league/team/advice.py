"""A move with its reasons, in the game's own notation."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from league.team.selector import Selection, TeamSearch
from league.team.specialists import OPENING_RULE
from league_envs._util.arrays import Ints, States
from league_envs.core.game import PAD, Game


@dataclass(frozen=True)
class Candidate:
    move: str
    probability: float
    value: float
    line: tuple[str, ...] = ()  # The expected play, starting with `move`.


@dataclass(frozen=True)
class Proposal:
    member: int
    move: str
    value: float


@dataclass(frozen=True)
class Advice:
    """Values are for `player`, the side to move, in the game's payoff units."""

    move: str
    member: int
    value: float
    candidates: tuple[Candidate, ...]  # Best first.
    members: tuple[Proposal, ...]
    player: int
    rule: str | None  # None where one member was asked.
    simulations: int  # Spent, which may be less than the budget.
    proven: bool = False  # Whether `value` is exact.
    # Where a secret mover may be, likeliest first.
    belief: dict[str, float] | None = field(default=None, hash=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def explain(
    game: Game, states: States, team_search: TeamSearch, selection: Selection, rule: str
) -> list[Advice]:
    """The advice for each of the team search's positions."""
    roots = selection.roots
    order = np.argsort(-roots.ranking(), axis=1, kind="stable")
    rows, ranks = np.nonzero(np.take_along_axis(roots.is_allowed, order, axis=1))
    slots = order[rows, ranks]
    lines = _named_lines(game, states[rows], team_search.search.lines(selection.trees[rows], slots))
    shares, values = roots.policy()[rows, slots], roots.values[rows, slots] * game.max_payoff
    candidates: list[list[Candidate]] = [[] for _ in states]
    columns = rows.tolist(), lines, shares.tolist(), values.tolist()
    for row, line, share, value in zip(*columns, strict=True):
        candidates[row].append(Candidate(line[0], share, value, tuple(line)))
    actions, own_values = selection.proposals.actions.tolist(), selection.proposals.values.tolist()
    players = game.player(states).tolist()
    return [
        Advice(
            move=own[0].move,
            member=team_search.members[selection.searchers[row]],
            value=own[0].value,
            candidates=tuple(own),
            members=tuple(
                Proposal(member, game.format_move(state, actions[row][at]), own_values[row][at])
                for at, member in enumerate(team_search.members)
            ),
            player=players[row],
            rule=rule if len(team_search.members) > 1 or rule == OPENING_RULE else None,
            simulations=int(selection.spent[row]),
            proven=bool(selection.chosen.proof[row]),
        )
        for row, (state, own) in enumerate(zip(states, candidates, strict=True))
    ]


def _named_lines(game: Game, states: States, lines: Ints) -> list[list[str]]:
    """All lines take each step together."""
    names: list[list[str]] = [[] for _ in lines]
    rows = np.arange(len(lines))
    for ply in range(lines.shape[1] - 1):
        branches = lines[rows, ply]
        for row, state, branch in zip(rows.tolist(), states, branches.tolist(), strict=True):
            names[row].append(game.format_move(state, branch))
        goes_on = lines[rows, ply + 1] != PAD
        if not goes_on.any():
            break
        rows, states = rows[goes_on], game.step(states[goes_on], branches[goes_on])
    return names
