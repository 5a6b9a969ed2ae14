"""Searchers' memory for one network, and the kernels that run many searches in one call."""

import numpy as np

from league.search.alphabeta.accumulator import QuantisedNetwork
from league.search.alphabeta.config import SearchSettings
from league.search.alphabeta.deepening import begin, score_of, search
from league.search.alphabeta.memory import (
    MATE,
    MAX_DEPTH,
    MAX_HEIGHT,
    ROOT,
    aligned_zeros,
    frame_type,
    worker_type,
)
from league.search.alphabeta.ordering import rank_of
from league_base.arrays import Array, Bools, Ints, Record, States
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.core.game import Game
from league_envs.core.state_rules import ACTION, StateRules


def rules_of(game: Game) -> StateRules:
    if (rules := game.state_rules()) is None:
        raise InputError(
            f"alpha-beta search needs one-state rules, and {game.name} has none; use tree search"
        )
    return rules


def new_workers(game: Game, width: int, count: int, settings: SearchSettings) -> Array:
    rules = rules_of(game)
    kind = worker_type(rules, width, game.num_actions, game.state_width)
    workers = aligned_zeros((count,), kind)
    workers["inputs"], workers["may_prune"], workers["lines"] = rules.views, settings.prune, 1
    workers["max_depth"], workers["soft_nodes"] = MAX_DEPTH, 1 << 62
    workers["wanted_score"] = MATE
    workers["margin"], workers["reduction"] = settings.margin, round(64 * settings.reduction)
    return workers


def new_frames(game: Game, width: int, count: int) -> Array:
    return aligned_zeros((count, ROOT + MAX_HEIGHT + 2), frame_type(rules_of(game), width))


@kernel
def equip(worker: Record, network: QuantisedNetwork, member: int) -> None:
    """Give the worker this member's latent and heads."""
    for lane in range(worker.bias.shape[1]):
        worker.bias[0, lane] = network.biases[member, 0, lane]
    for row in range(len(worker.head)):
        for lane in range(worker.head.shape[1]):
            worker.head[row, lane] = network.heads[member, row, lane]
        worker.offsets[row // 2] = network.offsets[member, row // 2]
    worker.scale = network.scales[member]


@kernel
def move_each(
    rules: StateRules,
    workers: Array,
    frames: Array,
    tables: Array,
    network: QuantisedNetwork,
    games: Array,
    states: States,
    legal: Ints,
    members: Ints,
    nodes: int,
) -> tuple[Ints, Ints, Bools, int]:
    """For self-play: each game's action, its score, whether all was quiet, and the nodes in all.

    A search ends with a whole depth, after about `nodes`.
    """
    actions, scores = np.empty(len(games), np.int32), np.empty(len(games), np.int32)
    is_quiet, spent = np.empty(len(games), np.bool_), 0
    for row, game in enumerate(games):
        worker = workers[game]
        equip(worker, network, members[row])
        worker.soft_nodes = 2 * nodes // 3
        begin(rules, worker, frames, network.rows, states[row], legal[row])
        search(rules, worker, frames, tables[game], network.rows, 4 * nodes)
        move = worker.root_moves[worker.ranked[0]]
        actions[row], scores[row] = move & ACTION, score_of(worker, worker.ranked[0])
        is_quiet[row] = not rank_of(move) and not frames[ROOT].is_threatened
        spent += worker.nodes
    return actions, scores, is_quiet, spent
