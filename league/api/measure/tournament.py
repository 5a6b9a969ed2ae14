"""Playing the pairings of a tournament, here or on a cluster, and fitting the ratings."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from league.api.measure.distributed import in_pieces
from league.api.measure.matches import opening_book
from league.api.measure.player_specs import PlayerSpec
from league.evaluation.books import Opening
from league.evaluation.matches import openings
from league.evaluation.matches.arena import Tally, play_games
from league.evaluation.ratings.fit import Pairing, fit_ratings
from league_base.outputs import Location
from league_envs import Game, InputError

MAX_PLAYERS, MAX_GAMES = 64, 100_000


@dataclass(frozen=True)
class Tournament:
    game: Game
    entrants: Sequence[PlayerSpec]
    games: int  # in each pairing
    seed: int = 0
    book: Location | None = None
    opening_plies: int | None = None
    timeout: float = 30
    max_gap: int = MAX_PLAYERS  # Players further apart in the list do not meet.

    def run(
        self, address: str | None = None, on_pairing: Callable[[int, int], None] | None = None
    ) -> dict[str, Any]:
        """`ratings` without names, the `cross_table`, and the `forfeits` of each player."""
        self._check()
        count = len(self.entrants)
        due = [(a, b) for b in range(count) for a in range(max(0, b - self.max_gap), b)]
        book = opening_book(self.game, self.book, self.opening_plies)
        pairings, forfeits = [], [0] * count
        table: list[list[float | None]] = [[None] * count for _ in range(count)]
        for pairing, losers in in_pieces(partial(self._play, book), due, 1, address):
            a, b, scores, _ = pairing
            table[a][b], table[b][a] = fmean(scores), 1 - fmean(scores)
            forfeits[a] += losers.count("A")
            forfeits[b] += losers.count("B")
            pairings.append(pairing)
            if on_pairing:
                on_pairing(len(pairings), len(due))
        ratings = [
            {"elo": elo.value, "elo_interval": [elo.low, elo.high]}
            | {"games": self.games * len(met), "score": fmean(met), "forfeits": lost}
            for elo, row, lost in zip(fit_ratings(count, pairings), table, forfeits, strict=True)
            for met in [[score for score in row if score is not None]]
        ]
        return {"games": self.games * len(due), "ratings": ratings, "cross_table": table}

    def _check(self) -> None:
        """Every player is started once, so that a fault in the last one costs no wait."""
        if not 2 <= len(self.entrants) <= MAX_PLAYERS:
            raise InputError(
                f"a tournament has 2 to {MAX_PLAYERS} players, not {len(self.entrants)}"
            )
        if not 2 <= self.games <= MAX_GAMES or self.games % 2:
            raise InputError(
                f"a pairing has an even number of games from 2 to {MAX_GAMES:,}, not {self.games:,}"
            )
        for entrant in self.entrants:
            entrant.player(self.game, self.timeout, np.random.default_rng(0)).close()

    def _play(
        self, book: list[Opening] | None, piece: list[tuple[int, int]]
    ) -> tuple[Pairing, list[str]]:
        """Each pairing has its own openings and deals, so that its errors are its own."""
        ((a, b),) = piece
        game, pairs, tally = self.game, self.games // 2, Tally(self.game)
        rng, *rngs = np.random.default_rng([self.seed, a, b]).spawn(3)
        if book:
            starts = openings.from_book(game, book, pairs, rng)
        else:
            starts = openings.at_random(game, pairs, self.opening_plies, rng)
        with ExitStack() as stack:
            players = [
                stack.enter_context(closing(self.entrants[at].player(game, self.timeout, own)))
                for at, own in zip((a, b), rngs, strict=True)
            ]
            for played in play_games(game, players, starts, self.games, int(rng.integers(2**62))):
                tally.add(played)
        scores = np.array([fmean(tally.pair_scores(pair)) for pair in range(pairs)])
        losers = [each["player"] for each in tally.summary()["forfeits"]]
        return Pairing(a, b, scores, tally.distinct), losers
