"""Puzzles and games between ways of using leagues, timed by CPU and spread over the cores."""

import copy
import multiprocessing
import os
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks.support import common
from league.agents.agent import Agent
from league.api.loading import open_league
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.elo import estimate_elo
from league.evaluation.matches.openings import at_random
from league.evaluation.matches.players import Player
from league.evaluation.matches.teams import LeaguePlayer
from league.evaluation.puzzles.marking import attempt
from league.evaluation.puzzles.puzzle import Puzzle, ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.recipes.registry import agent_for
from league_envs import Game

PUZZLE_FILES = {
    "chess": ("chess-puzzles/lichess_11col.csv", "chess-puzzles/lichess_kagi_sortkey.csv"),
    "connect-four": tuple(
        f"connect-four/Test_{name}.per_move.txt" for name in ("L2_R2", "L1_R2", "L1_R3")
    ),
}
CORES = int(os.environ.get("LEAGUE_BENCHMARK_CORES", len(os.sched_getaffinity(0))))
_PAIRS_AT_ONCE, _PUZZLES_AT_ONCE = 64, 160


class Side(NamedTuple):
    league: str
    simulations: int
    member: int | None = None
    rule: str | None = None
    search: tuple[tuple[str, Any], ...] = ()
    copy_seed: int | None = None  # For copies of member 0 in place of the members.
    size: int | None = None

    def agent(self) -> Agent:
        return agent_of(self.league).with_search(dict(self.search))

    def choose(self, states: np.ndarray) -> tuple:
        chosen = self.rule, self.member, self.copy_seed, self.size
        return self.agent().choose(states, self.simulations, *chosen)

    def player(self) -> Player:
        rng = np.random.default_rng(0)
        agent = self.agent()
        if self.size:
            agent = copy.copy(agent)
            agent.begin_search = partial(agent.begin_search, size=self.size)
        return LeaguePlayer(agent, self.simulations, self.rule, self.member, rng)

    def slowed(self, cost: float) -> "Side":
        """With the simulations that fit in the time of a rival that is `cost` times as quick."""
        return self._replace(simulations=round(self.simulations / cost))


class Timed(Player):
    def __init__(self, player: Player) -> None:
        self._player, self.seconds, self.name = player, 0.0, player.name

    def choose(self, turns: Any) -> Any:
        began = time.process_time()
        answers = self._player.choose(turns)
        self.seconds += time.process_time() - began
        return answers


class Duel(NamedTuple):
    pairs: list[list[float]]  # The first side's scores.
    cost: float  # Its CPU time over the other's.

    def __str__(self) -> str:
        elo, games = estimate_elo(self.pairs), 2 * len(self.pairs)
        rating = "{:+.0f} Elo ({:+.0f} to {:+.0f})".format(*elo)
        return f"{rating} in {games} games, for {self.cost:.2f} times the CPU time"


@cache
def agent_of(league: str) -> Agent:
    return agent_for(open_league(league))


def spread(work: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
    """Forked, so that what this process has loaded and compiled is shared."""
    if CORES == 1:
        return list(map(work, pieces))
    with multiprocessing.get_context("fork").Pool(CORES) as pool:
        return pool.map(work, pieces, chunksize=1)


def public_puzzles(game: Game, *names: str) -> list[Puzzle]:
    paths = map(common.public_data, names or PUZZLE_FILES[game.name])
    entries = (entry for path in paths for entry in read_puzzles(game, path, ReadOptions()))
    return [entry for entry in entries if isinstance(entry, Puzzle)]


def solve(side: Side, puzzles: list[Puzzle]) -> tuple[np.ndarray, float]:
    """The credit for each puzzle, and the CPU seconds of a decision."""
    side._replace(simulations=16).choose(puzzles[0].steps[0].state[None])
    pieces = [
        puzzles[at : at + _PUZZLES_AT_ONCE] for at in range(0, len(puzzles), _PUZZLES_AT_ONCE)
    ]
    marks = spread(partial(attempt, choose=side.choose), pieces)
    seconds = sum(m.seconds.sum() for m in marks) / sum(len(m.spent) for m in marks)
    return np.concatenate([m.credits for m in marks]), seconds


def duel(first: Side, second: Side, games: int, seed: int = 0) -> Duel:
    """Each random opening is played from both seats."""
    game = first.agent().game
    for side in first, second:
        side._replace(simulations=16).choose(game.initial())
    openings = at_random(game, games // 2, opening_plies(game), np.random.default_rng(seed))
    size = min(_PAIRS_AT_ONCE, -(-len(openings) // CORES))
    pieces = [openings[at : at + size] for at in range(0, len(openings), size)]
    results = spread(partial(_play_piece, first, second), pieces)
    ours, theirs = np.sum([seconds for _, seconds in results], axis=0)
    return Duel([pair for pairs, _ in results for pair in pairs], ours / theirs)


def opening_plies(game: Game) -> int:
    return 6 if game.name == "connect-four" else 4


def play_pairs(game: Game, players: list[Player], openings: list) -> list[list[float]]:
    scores = np.zeros(2 * len(openings))
    for played in play_games(game, players, openings, len(scores), 0):
        scores[played.number] = (1 + played.payoff_of_a) / 2
    return scores.reshape(-1, 2).tolist()


def ratio(first: np.ndarray, second: np.ndarray) -> str:
    """Of two means over the same puzzles, with a paired bootstrap's 95% interval."""
    draws = np.random.default_rng(0).integers(len(first), size=(2000, len(first)))
    ratios = first[draws].mean(axis=1) / np.maximum(second[draws].mean(axis=1), 1e-9)
    low, high = np.percentile(ratios, [2.5, 97.5])
    return f"{first.mean() / second.mean():.2f} ({low:.2f} to {high:.2f})"


def _play_piece(first: Side, second: Side, openings: list) -> tuple[list, list[float]]:
    players = [Timed(side.player()) for side in (first, second)]
    pairs = play_pairs(first.agent().game, players, openings)
    return pairs, [player.seconds for player in players]
