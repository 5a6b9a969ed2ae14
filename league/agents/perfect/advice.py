"""What a search found, in the words and numbers that every front end shows."""

import math
from collections.abc import Iterator

import numpy as np

from league.agents.advice import Advice, Candidate, Proposal
from league.agents.perfect.selector import Selection, Team, TeamSearch
from league.population.specialists import OPENING_RULE
from league.search.interface import ALL_LINES
from league.search.roots import Line
from league_base.arrays import Array, Ints, State, States
from league_envs.core.game import PAD, Game

Chances = tuple[float, float, float]


def read_lines(
    game: Game, states: States, team_search: TeamSearch, selection: Selection, count: int
) -> list[list[Line]]:
    """Each position's best `count` moves, in order. Each has a value of its own."""
    roots = selection.roots
    order = np.argsort(-roots.ranking(), axis=1, kind="stable")[:, :count]
    rows, ranks = np.nonzero(np.take_along_axis(roots.is_allowed, order, axis=1))
    at, is_shown = (rows, order[rows, ranks]), np.zeros_like(roots.is_allowed)
    is_shown[at] = True
    valued = team_search.with_own_values(roots._replace(is_allowed=is_shown), selection.trees)
    values = valued.values[at].clip(*value_bounds(game, states[rows], roots.actions[at]))
    moves = team_search.search.lines(selection.trees[rows], at[1])
    columns = values, roots.proof[at], valued.visits[at], roots.prior[at], roots.policy()[at]
    lines: list[list[Line]] = [[] for _ in states]
    for row, own, length, *numbers in zip(
        *(column.tolist() for column in (rows, moves, (moves != PAD).sum(axis=1), *columns)),
        strict=True,
    ):
        lines[row].append(Line(own[:length], *numbers))
    return lines


def value_bounds(game: Game, states: States, actions: Ints) -> tuple[Array, Array]:
    """[B] each: the least and the most that the rules leave the mover after these moves."""
    can_win = game.can_win(game.step(states, np.ascontiguousarray(actions, np.int32)))
    rows, movers = np.arange(len(states)), game.player(states)
    return 0.0 - can_win[rows, 1 - movers], 0.0 + can_win[rows, movers]


def win_draw_loss(team: Team, state: State, line: Line) -> Chances | None:
    """For the side to move. The network gives the draw's chance, and search the rest."""
    if not team.searcher.network.predicts_draws:
        return None
    least, most = value_bounds(team.game, state[None], np.array(line.moves[:1]))
    is_open = not line.proof and least[0] < 0 < most[0]
    value = max(-1.0, min(1.0, line.value))
    draw = float(team.searcher.network.draw_chances(state[None])[0]) if is_open else 1.0
    if draw >= 1 - abs(value):
        return max(0.0, value), 1 - abs(value), max(0.0, -value)
    return (1 - draw + value) / 2, draw, (1 - draw - value) / 2


def moves_to_mate(line: Line) -> int | None:
    if not line.proof or abs(line.value) < 1:
        return None
    return int(math.copysign((line.proof + 1) // 2, line.value))


def explain(
    team: Team, states: States, team_search: TeamSearch, selection: Selection, rule: str
) -> list[Advice]:
    """The advice for each of the team search's positions."""
    game, members = team.game, team_search.members
    lines = read_lines(game, states, team_search, selection, ALL_LINES)
    shown = rule if len(members) > 1 or rule == OPENING_RULE else None
    names, players = list(map(team.league.name_of, members)), game.player(states).tolist()
    advice = []
    for row, (state, own) in enumerate(zip(states, _candidates(game, states, lines), strict=True)):
        searcher, best = int(selection.searchers[row]), lines[row][0]
        advice.append(
            Advice(
                move=own[0].move,
                member=members[searcher],
                value=own[0].value,
                candidates=tuple(own),
                members=tuple(_proposals(team, state, members, selection, row)),
                player=players[row],
                rule=shown,
                simulations=int(selection.spent[row]),
                proven=bool(best.proof),
                wdl=win_draw_loss(team, state, best),
                mate=moves_to_mate(best),
                reason=team_search.reason(selection, row, names) or _reason(shown, names[searcher]),
            )
        )
    return advice


def _candidates(game: Game, states: States, lines: list[list[Line]]) -> Iterator[list[Candidate]]:
    starts = np.repeat(states, list(map(len, lines)), axis=0)
    has_san = bool(len(states)) and game.common_names(states[0]) is not None
    named = _named_lines(game, starts, [line for own in lines for line in own], has_san)
    for own in lines:
        yield [
            Candidate(
                names[0],
                line.share,
                line.value * game.max_payoff,
                tuple(names),
                line.visits,
                san[0] if has_san else None,
                tuple(san) if has_san else None,
            )
            for line, (names, san) in zip(own, named, strict=False)
        ]


def _proposals(
    team: Team, state: State, members: list[int], selection: Selection, row: int
) -> Iterator[Proposal]:
    game, actions = team.game, selection.proposals.actions[row]
    bounds = np.array(value_bounds(game, state[None].repeat(len(actions), axis=0), actions))
    values = selection.proposals.values[row].clip(*bounds * game.max_payoff).tolist()
    scores = None if selection.scores is None or len(members) == 1 else selection.scores[row]
    for at, member in enumerate(members):
        move = game.format_move(state, int(actions[at]))
        score = None if scores is None or np.isnan(scores[at]) else float(scores[at])
        yield Proposal(member, move, values[at], team.league.role_of(member), score)


def _reason(rule: str | None, name: str) -> str:
    name = name[0].upper() + name[1:]
    if rule == OPENING_RULE:
        return f"{name} is the specialist for this opening."
    return f"{name} was chosen by the {rule} rule." if rule else f"{name} searched alone."


def _named_lines(
    game: Game, states: States, lines: list[Line], has_san: bool
) -> Iterator[tuple[list[str], list[str]]]:
    """Each line's moves by their names, and in SAN. All lines take each step together."""
    order = sorted(range(len(lines)), key=lambda row: -len(lines[row].moves))
    longest_first, states = [lines[row].moves for row in order], states[order]
    names: list[list[str]] = [[] for _ in lines]
    labels: list[list[str]] = [[] for _ in lines]
    for ply in range(len(longest_first[0])):
        moves = [line[ply] for line in longest_first if len(line) > ply]
        states = states[: len(moves)]
        for row, state, move in zip(order, states, moves, strict=False):
            names[row].append(game.format_move(state, move))
        for row, label in zip(
            order, game.move_labels(states, moves) if has_san else (), strict=False
        ):
            labels[row].append(label)
        states = game.step(states, np.array(moves, np.int32))
    return zip(names, labels, strict=True)
