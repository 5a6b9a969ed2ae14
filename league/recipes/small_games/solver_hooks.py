"""Card abstraction, features for regression CFR, and compiled samplers."""

import re
from functools import partial

import numpy as np

from league.recipes.small_games.simulators import DiceSimulator, PokerSimulator
from league.solvers.methods import SolverHooks
from league.solvers.sequence_form.abstraction import Abstraction, merge_states
from league.solvers.sequence_form.form import SequenceForm
from league_base.arrays import Array
from league_base.errors import InputError
from league_envs.games.leduc import Leduc
from league_envs.games.liars_dice import LiarsDice
from league_envs.games.limit_poker import BOARD, NO_CARD, NODE, LimitPoker


def hooks_for(game: object) -> SolverHooks:
    if isinstance(game, LimitPoker):
        abstract = partial(_bucket_cards, game) if isinstance(game, Leduc) else None
        return SolverHooks(partial(PokerSimulator, game), partial(_poker_features, game), abstract)
    return (
        SolverHooks(partial(DiceSimulator, game)) if isinstance(game, LiarsDice) else SolverHooks()
    )


def _bucket_cards(game: Leduc, form: SequenceForm, buckets: str) -> Abstraction:
    """Dots part the buckets, as in JQ.K. The board adds only whether the hand has paired."""
    ranks, groups = "".join(card[0] for card in game.cards[::2]), buckets.upper().strip().split(".")
    if sorted("".join(groups)) != sorted(ranks):
        raise InputError(
            f"the abstraction '{buckets}' must hold each of {ranks} once, with dots between "
            f"buckets, as in {ranks[:-1]}.{ranks[-1]}"
        )
    bucket = {rank: group for group in groups for rank in group}

    def rename(name: str) -> str:
        rank, moves = name[0], name[2:]
        return bucket[rank] + re.sub(r"/(.)[sh]", lambda m: f"/{m[1] == rank}", moves)

    return merge_states(form, rename)


def _poker_features(game: LimitPoker, name: str, action: str) -> Array:
    hand, _, moves = name.partition(":")
    state = game.replay(moves=moves)
    node, board = game.nodes[state[NODE]], int(state[BOARD])
    pot, owed = sum(node.stakes), max(node.stakes) - min(node.stakes)
    common = [
        _hand_strength(game, game.cards.index(hand), board),
        board // game.suits + 1,
        pot,
        owed / (pot + owed),
        len(node.moves.replace("/", "")),
        node.raises,  # Not in the paper. Without it, cc/Q/crr and crrc/Q/r look alike.
    ]
    return np.array([*common, *(action == move for move in "fcr")], np.float32)


def _hand_strength(game: LimitPoker, card: int, board: int) -> float:
    """The expected share of a showdown against a random hand."""
    deck = np.arange(game.num_private)
    if board == NO_CARD and game.suits > 1:
        return float(np.mean([_hand_strength(game, card, int(b)) for b in deck if b != card]))
    strength = deck // game.suits + len(deck) * (deck // game.suits == board // game.suits)
    others = strength[(deck != card) & (deck != board)]
    return float(np.mean(np.sign(strength[card] - others)) + 1) / 2
