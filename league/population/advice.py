"""A move with its reasons, in the game's own notation."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from league.population.selector import Council, Verdict
from league_envs.arrays import State
from league_envs.errors import InputError
from league_envs.game import CHANCE, TERMINAL, Game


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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_decision(game: Game, state: State) -> int:
    """The player to move, or an InputError if there is nobody to advise."""
    player = int(game.player(state[None])[0])
    if player == TERMINAL:
        raise InputError("the game is over, so there is no move to make; give an earlier position")
    if player == CHANCE:
        outcomes = list(game.legal_moves(state))
        raise InputError(f"chance moves next; add its outcome to the moves, such as {outcomes[0]}")
    return player


def explain(
    game: Game, state: State, council: Council, verdict: Verdict, row: int, rule: str
) -> Advice:
    """The advice for `state`, which is position `row` of the council."""
    roots = verdict.roots.rows(slice(row, row + 1))
    ranks, shares = roots.ranking()[0], roots.policy()[0]
    candidates = []
    for slot in np.argsort(-ranks, kind="stable")[: roots.is_allowed.sum()]:
        line = _named_line(game, state, council.search.line(verdict.trees[row], slot))
        value = float(roots.values[0, slot] * game.max_payoff)
        candidates.append(Candidate(line[0], float(shares[slot]), value, line))
    actions, values, _ = (field[row].tolist() for field in verdict.proposals)
    return Advice(
        move=candidates[0].move,
        member=council.members[verdict.voices[row]],
        value=candidates[0].value,
        candidates=tuple(candidates),
        members=tuple(
            Proposal(member, game.format_move(state, action), value)
            for member, action, value in zip(council.members, actions, values, strict=True)
        ),
        player=check_decision(game, state),
        rule=rule if len(council.members) > 1 else None,
        simulations=int(verdict.spent[row]),
        proven=bool(verdict.chosen.proof[row]),
    )


def _named_line(game: Game, state: State, branches: list[int]) -> tuple[str, ...]:
    names = []
    for branch in branches:
        names.append(game.format_move(state, branch))
        state = game.after(state, branch)
    return tuple(names)
