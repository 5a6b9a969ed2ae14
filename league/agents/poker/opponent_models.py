"""How each kind of poker opponent plays, and how well it explains a finished hand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.agents.poker.counters import OpponentKind
from league.agents.requests import SeenHand
from league.search.gtcfr.evaluator import Prior, Queries
from league.search.gtcfr.regrets import TINY
from league_base.arrays import Array, Bools, Doubles, States
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame

# In every poker game these are both actions and branches, and a player's higher ones raise too.
FOLD, CALL, RAISE = range(3)
_TREMBLE = 0.02  # The share of its moves that a model draws evenly, so that nothing rules it out.


class OpponentModel(NamedTuple):
    """One network call a decision: it never searches."""

    rules: HiddenGame
    evaluator: Prior
    kind: OpponentKind

    def policies(self, states: States, ranges: Doubles) -> tuple[Doubles, Doubles]:
        """[B, H, A] with the kind's flaws, and without. The network is told the latter's ranges."""
        sound = _network_policy(self.rules, self.evaluator, self.kind.like, states, ranges)
        return with_flaws(sound, self.kind), sound


def log_likelihoods(
    game: HiddenGame,
    rules: HiddenGame,
    evaluator: Prior,
    kinds: Sequence[OpponentKind],
    hand: SeenHand,
) -> Doubles:
    """[K] of the opponent's folds, calls and raises, over the cards that it may have held."""
    opponent, found = 1 - hand.seat, np.zeros(len(kinds))
    states = [(hand.game or game).initial()[0]]
    for branch in hand.branches:
        states.append(game.after(states[-1], branch))
    held = _possible_cards(game, states[-1][None], hand)
    for like in {kind.like for kind in kinds}:
        rows = [row for row, kind in enumerate(kinds) if kind.like == like]
        ranges, chances = rules.prior()[None], np.tile(held, (len(rows), 1))
        for state, branch in zip(states, hand.branches, strict=False):
            if (mover := rules.player(state[None])[0]) in (CHANCE, TERMINAL):
                continue
            sound, move = (
                _network_policy(rules, evaluator, like, state[None], ranges),
                min(branch, RAISE),
            )
            if not _share_of(sound, move).any():  # A raise where the search weighs none.
                continue
            if mover == opponent:
                chances *= [_share_of(with_flaws(sound, kinds[row]), move)[0] for row in rows]
            ranges = ranges * np.where(np.arange(2)[:, None] == mover, _share_of(sound, move), 1)
        found[rows] = np.log(chances.sum(axis=1) + TINY)
    return found


def _possible_cards(game: HiddenGame, ending: States, hand: SeenHand) -> Doubles:
    """[H] the opponent's prior, less what the board, one's own cards and a showdown rule out."""
    own, opponent = np.zeros((1, 2, game.num_private)), 1 - hand.seat
    own[0, hand.seat, hand.private] = 1
    held = (game.prior() * game.compatible(ending, own))[0, opponent]
    return held if hand.shown is None else held * (np.arange(len(held)) == hand.shown)


def _network_policy(
    rules: HiddenGame, evaluator: Prior, member: int, states: States, ranges: Doubles
) -> Doubles:
    reach = (ranges + TINY) * rules.possible(states)
    beliefs = reach / reach.sum(axis=2, keepdims=True)
    queries = Queries.of(rules, states, beliefs, np.full(len(states), member, np.int32))
    is_legal = _legal_actions(rules, states)[:, None]
    logits = np.where(is_legal, evaluator.logits(queries).astype(np.float64), -np.inf)
    odds = np.exp(logits - logits.max(axis=2, keepdims=True))
    even = is_legal / is_legal.sum(axis=2, keepdims=True)
    return (1 - _TREMBLE) * odds / odds.sum(axis=2, keepdims=True) + _TREMBLE * even


def _legal_actions(rules: HiddenGame, states: States) -> Bools:
    """[B, A]"""
    legal = rules.legal(states)
    actions = np.where(legal == PAD, PAD, rules.action_numbers(states, legal))
    return (actions[:, :, None] == np.arange(rules.num_private_actions)).any(axis=1)


def _share_of(policy: Doubles, move: int) -> Array:
    """[B, H] of a fold, a call, or any raise."""
    return policy[..., RAISE:].sum(axis=-1) if move == RAISE else policy[..., move]


def with_flaws(sound: Doubles, kind: OpponentKind) -> Doubles:
    """No share moves to an illegal action. Raises keep their proportions."""
    folds, calls, raises = (_share_of(sound, move) for move in (FOLD, CALL, RAISE))
    called, folded = kind.fold_to_call * folds, kind.call_to_fold * calls * (folds > 0)
    folds, calls = folds - called, calls - folded
    bluffed, pushed = (
        (raises > 0) * kind.fold_to_raise * folds,
        (raises > 0) * kind.call_to_raise * calls,
    )
    held_back = kind.raise_to_call * raises
    flawed = sound * ((raises - held_back + bluffed + pushed) / (raises + TINY))[..., None]
    flawed[..., FOLD] = folds - bluffed + folded
    flawed[..., CALL] = calls - pushed + called + held_back
    return flawed
