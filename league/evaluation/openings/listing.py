"""The openings that a league is tried on."""

from collections.abc import Iterable

from league.evaluation.books import MAX_OPENINGS, Opening
from league.population.specialists import image_keys
from league_base.arrays import State
from league_envs import TERMINAL, Game, InputError

START = Opening("start", None, ())
_ENOUGH = 16
_MAX_DEPTH = 40


def all_openings(game: Game, depth: int | None) -> list[Opening]:
    """Every position after `depth` moves, less mirror images.

    By default the depth is the least that gives enough.
    """
    if depth is not None and not 0 <= depth <= _MAX_DEPTH:
        raise InputError(f"the depth is {depth}; give 0 to {_MAX_DEPTH}")
    level = [(game.initial()[0], START.moves)]
    for _ in range(_MAX_DEPTH if depth is None else depth):
        found: dict[str, tuple[State, tuple[str, ...]]] = {}
        for state, moves in level:
            for name, branch in game.legal_moves(state).items():
                if game.player((child := game.after(state, branch))[None])[0] != TERMINAL:
                    found.setdefault(min(image_keys(game, child)), (child, (*moves, name)))
            if len(found) > MAX_OPENINGS:
                raise InputError(f"depth {depth} gives over {MAX_OPENINGS:,} openings; lower it")
        if not found and depth is not None:
            raise InputError(f"every game of {game.name} is over by depth {depth}; lower it")
        level = list(found.values()) or level
        if depth is None and (not found or len(level) >= _ENOUGH):
            break
    return [Opening(game.join_moves(moves) or START.name, None, moves) for _, moves in level]


def without_repeats(game: Game, openings: Iterable[Opening]) -> list[Opening]:
    """The first of those that reach one position, or its mirror image."""
    found: dict[str, Opening] = {}
    for opening in openings:
        state = game.replay(opening.position, opening.moves)
        found.setdefault(min(image_keys(game, state)), opening)
    return list(found.values())
