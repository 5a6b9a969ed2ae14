"""The games from which puzzles are taken."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from league.search.interface import Search
from league.search.roots import at_slots
from league_base.arrays import Array, Ints, States
from league_envs.core.game import PAD, Game
from league_envs.core.table import open_table, sample_rows

Allowed = Sequence[Collection[int]] | None  # The moves to search in each position; by default all.
Begin = Callable[[States, Allowed], Search]

_MAX_PLIES = 300
_RANDOM_PLIES, _RANDOM_SHARE = 4, 0.08  # So that games differ, and have mistakes to punish.
_PLAYING_SIMULATIONS = 16
_TRIES = 4


class PlayedGame(NamedTuple):
    states: States  # Those in which a player has a choice.
    lengths: list[int]  # How many of `branches` lead to each.
    branches: list[int]


def play(game: Game, count: int, rng: np.random.Generator, begin: Begin | None) -> list[PlayedGame]:
    """By a short search; with no `begin`, by random moves that try not to lose at once."""
    start = game.starting_position()
    table = open_table(game, count, rng, lambda games: np.tile(start, (games, 1)))
    seen: list[list[tuple[Array, int]]] = [[] for _ in range(count)]
    for ply in range(_MAX_PLIES):
        if not len(rows := np.flatnonzero(table.player() >= 0)):
            break
        states = table.states[rows]
        legal = game.legal(states)
        for at in np.flatnonzero((legal != PAD).sum(axis=1) > 1):
            seen[rows[at]].append((states[at], len(table.branches[rows[at]])))
        actions = _cautious_moves(game, states, legal, rng)
        is_searched = (rng.random(len(rows)) >= _RANDOM_SHARE) & (ply >= _RANDOM_PLIES)
        if begin and is_searched.any():
            search = begin(states[is_searched], None)
            search.run(_PLAYING_SIMULATIONS)
            actions[is_searched] = best_moves(search)
        table.play(actions, rows)
    return [
        PlayedGame(np.array([state for state, _ in own]), [length for _, length in own], branches)
        for own, branches in zip(seen, table.branches, strict=True)
        if own
    ]


def best_moves(search: Search) -> Ints:
    roots = search.roots()
    return at_slots(roots.actions, roots.best_slots())


def _cautious_moves(game: Game, states: States, legal: Ints, rng: np.random.Generator) -> Ints:
    actions, rows = np.zeros(len(states), np.int32), np.arange(len(states))
    is_untried, signs = legal != PAD, 1 - 2 * game.player(states)
    for _ in range(_TRIES):
        slots = sample_rows(is_untried[rows], rng)
        actions[rows], is_untried[rows, slots] = legal[rows, slots], False
        children = game.step(states[rows], actions[rows])
        replies = game.legal(children)
        owners, places = np.nonzero(replies != PAD)
        payoffs = game.payoff(game.step(children[owners], replies[owners, places]))
        rows = rows[np.unique(owners[payoffs * signs[rows[owners]] < 0])]
        if not len(rows := rows[is_untried[rows].any(axis=1)]):
            break
    return actions
