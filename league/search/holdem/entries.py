"""Who may come into a search that begins in the middle of a hand, and with what promise."""

import numpy as np

from league.search.holdem.gadget import Entry
from league.search.holdem.round_search import Solved
from league_base.arrays import Array, Doubles, State
from league_envs.games.holdem.betting import BOARD, RAISE, SPENT, TURN
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.endings import compatible, summed_showdowns
from league_envs.games.holdem.game import ranking_on

_FORCED = 0.01  # A surprise has happened, so about this much of the mover's range must come.
_NEARNESS = 4  # The hands that bet a size make an odd one by this power of the two sizes' ratio,
_ANY_MOVER = 3e-4  # and so do a few of all, so that every hand learns how to go on.
_SWITCHERS = 0.5  # Against a river's expected range, so much more may come from the turn's others.
_EVEN_SHARE = 0.2


def after_surprise(
    state: State, held: Doubles, branches: Array, policy: Doubles, evs: Doubles, branch: int
) -> Entry:
    """The mover, whose range was `held`, took a `branch` that its search lacks or hardly takes."""
    likeness = (branches == branch).astype(np.float64)
    if branch not in branches and branch >= RAISE:
        call = RAISE + state[SPENT : SPENT + 2].max()
        sizes, size = (branches - call).clip(0), max(branch - call, 1)
        likeness = (np.minimum(sizes, size) / np.maximum(sizes, size)) ** _NEARNESS
    optional = (held + (held > 0) / np.count_nonzero(held)) / 2
    certain = held * (policy @ likeness) + _ANY_MOVER * optional
    forced = _FORCED**2 / (_FORCED + float(certain.sum()))
    return Entry(int(state[TURN]), certain, optional, evs.max(axis=1), forced)


def on_river(
    state: State, ranges: Doubles, opponent: int, turn: Solved, deal: int, forgone: Doubles
) -> Entry | None:
    """A hand is promised what the turn expected for it, and what it has `forgone` to come here."""
    if turn.forecast is None:
        return None
    board = int(state[BOARD])
    met = compatible(board, ranges[1 - opponent, None])[0]
    shown = state[SPENT] * summed_showdowns(ranking_on(board), ranges)[opponent] / met.clip(1e-9)
    promised = shown + turn.forecast.over_showdown(opponent, deal, board) + forgone
    others = turn.ranges[opponent] / turn.ranges[opponent].sum() + _EVEN_SHARE / HANDS
    others *= ranges[opponent] > 0
    return Entry(opponent, ranges[opponent], _SWITCHERS * others / others.sum(), promised)
