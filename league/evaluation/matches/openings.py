"""Where the pairs of a match start."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import numpy as np

from league.evaluation.books import Opening
from league_base.arrays import State
from league_envs import CHANCE, TERMINAL, Game, HiddenGame, InputError
from league_envs.core.game import PAD
from league_envs.core.table import sample_rows

START = Opening("", None, ())
MAX_RANDOM_PLIES = 16
_TRIES_PER_OPENING = 4
_BLOCK = 500


def from_book(
    game: Game, book: Sequence[Opening], count: int, rng: np.random.Generator
) -> list[Opening]:
    """A sample of the book, which repeats no opening until it has used them all."""
    if isinstance(game, HiddenGame):
        raise InputError(f"{game.name} takes no opening book; the deal varies its games")
    return [book[index] for index in np.resize(rng.permutation(len(book)), count).tolist()]


def as_needed(game: Game, plies: int | None, rng: np.random.Generator) -> Iterator[Opening]:
    """Random openings without end, for a match whose length is not known."""
    blocks = (at_random(game, _BLOCK, plies, rng) for _ in repeat(None))
    return chain(next(blocks), chain.from_iterable(blocks))  # Bad input is refused at once.


def at_random(
    game: Game, count: int, plies: int | None, rng: np.random.Generator, fewest_plies: int = 2
) -> list[Opening]:
    """Openings of random moves: by default the fewest that make them all differ."""
    if isinstance(game, HiddenGame):
        if plies:
            raise InputError(f"{game.name} takes no random opening; the deal varies its games")
        return [START] * count
    if plies == 0:
        return [START] * count
    best: list[Opening] = []
    for depth in [plies] if plies else range(fewest_plies, MAX_RANDOM_PLIES + 1):
        found = _distinct_openings(game, count, depth, rng)
        best = max(best, found, key=len)
        if len(found) in (0, count):
            break
    if plies and not best:
        raise InputError(f"{plies} random moves leave no play in {game.name}; choose fewer")
    return [best[index % len(best)] if best else START for index in range(count)]


def continued(game: Game, opening: Opening, plies: int, rng: np.random.Generator) -> Opening:
    """With random moves added, unless they leave no play. A deal varies its games itself."""
    if isinstance(game, HiddenGame):
        return opening
    state, moves = _random_line(game, game.replay(opening.position, opening.moves), plies, rng)
    longer = opening._replace(moves=(*opening.moves, *moves))
    return longer if _has_play_left(game, state) else opening


def _distinct_openings(
    game: Game, count: int, plies: int, rng: np.random.Generator
) -> list[Opening]:
    found: dict[bytes, Opening] = {}
    for _ in range(_TRIES_PER_OPENING * count + 20):
        state, moves = _random_line(game, game.initial()[0], plies, rng)
        if _has_play_left(game, state):
            found.setdefault(state.tobytes(), Opening("", None, tuple(moves)))
        if len(found) == count:
            break
    return list(found.values())


def _random_line(
    game: Game, state: State, plies: int, rng: np.random.Generator
) -> tuple[State, list[str]]:
    moves = []
    while plies and (player := game.player(state[None])[0]) != TERMINAL:
        legal = game.legal(state[None])
        weights = game.chance(state[None]) if player == CHANCE else legal != PAD
        branch = int(legal[0, sample_rows(weights, rng)[0]])
        moves.append(game.format_move(state, branch))
        state = game.after(state, branch)
        plies -= player != CHANCE
    return state, moves


def _has_play_left(game: Game, state: State) -> bool:
    """False if the game is over or one move can end it, as then skill has no say."""
    legal = game.legal(state[None])[0]
    branches = legal[legal != PAD]
    if len(branches) == 0:
        return False
    children = game.step(np.repeat(state[None], len(branches), axis=0), branches)
    return not (game.player(children) == TERMINAL).any()
