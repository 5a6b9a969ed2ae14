"""Playing the games of a match, many at a time, and summing them up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from league.evaluation.books import Opening
from league.evaluation.intervals import Estimate
from league.evaluation.matches.elo import estimate_elo, estimate_payoff
from league.evaluation.matches.live import LiveGame
from league.evaluation.matches.players import Concession, Player
from league.evaluation.matches.poker import in_milli_big_blinds
from league_envs import Game, HiddenGame

GAMES_AT_ONCE = 100
HANDS_BETWEEN_REVIEWS = 10  # Even, or a review would tell of a deal that is still to be replayed.
_MOVES_AT_ONCE = 4_000_000  # Each turn lists its legal moves.


@dataclass(frozen=True)
class Played:
    """A finished game. Games 2k and 2k + 1 share opening k, and A sits first in the even one."""

    number: int
    opening: Opening
    branches: tuple[int, ...]
    deal: tuple[int, ...]
    actions: tuple[str, ...]
    payoff: float  # player 0's
    concession: Concession | None = None
    # The actions as the players gave them. One that is `SampledAction` holds its strategy.
    answers: tuple[int, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def of(cls, live: LiveGame, concession: Concession | None = None) -> "Played":
        payoff = (2 * live.seat - 1) * live.game.max_payoff if concession else live.payoff
        history = live.opening, live.branches, live.deal, tuple(live.actions)
        return cls(live.number, *history, payoff, concession)

    @property
    def payoff_of_a(self) -> float:
        return -self.payoff if self.number % 2 else self.payoff


def play_games(
    game: Game, players: Sequence[Player], openings: Iterable[Opening], games: int, seed: int
) -> Iterator[Played]:
    """Each game as it ends."""
    at_once = min(GAMES_AT_ONCE, max(2, _MOVES_AT_ONCE // game.max_legal))
    if any(player.adapts for player in players):
        at_once = HANDS_BETWEEN_REVIEWS
    starts = (opening for opening in openings for _ in range(2))
    for first in range(0, games, at_once):
        numbers = range(first, min(first + at_once, games))
        in_play = {n: LiveGame(game, n, next(starts), [seed, n // 2]) for n in numbers}
        answers: dict[int, list[int]] = {n: [] for n in numbers}
        begun = list(in_play.values())
        while in_play:
            for side, player in enumerate(players):
                for played in _take_turns(player, side, list(in_play.values()), answers):
                    del in_play[played.number]
                    yield replace(played, answers=tuple(answers.pop(played.number)))
        for side, player in enumerate(players):
            if player.adapts:
                player.review([g.seen_from((g.number + side) % 2) for g in begun if g.is_over])


def in_order(games: Iterable[Played]) -> Iterator[Played]:
    """By number. A test that took games as they end would hear the short, decisive ones first."""
    waiting, due = {}, 0
    for played in games:
        waiting[played.number] = played
        while due in waiting:
            yield waiting.pop(due)
            due += 1


def _take_turns(
    player: Player, side: int, games: list[LiveGame], given: dict[int, list[int]]
) -> Iterator[Played]:
    """Move in each game that waits for `player`, and yield those that are then over."""
    waiting = [live for live in games if live.seat == (live.number + side) % 2]
    answers = player.choose([live.turn() for live in waiting]) if waiting else []
    for live, answer in zip(waiting, answers, strict=True):
        if isinstance(answer, Concession):
            yield Played.of(live, answer)
        else:
            live.play(answer)
            given[live.number].append(answer)
    yield from (Played.of(live) for live in games if live.is_over)


class Tally:
    """The running result, from A's side."""

    def __init__(self, game: Game) -> None:
        self._max_payoff = game.max_payoff
        self._big_blind = getattr(game, "big_blind", None)
        self._pairs: dict[int, list[float]] = defaultdict(list)
        self._by_seat: tuple[list[float], list[float]] = [], []
        self._first_seat: dict[int, list[float]] = defaultdict(list)
        self._is_dealt = isinstance(game, HiddenGame)
        self._seen: set[int] = set()
        self._seen_by_seat: set[tuple[int, int]] = set()
        self._forfeits: list[dict[str, Any]] = []

    def add(self, played: Played) -> None:
        self._pairs[played.number // 2].append(played.payoff_of_a)
        self._by_seat[played.number % 2].append(self._score(played.payoff_of_a))
        self._first_seat[played.number // 2].append(self._score(played.payoff))
        course = hash((played.opening.position, played.branches, played.deal, played.actions))
        self._seen.add(course)
        self._seen_by_seat.add((played.number % 2, course))
        if played.concession and played.concession.is_fault:
            loser, reason = "AB"[played.payoff_of_a > 0], played.concession.reason
            self._forfeits.append({"game": played.number + 1, "player": loser, "reason": reason})

    @property
    def distinct(self) -> float:
        """The share of games that are new evidence. A fresh deal is, even if it came before."""
        return 1 if self._is_dealt else len(self._seen_by_seat) / sum(map(len, self._by_seat))

    def elo(self) -> Estimate:
        return estimate_elo([self.pair_scores(pair) for pair in self._pairs], self.distinct)

    def pair_scores(self, pair: int) -> list[float]:
        return [self._score(payoff) for payoff in self._pairs[pair]]

    def summary(self) -> dict[str, Any]:
        """A score runs from 0 to 1 with the payoff, so that in poker it follows the chips."""
        pairs = list(self._pairs.values())
        payoffs = [payoff for pair in pairs for payoff in pair]
        elo, payoff = self.elo(), estimate_payoff(pairs, self._max_payoff, self.distinct)
        return {
            "games": len(payoffs),
            "distinct_games": len(self._seen),
            "wins": sum(payoff > 0 for payoff in payoffs),
            "draws": payoffs.count(0),
            "losses": sum(payoff < 0 for payoff in payoffs),
            "score": self._score(payoff.value),
            "by_seat": [fmean(scores) if scores else None for scores in self._by_seat],
            "first_player": self._first_player(),
            "elo": elo.value,
            "elo_interval": [elo.low, elo.high],
            "payoff": payoff.value,
            "payoff_interval": [payoff.low, payoff.high],
            **(in_milli_big_blinds(payoff, self._big_blind) if self._big_blind else {}),
            "forfeits": sorted(self._forfeits, key=lambda forfeit: forfeit["game"]),
        }

    def _first_player(self) -> dict[str, Any]:
        """Each pair has both players in the first seat, so their strengths cancel."""
        pairs = list(self._first_seat.values())
        score = fmean(score for pair in pairs for score in pair)
        elo = estimate_elo(pairs, self.distinct)
        return {"score": score, "elo": elo.value, "elo_interval": [elo.low, elo.high]}

    def _score(self, payoff: float) -> float:
        return 0.5 + payoff / (2 * self._max_payoff)
