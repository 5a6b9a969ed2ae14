"""Refusing a game that would not fit in memory, before any of it is built.

Sizes come from stochastic enumeration (Rubinstein 2013): go down the tree depth by depth, keeping
a uniform sample of each depth, in which every node stands for the same number of others.
"""

from collections.abc import Iterator

import numpy as np

from league_base.arrays import Array, Doubles, Ints, States
from league_base.errors import InputError
from league_base.memory import host_memory
from league_envs.core.game import PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame
from league_envs.tabular.histories import HistoryGame
from league_envs.tabular.solvable import Solvable
from league_envs.tabular.transit import Transit

SAMPLE = 256
BYTES_PER_ENTRY = 60  # of the payoff matrix, at the peak of building it
BYTES_PER_SEQUENCE = 250  # with a solver's tables and the names
BYTES_PER_HISTORY = 200
_SAMPLING = (
    "MCCFR samples a game without building it: use league solve --method mccfr-external or "
    "mccfr-outcome"
)


class GameTooLargeError(InputError):
    """The game's sequence form would not fit in memory."""


def memory_limit(gigabytes: float | None = None) -> float:
    """In bytes. By default, half of what the machine or its container has."""
    return host_memory() / 2 if gigabytes is None else gigabytes * 1e9


def require_room(game: Solvable, gigabytes: float | None = None) -> float:
    """The estimated bytes that solving the game takes, if they are within the limit."""
    # Sequences and entries are numbered in 32 bits.
    limit, needed = min(memory_limit(gigabytes), BYTES_PER_ENTRY * 2.0**31), 0.0
    for cost in _costs(game):
        needed += cost
        if needed > limit:
            remedy = "Raise --memory" if isinstance(game, Transit) else _SAMPLING
            raise GameTooLargeError(
                f"{game.spec} is too large to build: it needs more than the limit of "
                f"{limit / 1e9:.3g} GB of memory. {remedy}, or choose a smaller game"
            )
    return needed


def _costs(game: Solvable) -> Iterator[float]:
    if isinstance(game, Transit):  # At each step and cell, both players have nine moves.
        places = game.steps * game.rows * game.columns
        return iter([places * (81 * BYTES_PER_ENTRY + 18 * BYTES_PER_SEQUENCE)])
    return _public_costs(game) if isinstance(game, HiddenGame) else _history_costs(game)


def _sample(count: int, rng: np.random.Generator) -> Array:
    return np.sort(rng.choice(count, min(count, SAMPLE), replace=False))


def _history_costs(game: HistoryGame) -> Iterator[float]:
    rng, level, weight = np.random.default_rng(0), [game.root()], 1.0
    while edges := [(history, k) for history in level for k in range(game.node(history).width)]:
        yield weight * len(edges) * BYTES_PER_HISTORY
        level = [game.child(*edges[kept]) for kept in _sample(len(edges), rng)]
        weight *= len(edges) / len(level)


def _public_costs(game: HiddenGame) -> Iterator[float]:
    rng, states, weight = np.random.default_rng(0), game.initial(), 1.0
    threads = (game.prior() > 0)[None].astype(np.float64)  # [B, 2, H] ways to hold each state
    while True:
        players, legal, ways = game.player(states), game.legal(states), threads.sum(axis=2)
        yield weight * ways[players == TERMINAL].prod(axis=1).sum() * BYTES_PER_ENTRY
        source, slot = np.nonzero(legal != PAD)
        if not len(source):
            return
        kept = _sample(len(source), rng)
        weight *= len(source) / len(kept)
        source, branch = source[kept], legal[source, slot][kept]
        threads, movers = threads[source], players[source]
        if game.secret_actions:
            _move_in_secret(game, states[source], branch, threads)
        states = game.step(states[source], branch)
        threads *= game.possible(states)
        sequences = threads[movers >= 0, movers[movers >= 0]].sum()
        yield weight * (sequences * BYTES_PER_SEQUENCE + 2 * states.nbytes)


def _move_in_secret(game: HiddenGame, states: States, branches: Ints, threads: Doubles) -> None:
    for b, player in enumerate(game.player(states)):
        if player >= 0:
            moves = game.moves(states[b : b + 1])
            shown = moves.branch == branches[b]
            ways = threads[b, player, moves.private[shown]]
            threads[b, player] = np.bincount(moves.next_private[shown], ways, game.num_private)
