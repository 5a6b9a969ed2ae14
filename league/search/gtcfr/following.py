"""Carrying both ranges through a move that needs no search, such as the deal of a card."""

import numpy as np

from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.evaluator import Queries
from league.search.gtcfr.regrets import TINY
from league.search.gtcfr.search import GTCFR
from league_base.arrays import Array, Ints
from league_envs.core.hidden_game import HiddenGame


def carried(game: HiddenGame, roots: Roots, branches: Ints) -> Roots:
    """The ranges, less the private states that the branches rule out."""
    states = game.step(roots.states, branches)
    reach = (roots.beliefs + TINY) * game.possible(states)
    after = Roots.known(states, reach / reach.sum(axis=2, keepdims=True), roots.members)
    return after._replace(modelled=roots.modelled)


def follow(search: GTCFR, roots: Roots, branches: Ints, seats: Array) -> Roots:
    """Where the searches of `seats` go on. No search has promised values, so the network does."""
    game = search.game
    after = carried(game, roots, branches)
    players, is_open = game.player(after.states), game.possible(after.states).sum(axis=2) > 1
    rows = np.flatnonzero((players >= 0) & is_open[np.arange(len(seats)), 1 - seats])
    if len(rows):
        states, beliefs, _, _, members, _ = after.take(rows)
        after.evs[rows] = search.evaluator.evs(Queries.of(game, states, beliefs, members))
        after.seats[rows] = seats[rows]
    return after
