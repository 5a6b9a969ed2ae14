"""Putting what a tree search found into words and numbers."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from league.agents.advice import Advice, Candidate, Proposal
from league.agents.perfect.selector import Choices, Selection, TeamSearch
from league.population.specialists import OPENING_RULE
from league_base.arrays import Doubles, Ints, State, States
from league_envs.core.game import PAD, Game

if TYPE_CHECKING:
    from league.agents.perfect.tree_agent import TreeAgent


def explain(
    agent: "TreeAgent", states: States, team_search: TeamSearch, selection: Selection, rule: str
) -> list[Advice]:
    """The advice for each of the team search's positions."""
    game, members = agent.game, team_search.members
    candidates = _candidates(game, states, team_search, selection)
    values = np.array([own[0].value for own in candidates])
    chances = win_draw_loss(agent, states, selection.chosen._replace(values=values))
    shown = rule if len(members) > 1 or rule == OPENING_RULE else None
    names, players = list(map(agent.league.name_of, members)), game.player(states).tolist()
    advice = []
    for row, (state, own) in enumerate(zip(states, candidates, strict=True)):
        searcher, proof = int(selection.searchers[row]), int(selection.chosen.proof[row])
        reason = team_search.reason(selection, row, names) or _reason(shown, names[searcher])
        advice.append(
            Advice(
                move=own[0].move,
                member=members[searcher],
                value=own[0].value,
                candidates=tuple(own),
                members=tuple(_proposals(agent, state, team_search, selection, row)),
                player=players[row],
                rule=shown,
                simulations=int(selection.spent[row]),
                proven=bool(proof),
                wdl=None if chances is None else tuple(chances[row].tolist()),
                mate=moves_to_mate(own[0].value / game.max_payoff, proof),
                reason=reason,
            )
        )
    return advice


def win_draw_loss(agent: "TreeAgent", states: States, chosen: Choices) -> Doubles | None:
    """[B, 3] for the side to move. The network gives the draw's chance, and search the rest."""
    if not agent.league.config.network.draws:
        return None
    logits = agent.heads.opinions(states, np.zeros(1, np.int32)).draw_logits
    if not logits.size:
        return None
    values = np.clip(chosen.values.astype(np.float64) / agent.game.max_payoff, -1, 1)
    draws = np.where(chosen.proof > 0, 1, (1 + np.tanh(logits[:, 0, 0] / 2)) / 2)
    draws = np.minimum(draws, 1 - np.abs(values))
    return np.column_stack([(1 - draws + values) / 2, draws, (1 - draws - values) / 2]).clip(0, 1)


def moves_to_mate(value: float, proof: int) -> int | None:
    if not proof or abs(value) < 1:
        return None
    return int(math.copysign((proof + 1) // 2, value))


def _candidates(
    game: Game, states: States, team_search: TeamSearch, selection: Selection
) -> list[list[Candidate]]:
    roots = selection.roots
    order = np.argsort(-roots.ranking(), axis=1, kind="stable")
    rows, ranks = np.nonzero(np.take_along_axis(roots.is_allowed, order, axis=1))
    at = rows, order[rows, ranks]
    lines = _named_lines(game, states[rows], team_search.search.lines(selection.trees[rows], at[1]))
    shares, valued = roots.policy()[at], team_search.with_own_values(roots, selection.trees)
    columns = *at, shares, valued.values[at] * game.max_payoff, valued.visits[at]
    common = [game.common_names(state) for state in states]
    candidates: list[list[Candidate]] = [[] for _ in states]
    for line, row, slot, share, value, visits in zip(
        lines, *(column.tolist() for column in columns), strict=True
    ):
        san = names[slot] if (names := common[row]) else None
        candidates[row].append(Candidate(line[0], share, value, tuple(line), visits, san))
    return candidates


def _proposals(
    agent: "TreeAgent", state: State, team_search: TeamSearch, selection: Selection, row: int
) -> Iterator[Proposal]:
    members, proposed = team_search.members, selection.proposals
    scores = None if selection.scores is None or len(members) == 1 else selection.scores[row]
    for at, member in enumerate(members):
        move = agent.game.format_move(state, int(proposed.actions[row, at]))
        score = None if scores is None or np.isnan(scores[at]) else float(scores[at])
        value, role = float(proposed.values[row, at]), agent.league.role_of(member)
        yield Proposal(member, move, value, role, score)


def _reason(rule: str | None, name: str) -> str:
    name = name[0].upper() + name[1:]
    if rule == OPENING_RULE:
        return f"{name} is the specialist for this opening."
    return f"{name} was chosen by the {rule} rule." if rule else f"{name} searched alone."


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
