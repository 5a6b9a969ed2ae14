"""Players who look a fixed number of turns ahead, and rule out what they see cannot win."""

from functools import lru_cache

import numpy as np

from league.evaluation.depth.playing import Judgement, Position, legal_of
from league_base.arrays import Array, Bools, Doubles, State, States
from league_base.errors import InputError
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame

MAX_POSITIONS, MAX_HIDDEN_POSITIONS = 5_000_000, 20_000  # for one turn
_MAX_PLIES = 300  # of one line; Python's stack sets it
_BATCH_BYTES, _BATCH_CHILDREN = 1 << 23, 20_000
_REMEMBERED = 20_000
_TINY = 1e-6


class OpenLookahead:
    """Minimax gives each move a worst and a best case: past the horizon, anything may happen."""

    def __init__(self, game: Game, lookahead: int) -> None:
        self._game, self._lookahead = game, lookahead
        row_bytes = 8 * game.state_width + 4 * game.max_legal
        self._children_at_once = min(_BATCH_CHILDREN, max(1, _BATCH_BYTES // row_bytes))
        self._judge = lru_cache(min(_REMEMBERED, 8 * _BATCH_BYTES // row_bytes))(self._judge_afresh)

    def __call__(self, position: Position) -> Judgement:
        return self._judge(position.state.tobytes())

    def _judge_afresh(self, key: bytes) -> Judgement:
        game, state = self._game, np.frombuffer(key, np.int64).copy()
        moves, self._seen = legal_of(game, state), 0
        children = game.step(state[None].repeat(len(moves), axis=0), moves)
        bounds = self._bounds(children, np.full(len(moves), self._lookahead), 1, 1)
        worst, best = bounds.T if game.player(state[None])[0] == 0 else -bounds.T[::-1]
        is_legitimate = (best > _TINY) & (best > worst.max() - _TINY)
        if worst.max() > best.max() - _TINY:  # The player has solved the position.
            is_legitimate[:] = False
        if is_legitimate.any():
            return Judgement(moves, is_legitimate, is_legitimate, self._lookahead)
        worst = np.where(best > best.max() - _TINY, worst, -np.inf)
        return Judgement(moves, is_legitimate, worst > worst.max() - _TINY, self._lookahead)

    def _bounds(self, states: States, turns: Array, ply: int, batches: int) -> Doubles:
        """[B, 2] on player 0's payoff. `batches` is how many like this one the search will need."""
        game, players = self._game, self._game.player(states)
        self._seen += len(states)
        if max(self._seen, batches * len(states) // 2) > MAX_POSITIONS or ply > _MAX_PLIES:
            raise _too_far(game, self._lookahead, MAX_POSITIONS)
        bounds = np.tile([-1.0, 1.0], (len(states), 1))
        is_over = players == TERMINAL
        bounds[is_over] = game.payoff(states[is_over])[:, None] / game.max_payoff
        open_rows = np.flatnonzero(~is_over & (turns > 0))
        if not len(open_rows):
            return bounds
        legal = game.legal(states[open_rows])
        size = max(1, self._children_at_once // (legal != PAD).sum(axis=1).max())
        for at in range(0, len(open_rows), size):
            rows, branches = open_rows[at : at + size], legal[at : at + size]
            owners, slots = np.nonzero(branches != PAD)
            parents, movers = rows[owners], players[rows, None]
            children = game.step(states[parents], branches[owners, slots])
            left = turns[parents] - (players[parents] != CHANCE)
            below = self._bounds(children, left, ply + 1, batches * -(-len(open_rows) // size))
            firsts = np.flatnonzero(slots == 0)
            high, low = np.maximum.reduceat(below, firsts), np.minimum.reduceat(below, firsts)
            bounds[rows] = np.where(movers == 0, high, low)
            if (is_chance := movers[:, 0] == CHANCE).any():
                chances = np.zeros(branches.shape)
                chances[is_chance] = game.chance(states[rows[is_chance]])
                means = np.add.reduceat(below * chances[owners, slots, None], firsts)
                bounds[rows[is_chance]] = means[is_chance]
        return bounds


class HiddenLookahead:
    """The opponent cannot see the mover's hand and so may err: a move stands if any line wins."""

    def __init__(self, game: HiddenGame, lookahead: int) -> None:
        self._game, self._lookahead = game, lookahead
        self._can_win = lru_cache(_REMEMBERED)(self._can_win_afresh)

    def __call__(self, position: Position) -> Judgement:
        game, (state, _, mover, hand, belief) = self._game, position
        moves, self._seen = game.moves(state[None]), 0
        own, others = moves.private == hand, (belief > 0).tobytes()
        outcomes = zip(moves.branch[own].tolist(), moves.next_private[own].tolist(), strict=True)
        is_legitimate = np.array(
            [
                self._can_win(game.after(state, b).tobytes(), mover, held, others, self._lookahead)
                for b, held in outcomes
            ]
        )
        weights = is_legitimate if is_legitimate.any() else ~is_legitimate
        return Judgement(moves.action[own], is_legitimate, weights, self._lookahead)

    def _can_win_afresh(self, key: bytes, seat: int, hand: int, rivals: bytes, turns: int) -> bool:
        game, states = self._game, np.frombuffer(key, np.int64)[None].copy()
        self._seen += 1
        if self._seen > MAX_HIDDEN_POSITIONS or self._lookahead - turns > _MAX_PLIES // 2:
            raise _too_far(game, self._lookahead, MAX_HIDDEN_POSITIONS)
        reach = np.zeros((1, 2, game.num_private))
        reach[0, seat, hand] = 1
        others = np.frombuffer(rivals, bool) & (game.compatible(states, reach)[0, 1 - seat] > 0)
        if not others.any():
            return False
        if (player := int(game.player(states)[0])) == TERMINAL:
            return bool((game.terminal_values(states, reach)[0, 1 - seat, others] < 0).any())
        left = turns - (player != CHANCE)
        return not turns or any(
            self._can_win(game.after(states[0], b).tobytes(), seat, held, rest.tobytes(), left)
            for b, held, rest in self._sequels(states[0], player, seat, hand, others)
        )

    def _sequels(
        self, state: State, player: int, seat: int, hand: int, others: Bools
    ) -> list[tuple[int, int, Bools]]:
        """Each branch, with the seat's hand and the opposing hands that are left after it."""
        if player == CHANCE:
            return [(branch, hand, others) for branch in legal_of(self._game, state).tolist()]
        moves = self._game.moves(state[None])
        if player == seat:
            own = np.flatnonzero(moves.private == hand)
            return [(int(moves.branch[m]), int(moves.next_private[m]), others) for m in own]
        sequels, is_held = [], others[moves.private]
        for branch in np.unique(moves.branch[is_held]).tolist():
            rest = np.zeros_like(others)
            rest[moves.next_private[is_held & (moves.branch == branch)]] = True
            sequels.append((branch, hand, rest))
        return sequels


def _too_far(game: Game, lookahead: int, limit: int) -> InputError:
    return InputError(
        f"a lookahead of {lookahead} in {game.spec} passes the limit of {limit:,} positions for "
        "one turn; choose a shorter one, or measure a league's search"
    )
