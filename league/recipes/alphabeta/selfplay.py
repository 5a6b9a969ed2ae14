"""Self-play by alpha-beta search. Each live game keeps its own table and histories."""

from collections.abc import Sequence

import numpy as np

from league.evaluation.books import Opening
from league.nets.accumulator.inputs import encode
from league.nets.accumulator.weights import AccumulatorWeights
from league.nets.runtime.backend import Columns
from league.nets.weights import Weights
from league.recipes.alphabeta.config import AlphaBetaConfig
from league.recipes.alphabeta.targets import DRAW, NEAR_VALUE, VALUE, intrinsic_returns
from league.recipes.open_selfplay import OpenSelfPlay, Start
from league.recipes.value_targets import NEAR_LAMBDA, value_targets
from league.search.alphabeta.accumulator import QuantisedNetwork
from league.search.alphabeta.memory import DECISIVE, MATE, SCALE
from league.search.alphabeta.positions import NODES_PER_SIMULATION
from league.search.alphabeta.table import new_tables
from league.search.alphabeta.workers import move_each, new_frames, new_workers, rules_of
from league.training.config import TrainConfig
from league_base.arrays import Array, Floats, Ints, States

TABLE_BYTES = 1 << 17
_NODES_PER_ROLLOUT = 2_000_000  # However deep the search has grown, the learner hears from it.


class AlphaBetaSelfPlay(OpenSelfPlay):
    def __init__(
        self, config: TrainConfig, book: Sequence[Opening], rng: np.random.Generator
    ) -> None:
        super().__init__(config, book, rng)
        game, width, count = self._game, config.network.width, config.self_play.games
        self._own, self._rules = config.section("alphabeta", AlphaBetaConfig), rules_of(game)
        self._workers = new_workers(game, width, count, self._own)
        self._frames = new_frames(game, width, 1)[0]
        self._tables = new_tables(count, TABLE_BYTES)
        move = [
            ("state", np.int64, (game.state_width,)),
            ("rewards", np.float32, (config.population.members,)),
            ("value", np.float32),
            ("sign", np.float32),
            ("is_exact", bool),
            ("is_learned", bool),
        ]
        self._moves = np.zeros((count, min(self._settings.max_plies, game.max_plies)), move)
        self._lengths = np.zeros(count, np.int64)
        self._networks: list[tuple[Weights, QuantisedNetwork]] = []

    def _advance(self) -> int:
        self._nodes, self._spent = int(NODES_PER_SIMULATION * self._simulations), 0
        for _ in range(self._settings.plies):
            self._step()
            if self._spent > _NODES_PER_ROLLOUT:
                break
        return self._spent // NODES_PER_SIMULATION

    def _network(self, weights: Weights) -> QuantisedNetwork:
        """The live weights and the snapshot's are each quantised once."""
        for known, network in self._networks:
            if known is weights:
                return network
        shape = self._config.network.width, self._config.population.members
        network = AccumulatorWeights.of(self._rules, *shape, weights).quantised()
        self._networks = [*self._networks[-2:], (weights, network)]
        return network

    def _search(self, games: Array, states: States, members: Ints) -> Ints:
        legal, actions = self._game.legal(states), np.zeros(len(games), np.int32)
        self._scores, self._is_learned = np.zeros(len(games)), np.zeros(len(games), bool)
        is_frozen, members = np.divmod(members, self._config.population.members)
        for frozen, weights in enumerate([self._parameters.weights, self._pairing.snapshot]):
            if weights is None or not len(rows := np.flatnonzero(is_frozen == frozen)):
                continue
            network = self._network(weights)
            asked = games[rows], states[rows], legal[rows], members[rows], self._nodes
            actions[rows], self._scores[rows], is_quiet, spent = move_each(
                self._rules, self._workers, self._frames, self._tables, network, *asked
            )
            self._is_learned[rows], self._spent = is_quiet & (not frozen), self._spent + spent
        return actions

    def _remember(self, games: Array, states: States, movers: Ints) -> Floats:
        features = self._count_moves(games, movers, self._info["next_state"][games])
        moves, scores = np.empty(len(games), self._moves.dtype), self._scores
        moves["state"], moves["sign"], moves["is_learned"] = (
            states,
            1 - 2 * movers,
            self._is_learned,
        )
        moves["is_exact"] = np.abs(scores) >= DECISIVE
        proven = np.sign(scores) * self._config.search.discount ** (MATE - np.abs(scores))
        values = np.where(moves["is_exact"], proven, np.tanh(scores / SCALE))
        moves["value"] = moves["sign"] * values
        moves["rewards"] = self._parameters.intrinsic_reward.for_every_member(features)
        self._moves[games, self._lengths[games]] = moves
        self._lengths[games] += 1
        return moves["value"]

    def _finish(self, games: Array, outcomes: Floats, td_lambda: float) -> Columns:
        lengths, game, discount = self._lengths[games], self._game, self._config.search.discount
        self._lengths[games] = 0
        moves = np.concatenate([self._moves[g, :n] for g, n in zip(games, lengths, strict=True)])
        values, is_exact = moves["value"].copy(), moves["is_exact"].copy()
        is_resigned = np.abs(outcomes) >= (self._settings.resign_value or 1)
        outcomes = np.where(is_resigned, np.sign(outcomes), outcomes)
        usual, near, final = (
            moves["sign"]
            * value_targets(lengths, outcomes, values, values, is_exact, each, discount)
            for each in (td_lambda, NEAR_LAMBDA, 1.0)
        )
        # Without the outcome, each step of bootstrapping would shrink the values a little more.
        targets, share = np.empty((len(moves), 3), np.float32), self._own.outcome_share
        targets[:, VALUE] = usual + share * (final - usual)
        targets[:, NEAR_VALUE] = near + share * (final - near)
        # A game that was cut is as much a draw as its value is level.
        targets[:, DRAW] = np.maximum(1 - 2 * np.abs(outcomes), 0).repeat(lengths)
        bonus, kept = intrinsic_returns(lengths, moves["rewards"].copy()), moves["is_learned"]
        symmetries = self._rng.integers(game.num_symmetries, size=kept.sum(), dtype=np.int32)
        inputs = encode(self._rules, game.transform(moves["state"][kept], symmetries))
        return inputs | {"targets": targets[kept], "bonus": bonus[kept].astype(np.float16)}

    def _other_start(self) -> Start | None:
        if self._rules.ending and self._rng.random() < self._own.ending_share:
            return Start(self._rules.ending(self._rng), 0, is_set_up=True)
        return None
