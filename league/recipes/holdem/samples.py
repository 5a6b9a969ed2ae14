"""What hold'em's network learns from: sums over each group's hands, which fix its squared error."""

import numpy as np

from league.nets.runtime.backend import Columns
from league.recipes.holdem.inference import Reading
from league.search.holdem.line import Line
from league_base.arrays import Array, Doubles, States
from league_envs.games.holdem.betting import BOARD
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.endings import compatible
from league_envs.games.holdem.equities import potential_on
from league_envs.games.holdem.searched import SearchedHoldem

_LEAST_SHARE = 1e-4  # A legal move stays above 0 in half precision, which marks it as legal.


def equities(game: SearchedHoldem, board: int, ranges: Doubles) -> Doubles:
    """[B, 2, H] each hand's wins less its losses, as the network reads them."""
    buckets = game.buckets(board)
    opposing = Reading.of(buckets, ranges).shares[:, ::-1]
    met = meetings(board, ranges / ranges.sum(axis=2, keepdims=True)).clip(1e-6)
    return (opposing @ buckets.edge / met).clip(-1, 1)


def meetings(board: int, ranges: Doubles) -> Doubles:
    """[B, 2, H] the opposing reach that each hand can meet."""
    return compatible(board, ranges[:, ::-1].reshape(-1, HANDS)).reshape(ranges.shape)


def value_samples(
    game: SearchedHoldem,
    states: States,
    ranges: Doubles,
    evs: Doubles,
    weights: Doubles,
    member: int,
    prices: int,
) -> Columns:
    """On one board. `evs` [B, 2, H] are in stakes, and each hand's counts by `weights`."""
    board = int(states[0, BOARD])
    group, groups = game.buckets(board).group, game.config.groups
    members = (group[:, None] == np.arange(groups)).astype(np.float32)
    reading = Reading.of(game.buckets(board), ranges)
    lead = equities(game, board, ranges) - reading.centres[:, :, group]
    potential = np.broadcast_to(
        potential_on(board)[:prices, :HANDS], (*evs.shape[:2], prices, HANDS)
    )
    terms = np.concatenate([lead[:, :, None], evs[:, :, None], potential], axis=2, dtype=np.float32)
    weight = (weights * groups / HANDS).astype(np.float32)[:, :, None]
    total = weight @ members
    means = weight * terms @ members / (total + 1e-12)
    terms -= means[..., group]
    with_lead = weight * terms * terms[:, :, :1] @ members / (total + 1e-12)
    columns = {
        "weight": total[:, :, 0],
        "lead": means[:, :, 0],
        "evs": means[:, :, 1],
        "lead_variance": with_lead[:, :, 0],
        "covariance": with_lead[:, :, 1],
        "policy": np.zeros((len(states), groups, game.num_private_actions)),
    }
    if prices:
        columns |= {"potential": means[:, :, 2:], "lead_potential": with_lead[:, :, 2:]}
    samples = _halved(columns) | _inputs(game, states, reading, member)
    if prices:  # [B, 2, P, 1 + P] with the value and with itself, within groups and over them all
        samples["potential_products"] = (weight * terms)[:, :, 2:] @ terms[:, :, 1:].mT
    return samples


def policy_sample(line: Line, member: int, like: Columns) -> Columns:
    """The mover's play by group. Its other columns are zeros, in the shapes of `like`."""
    game, states = line.search.rules, line.state[None]
    buckets, weights = game.buckets(int(line.state[BOARD])), line.ranges[line.mover, :, None]
    played = np.zeros((game.config.groups, len(line.branches)))
    np.add.at(played, buckets.group, weights * (line.policy + _LEAST_SHARE))
    played /= played.sum(axis=1, keepdims=True) + 1e-30
    policy = played @ (line.branches[:, None] == game.real_actions(line.state, 0))
    blank = {name: np.zeros_like(column[:1]) for name, column in like.items()}
    inputs = _inputs(game, states, Reading.of(buckets, line.ranges[None]), member)
    return blank | inputs | _halved({"policy": policy[None]})


def _inputs(game: SearchedHoldem, states: States, reading: Reading, member: int) -> Columns:
    read = _halved({"features": game.observe(states), **reading._asdict()})
    return read | {"member": np.full(len(states), member, np.int32)}


def _halved(columns: dict[str, Array]) -> Columns:
    return {name: column.astype(np.float16) for name, column in columns.items()}
