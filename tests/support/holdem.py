"""What the tests of hold'em's search share."""

import numpy as np

from league.recipes.holdem.samples import meetings
from league.search.holdem.search import HoldemSearch
from league_envs import make_game
from league_envs.games.holdem.betting import BOARD
from league_envs.games.holdem.cards import HAND_BITS, HANDS, hand_of, parse_cards
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.equities import WIDTH
from league_envs.games.holdem.searched import SearchedHoldem

GAME = make_game("holdem")
APART = HAND_BITS[:, None] & HAND_BITS == 0


def hand(text):
    return hand_of(*parse_cards(text))


def widened(rows):
    return np.pad(rows, [(0, 0), (0, WIDTH - HANDS)]).astype(np.float32)


def random_ranges(states, seed=0):
    """[B, 2, H]"""
    reach = np.random.default_rng(seed).random((len(states), 2, HANDS)) ** 3 * GAME.possible(states)
    return reach / reach.sum(axis=2, keepdims=True)


def late_search(updates, game=GAME, **settings):
    """For the turn and the river, which need no network."""
    rules = SearchedHoldem(game, HoldemConfig(**settings))
    return HoldemSearch(rules, None, 0, np.zeros(1), updates)


def predicted_evs(network, states, ranges, member=0):
    """[B, 2, H] as a search gets them."""
    leaves = network.leaf_values(states, ranges.swapaxes(0, 1), member)
    met = meetings(int(states[0, BOARD]), ranges)
    values = [leaves(p, widened(ranges[:, 1 - p]), widened(met[:, p])) for p in range(2)]
    return np.stack(values, axis=1)[..., :HANDS] / met.clip(1e-9)
