"""Every member against a member 0, from each opening, in both seats, over several seeds."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from league.agents.agent import Agent
from league.agents.perfect.agent import SearchAgent
from league.evaluation.books import Opening
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.teams import LeaguePlayer
from league_base.arrays import Array, Doubles
from league_envs.core.table import open_table

MAX_PLIES = 600  # A longer game is a draw.


class Trial(NamedTuple):
    seeds: int
    simulations: int
    seed: int


class Outcomes(NamedTuple):
    scores: Doubles  # [openings, seats, members, seeds] from 0 to 1
    fingerprints: set[bytes]  # One for each distinct game.


def play_openings(
    agent: Agent, numbered: Sequence[tuple[int, Opening]], trial: Trial, rival: Agent | None = None
) -> Outcomes:
    """The opponent is member 0 of `rival`, or else of the league itself."""
    rival = rival or agent
    if not (isinstance(agent, SearchAgent) and isinstance(rival, SearchAgent)):
        return _by_matches(agent, rival, numbered, trial)
    game = agent.game
    shape = len(numbered), 2, agent.league.members, trial.seeds
    openings, seats, members, seeds = np.indices(shape, np.int32).reshape(4, -1)
    starts = np.stack([game.replay(opening.position, opening.moves) for _, opening in numbered])
    rng = np.random.default_rng([trial.seed, numbered[0][0]])
    # All members meet the same noise, so that their scores differ by their play alone.
    noise = rng.integers(2**63, size=(len(numbered), 2, trial.seeds), dtype=np.uint64)
    noise = noise[openings, seats, seeds]
    table = open_table(game, len(seats), rng, lambda _: starts[openings])
    for ply in range(MAX_PLIES):
        players = table.player()
        if not len(rows := np.flatnonzero(players >= 0)):
            break
        is_ours, actions = players[rows] == seats[rows], np.zeros(len(rows), np.int32)
        requests = table.states[rows], members[rows] * is_ours, noise[rows] + np.uint64(2 * ply)
        for side, is_own in (agent, is_ours), (rival, ~is_ours):
            if is_own.any():
                states, movers, own_noise = (column[is_own] for column in requests)
                actions[is_own] = side.act_with_noise(states, movers, own_noise, trial.simulations)
        table.play(actions, rows)
    games = zip(openings.tolist(), table.branches, strict=True)
    return Outcomes(
        _scores(table.payoff() * (1 - 2 * seats), game.max_payoff).reshape(shape),
        {_fingerprint(numbered[opening][0], branches) for opening, branches in games},
    )


def _by_matches(
    agent: Agent, rival: Agent, numbered: Sequence[tuple[int, Opening]], trial: Trial
) -> Outcomes:
    """A seed deals the cards, and draws the moves from the mixed strategies."""
    league, fingerprints = agent.league, set()
    payoffs = np.zeros((len(numbered), 2, league.members, trial.seeds))
    for row, (number, opening) in enumerate(numbered):
        for member in range(league.members):
            rng = np.random.default_rng([trial.seed, number])
            pair = [
                LeaguePlayer(side, trial.simulations, None, m, rng)
                for side, m in ((agent, member), (rival, 0))
            ]
            starts = [opening] * trial.seeds
            for played in play_games(league.game, pair, starts, 2 * trial.seeds, trial.seed):
                payoffs[row, played.number % 2, member, played.number // 2] = played.payoff_of_a
                fingerprints.add(_fingerprint(number, played.deal, played.actions, played.branches))
    return Outcomes(_scores(payoffs, league.game.max_payoff), fingerprints)


def _scores(payoffs: Array, max_payoff: float) -> Doubles:
    return 0.5 + payoffs.astype(np.float64) / (2 * max_payoff)


def _fingerprint(*game: object) -> bytes:
    return blake2b(repr(game).encode(), digest_size=8).digest()
