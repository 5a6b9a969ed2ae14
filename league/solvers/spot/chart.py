"""Finding a decision by its moves, and summing its strategy into the 13×13 chart."""

from typing import Any, NamedTuple

import numpy as np

from league.solvers.spot.solver import SpotSolver
from league.solvers.spot.spot import SEATS
from league.solvers.spot.tree import Round
from league_base.arrays import Doubles, State
from league_base.errors import InputError
from league_envs.games.holdem import notation
from league_envs.games.holdem.betting import SPENT, STACK, TURN
from league_envs.games.holdem.cards import (
    CLASS_NAMES,
    CLASS_OF_HAND,
    HAND_BITS,
    bits_of,
    format_cards,
    parse_cards,
)

_SIDE = 13
_WORDS = {"check": "c", "call": "c", "x": "c", "fold": "f"}


class Place(NamedTuple):
    tree: Round
    node: int
    card: int | None = None  # the river, if it came after the spot began

    @property
    def mover(self) -> int:
        return int(self.tree.states[self.node][TURN])

    def labels(self) -> dict[str, str]:
        """Each move in words."""
        state, labels = self.tree.states[self.node], {}
        own, faced = state[SPENT + self.mover], state[SPENT + 1 - self.mover]
        before = self.tree.states[self.tree.origins[self.node]][SPENT]
        for move in self.tree.moves[self.node]:
            if move == "f":
                labels[move] = "fold"
            elif move == "c":
                labels[move] = f"call {faced - own}" if faced > own else "check"
            else:
                total = int(move[1:])
                size = "all-in" if total == state[STACK] else f"{(total - faced) / (2 * faced):.0%}"
                labels[move] = f"{'raise to' if faced > own else 'bet'} {total - before} ({size})"
        return labels


class Line(NamedTuple):
    """The way to a decision."""

    moves: str
    steps: list[tuple[Place, int]]  # each earlier decision, and the action taken there
    end: Place


def follow(solver: SpotSolver, moves: str) -> Line:
    place, steps, played = Place(solver.first.tree, 0), [], []
    for number, typed in enumerate((m for m in notation.tokens(moves) if m != "/"), start=1):
        tree, node, _ = place
        move, fault = _WORDS.get(typed.lower(), typed.lower()), None
        if node in tree.deals:
            if not notation.is_card(move):
                fault = "comes where the river is dealt; give its card first, as in cc/2s/c"
            elif (card := parse_cards(move)[0]) in solver.spot.board:
                fault = "is a duplicate, as the board already holds it"
            else:
                river = next(iter(solver.rivers.values())).tree
                place, move = (
                    Place(river, tree.deals.tolist().index(node), card),
                    f"/{format_cards([card])}/",
                )
        elif node not in tree.moves:
            fault = "comes after the hand is over; leave it out"
        elif move not in tree.moves[node]:
            choices = ", ".join(f"{move} to {label}" for move, label in place.labels().items())
            fault = f"is not among the spot's choices there: {choices}"
        else:
            steps.append((place, action := tree.moves[node].index(move)))
            place = place._replace(node=tree.children(node).start + action)
        if fault:
            raise InputError(f"move {number} of --moves, {typed[:24]!r}, {fault}")
        played.append(move)
    line = "".join(played)
    if place.node in place.tree.deals:
        raise InputError(
            f"the moves '{line}' end the turn's betting; add the river card, as in /2s"
        )
    if place.node not in place.tree.moves:
        raise InputError(f"after the moves '{line}' nothing is left to decide; leave out the last")
    return Line(line.rstrip("/"), steps, place)


def make_chart(solver: SpotSolver, line: Line) -> dict[str, Any]:
    """Each hand counts by its weight in the range, times its own chance of playing the line."""
    spot, end = solver.spot, line.end
    board = spot.board + ([] if end.card is None else [end.card])
    weights = spot.ranges[end.mover] * spot.greatest_weights[end.mover]
    weights *= HAND_BITS & bits_of(board) == 0
    for place, action in line.steps:
        if place.mover == end.mover:
            weights *= solver.strategy(place.node, place.card)[:, action]
    policy, state = solver.strategy(end.node, end.card), end.tree.states[end.node]
    return chart_of(state, format_cards(board), line.moves, end.labels(), weights[:, None] * policy)


def chart_of(
    state: State, board: str, moves: str, labels: dict[str, str], plays: Doubles
) -> dict[str, Any]:
    """`plays` [H, A] are the combinations that make each of the moves in `labels`."""
    played = np.zeros((len(CLASS_NAMES), len(labels)))
    np.add.at(played, CLASS_OF_HAND, plays)
    cells = [
        {"hand": name, "combos": float(f"{row.sum():.4g}"), "play": _shares(labels, row)}
        for name, row in zip(CLASS_NAMES, played, strict=True)
    ]
    return {
        "board": board,
        "moves": moves,
        "player": SEATS[state[TURN]],
        "pot": int(state[SPENT : SPENT + 2].sum()),
        "actions": labels,
        "play": _shares(labels, played.sum(axis=0)),
        "grid": [cells[first : first + _SIDE] for first in range(0, len(cells), _SIDE)],
    }


def _shares(moves: dict[str, str], amounts: Doubles) -> dict[str, float] | None:
    if not amounts.any():
        return None
    return dict(zip(moves, (amounts / amounts.sum()).round(4).tolist(), strict=True))
