"""Lines of play from the roots of a search by rounds, and the beam that extends the seeker's."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from league.search.deadline import check_deadline
from league.search.gtcfr.evaluator import Queries
from league.search.gtcfr.search import GTCFR
from league_base.arrays import Array, Doubles, Ints, States
from league_envs.core.game import TERMINAL

HIDER, SEEKER = range(2)


class Lines(NamedTuple):
    states: States  # where each ends
    players: Ints
    root: Array
    child: Array  # the root's child through which it passes, counted over all roots
    members: Ints
    intrinsic: Doubles  # the hider's tilt, summed from the root

    def take(self, rows: Array) -> Self:
        columns: list[Array] = [column[rows] for column in self]
        return type(self)(*columns)


def extended(search: GTCFR, lines: Lines, rows: Array, branches: Ints) -> Lines:
    """The lines at `rows`, each one branch longer."""
    game, before = search.game, lines.take(rows)
    states, intrinsic = game.step(before.states, branches), before.intrinsic
    if search.tilts is not None and np.any(tilts := search.tilts[before.members]):
        gain = np.einsum("bd,bd->b", game.occupancy(states, before.players), tilts)
        intrinsic = intrinsic + (1 - 2 * before.players) * gain
    return before._replace(states=states, players=game.player(states), intrinsic=intrinsic)


def expected_values(search: GTCFR, lines: Lines, beliefs: Doubles) -> Doubles:
    """[L, H] what the hider expects at the end of each line, with the tilt."""
    game, is_over = search.game, lines.players == TERMINAL
    if is_over.any():
        evs, rest = np.empty_like(beliefs[:, HIDER]), np.flatnonzero(~is_over)
        endings = game.terminal_values(lines.states[is_over], beliefs[is_over])
        evs[is_over] = endings[:, HIDER] + lines.intrinsic[is_over, None]
        if len(rest):
            evs[rest] = expected_values(search, lines.take(rest), beliefs[rest])
        return evs
    search.spent["evaluations"] += len(beliefs)
    queries = Queries.of(game, lines.states, beliefs, lines.members)
    return search.evaluator.evs(queries)[:, HIDER] + lines.intrinsic[:, None]


def beam(
    search: GTCFR, lines: Lines, evs: Doubles, beliefs: Doubles, width: int
) -> tuple[Lines, Doubles]:
    """Each root's `width` + 1 best lines for the seeker against its `beliefs`, and their `evs`.

    Unless `width` is 1, the best `width` are extended until the seeker's turn is over. So lines are
    only ever compared at one depth.
    """
    while True:
        given = np.einsum("lh,lh->l", evs, beliefs[lines.root, HIDER])
        order = np.lexsort((given, lines.root))
        roots = lines.root[order]
        rank = np.arange(len(order)) - np.searchsorted(roots, roots)
        # A root's lines all have one player to move, so the turn ends for all of them together.
        goes_on = (lines.players[order] == SEEKER) & (width > 1)
        done, going = order[~goes_on & (rank <= width)], order[goes_on & (rank < width)]
        if not len(going):
            return lines.take(done), evs[done]
        check_deadline()
        moves = search.game.moves(lines.states[going])
        longer = extended(search, lines, going.repeat(np.diff(moves.first)), moves.branch)
        evs = np.concatenate([evs[done], expected_values(search, longer, beliefs[longer.root])])
        parts: list[Sequence[Array]] = [lines.take(done), longer]
        lines = Lines(*map(np.concatenate, zip(*parts, strict=True)))
