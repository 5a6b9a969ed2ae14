"""A hold'em league in play: its stacks, its members' searches, and the lines that it remembers."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
from cachetools import LRUCache

from league.agents.advice import Advice
from league.agents.agent import Answer
from league.agents.poker.counter_selector import CounterSelector
from league.agents.requests import MoveRequest, Position, SearchJob, TreeCache, read_question
from league.agents.resolving.range_agent import RangeAgent, tilts
from league.population.league import League
from league.recipes.holdem.advice import Decided, read_hands
from league.recipes.holdem.stakes import start_of, with_stack
from league.search.gtcfr.resolving import Decision
from league.search.holdem.line import Line
from league.search.holdem.next_cards import Network
from league.search.holdem.restricted import Opponent
from league.search.holdem.search import HoldemSearch
from league.search.limits import Limits
from league_base.arrays import Array, Doubles, State
from league_base.blas import one_blas_thread
from league_base.errors import InputError
from league_envs.core.game import CHANCE, Game
from league_envs.core.registry import make_game
from league_envs.games.holdem import suits
from league_envs.games.holdem.betting import DEAL, RAISE, TURN
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.searched import SearchedHoldem

LEAST_STACK = 10  # big blinds
MAX_ALLOWED = 12  # Each size brings a subtree.
_SHARED_LINES = 64  # Each holds a solution of up to 2 MB, though many hold the same.
_LINES_IN_A_MATCH = 128
_SEARCH_KEYS = [
    k for k in HoldemConfig.model_fields if k not in ("groups", "flop_runouts", "least_stack")
]


class HoldemAgent(RangeAgent):
    """`networks` has each trained member's network, and its number there.

    What it remembers changes no answer. It saves solving a hand's earlier decisions again.
    """

    game: Holdem
    rules: SearchedHoldem
    _cost_power = 1.1

    def __init__(
        self,
        league: League,
        rules: SearchedHoldem,
        networks: Sequence[tuple[Network, int]],
        counter_selector: CounterSelector | None,
    ) -> None:
        super().__init__(league, rules, 0, counter_selector)
        self.networks, self._trained_rules = networks, rules
        self._tilts = tilts(self.game, league.config, self._reward)
        deepest = self.game.max_payoff / self.game.big_blind
        self.stacks = min(rules.config.least_stack or LEAST_STACK, deepest), deepest
        self._lines: LRUCache[Hashable, Line] = LRUCache(_SHARED_LINES)
        self._lock = threading.Lock()

    def game_at(self, stack: float | None) -> Game:
        if stack is None:
            return self.game
        least, most = self.stacks or (0, 0)
        if not least <= stack <= most:
            raise InputError(
                f"the stack is {stack:g} big blinds; this league plays {least:g} to {most:g}"
            )
        return make_game(with_stack(self.game, stack).spec)  # one object, which caches key on

    def _change_search(self, settings: Mapping[str, Any]) -> None:
        if unknown := sorted(settings.keys() - set(_SEARCH_KEYS)):
            raise InputError(
                f"hold'em's search has no setting '{unknown[0]}'; it has {', '.join(_SEARCH_KEYS)}"
            )
        values = self.rules.config.model_dump() | dict(settings)
        for key in "opens", "three_bets", "bets", "raises":
            if isinstance(text := values[key], str):  # as the command line gives them
                values[key] = [] if text.strip().lower() == "none" else text.split(",")
        config = HoldemConfig.parse(values)
        self.rules = self.league.config.with_diversity(SearchedHoldem(self.game, config))

    # Searches

    @one_blas_thread()
    def line(
        self,
        state: State,
        branches: Sequence[int],
        member: int,
        simulations: int,
        memory: dict[Hashable, Line] | None = None,
    ) -> tuple[Line, Array]:
        """The line after `branches` with its suits renamed, and each real hand's [H] row in it.

        A `memory` keeps the newest line of each hand in a match.
        """
        history, hands = suits.canonical(branches)
        start = start_of(self.game, state)
        seat, origin = int(state[TURN]), (self.rules.config, member, simulations, start.tobytes())
        # A trained member's seats share their searches until the river.
        cards = np.cumsum([0, *(DEAL <= branch < RAISE for branch in history)])
        is_shared = (cards < 5) & (member < self.league.members)
        keys = [(origin, None if is_shared[n] else seat, history[:n]) for n in range(len(cards))]
        line, done = self._recall(keys, {} if memory is None else memory)
        if line is None:
            line = self._keep(keys[0], self._start(start, member, seat, simulations))
        for at in range(done, len(history)):
            was_dealt, line = line.mover == CHANCE, line.after(history[at], seat)
            if line.mover >= 0 and (was_dealt or line.entry or at == len(history) - 1):
                self._keep(keys[at + 1], line)
        if memory is not None:
            memory[keys[-1]] = line
            for oldest in list(memory)[:-_LINES_IN_A_MATCH]:
                del memory[oldest]
        return line, hands

    def ranges_at(
        self,
        state: State,
        branches: Sequence[int],
        member: int | None = None,
        simulations: int | None = None,
    ) -> Doubles:
        """[2, H] for which the league solves the round that begins at `state`."""
        chosen, budget = self.select(None, member)[0], self.check_simulations(simulations)
        line, hands = self.line(state, branches, chosen, budget)
        return line.ranges[:, hands]

    def solve(
        self,
        positions: Sequence[Position],
        members: Sequence[int],
        simulations: int,
        seed: int = 0,
        memory: dict | None = None,
    ) -> list[Decision]:
        decisions = []
        for (state, branches, _), member in zip(positions, members, strict=True):
            line, hands = self.line(state, branches, member, simulations, memory)
            actions = line.branches[:, None] == self.rules.real_actions(state, 0)
            tables = (table[hands] @ actions for table in (line.policy, line.evs))
            decisions.append(Decision(*tables, line.ranges[:, hands]))  # type: ignore[call-arg]
        return decisions

    def _start(self, state: State, member: int, seat: int, simulations: int) -> Line:
        selector, opponent = self.counter_selector, None
        if selector and member in selector.kinds:
            risk = selector.kinds[member].risk
            opponent = Opponent(selector.model(member), self._trained_rules, risk, 1 - seat)
            member = 0
        search = HoldemSearch(self.rules, *self.networks[member], self._tilts[member], simulations)
        return Line.start(search, state, opponent)

    def _recall(
        self, keys: Sequence[Hashable], memory: dict[Hashable, Line]
    ) -> tuple[Line | None, int]:
        """The line of the last key that is known, and that key's place."""
        with self._lock:
            self._lines.get(keys[0])  # Every new hand needs it, so it stays among the newest.
            for done in reversed(range(len(keys))):
                if line := memory.pop(keys[done], None) or self._lines.get(keys[done]):
                    return line, done
        return None, 0

    def _keep(self, key: Hashable, line: Line) -> Line:
        with self._lock:
            self._lines[key] = line
        return line

    # Advice

    def _pose(self, request: MoveRequest, limits: Limits, floor: float) -> SearchJob:
        job = super()._pose(request, limits, floor)
        hands = read_hands(self.game, job.position.state, request.hand)
        return job._replace(hands=hands, wants_chart=request.chart)

    def _read_position(self, request: MoveRequest) -> Position:
        """The hand is read later, since it may stand for several."""
        if request.hand is None and not request.chart:
            raise InputError(
                "the answer depends on the mover's hand; give one, such as AsKd or AKs, or ask "
                "for the chart"
            )
        game = self.game_at(request.stack)
        return read_question(game, request.position, request.moves, None, request.board, True)

    def _read_allowed(self, position: Position, moves: str | Sequence[str]) -> frozenset[int]:
        if len(allowed := super()._read_allowed(position, moves)) > MAX_ALLOWED:
            raise InputError(f"{len(allowed):,} moves are allowed; give at most {MAX_ALLOWED}")
        return allowed

    def _search(self, jobs: list[SearchJob]) -> list[Answer]:
        def decide(budget: int) -> list[dict[int, Decided]]:
            return [{m: self._decide(job, m, budget) for m in self._asked(job)} for job in jobs]

        return list(map(self._answer, jobs, self._within(jobs[0].limits, decide)[0]))

    def _think(
        self, job: SearchJob, cache: TreeCache, on_progress: Callable[[Advice], None] | None
    ) -> Answer:
        return self._search([job])[0]

    @one_blas_thread()
    def _decide(self, job: SearchJob, member: int, budget: int) -> Decided:
        line, hands = self.line(job.position.state, job.position.branches, member, budget)
        return Decided(self.game, job, line.allowing(job.allowed) if job.allowed else line, hands)

    def _answer(self, job: SearchJob, decided: Mapping[int, Decided]) -> Answer:
        own, options = decided[self._chosen(job)], {m: d.candidates() for m, d in decided.items()}
        values = {member: each.value() for member, each in decided.items()}
        advice = self._advice(job, options, own.line.solution.updates, values)
        return Answer(
            replace(advice, **own.facts()), own.strategy() if job.wants_strategy else None
        )

    def choose(self, *arguments: Any, **options: Any) -> NoReturn:
        raise InputError("hold'em hides the hands, so its moves depend on more than the position")
