"""Positions, and searches of them by an accumulator league."""

from functools import cache
from pathlib import Path

import chess
import numpy as np

from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.interface import Scope
from league.search.limits import Limits
from league_envs.core.game import PAD

CHESS = "builtin:chess"
CONNECT_FOUR = str(
    Path(__file__).parents[1] / "fixtures/leagues/connect-four-alphabeta-v3.safetensors"
)


@cache
def agent_of(name):
    return agent_for(open_league(name))


def searched(name, state, simulations=100_000, lines=1, member=0, prune=True, **limits):
    searcher = agent_of(name).with_search({"prune": prune}).searcher
    scope = Scope(Limits(**limits), lines=lines)
    search = searcher.begin(state[None], np.array([member], np.int32), None, scope)
    search.run(simulations)
    return search


def best(search):
    """Its action, value and proof."""
    roots = search.roots()
    slot = roots.best_slots()[0]
    return int(roots.actions[0, slot]), float(roots.values[0, slot]), int(roots.proof[0, slot])


def legal_actions(game, state):
    return [action for action in game.legal(state[None])[0].tolist() if action != PAD]


def random_states(game, games, plies, seed):
    """Every undecided state of some random games."""
    rng, states = np.random.default_rng(seed), []
    for _ in range(games):
        state = game.initial()[0]
        for _ in range(plies):
            if not (actions := legal_actions(game, state)):
                break
            states += [state] if game.player(state[None])[0] >= 0 else []
            state = game.after(state, rng.choice(actions))
    return states


def mates_within(board: chess.Board, moves: int) -> bool:
    """By python-chess: whether the side to move can force mate in so many moves."""
    for move in sorted(board.legal_moves, key=lambda move: not board.gives_check(move)):
        if moves == 1 and not board.gives_check(move):
            return False
        board.push(move)
        is_forced = is_mated_within(board, moves - 1)
        board.pop()
        if is_forced:
            return True
    return False


def is_mated_within(board: chess.Board, moves: int) -> bool:
    if not any(board.legal_moves):
        return board.is_check()
    for reply in board.legal_moves if moves else ():
        board.push(reply)
        is_forced = mates_within(board, moves)
        board.pop()
        if not is_forced:
            return False
    return moves > 0
