"""The specialists that are worth storing, and fresh games in which they must show it."""

from collections.abc import Sequence

import numpy as np

from league.agents.agent import Agent
from league.evaluation.books import Opening
from league.evaluation.intervals import Estimate
from league.evaluation.matches.arena import Tally, play_games
from league.evaluation.matches.openings import continued
from league.evaluation.matches.teams import LeaguePlayer
from league.evaluation.openings.choice import choose_specialists, held_out_gains
from league.population.specialists import Specialists, Specialty, image_keys
from league_base.arrays import Doubles
from league_envs import Game, HiddenGame

_LEAST_PAIRS, _MOST_PAIRS = 100, 1000
_RANDOM_PLIES = 2


def gaining_specialists(
    game: Game, openings: Sequence[Opening], scores: Doubles
) -> tuple[Specialists, list[Opening]]:
    """Those that gained on the seeds that did not choose them, and the openings that have one."""
    best = choose_specialists(scores)
    gains = (best > 0) & (held_out_gains(scores).mean(axis=2) > 0)
    # Under hidden information one member plays a seat throughout, so no seat is left open.
    members = np.where(gains, best, np.array(0 if isinstance(game, HiddenGame) else None)).tolist()
    rows = np.flatnonzero(gains.any(axis=1)).tolist()
    table = []
    for row in rows:
        name, position, moves = openings[row]
        keys = sorted(image_keys(game, game.replay(position, moves)))
        table += [
            Specialty(key, name if key == keys[0] else None, len(moves), members[row])
            for key in keys
        ]
    return Specialists(tuple(table)), [openings[row] for row in rows]


def confirm(
    changed: Agent, current: Agent, openings: Sequence[Opening], simulations: int, seed: int
) -> Estimate:
    """The Elo of a league with specialists over itself as it plays now, by its selector."""
    game, rng = current.game, np.random.default_rng([seed, 2])
    pairs = min(max(2 * len(openings), _LEAST_PAIRS), _MOST_PAIRS)
    rows = np.resize(rng.permutation(len(openings)), pairs).tolist()
    starts = [continued(game, openings[row], _RANDOM_PLIES, rng) for row in rows]
    players = [LeaguePlayer(agent, simulations, None, None, rng) for agent in (changed, current)]
    tally = Tally(game)
    for played in play_games(game, players, starts, 2 * pairs, int(rng.integers(2**62))):
        tally.add(played)
    return tally.elo()
