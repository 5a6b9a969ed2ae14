"""A league as a UCI engine. One thread reads commands while another searches."""

import math
import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace

from league.agents.levels import LEVELS, Level
from league.agents.perfect.agent import SearchAgent
from league.agents.requests import TreeCache
from league.search.limits import Limits
from league.serving.thinking import Thinker, time_for_move
from league.serving.uci.commands import Go, Options, parse_go, parse_position
from league.serving.uci.search import Analysis, SearchThread
from league_base.arrays import State
from league_base.errors import InputError
from league_envs.core.game import MAX_HISTORY, TERMINAL, Game
from league_envs.games.chess.game import Chess, Chess960

_GREETING_PATIENCE = 3.0  # Seconds. Clients give `uci` little time, and `isready` plenty.


def check_plays_chess(game: Game) -> None:
    if not isinstance(game, Chess):
        raise InputError(f"UCI needs a league for chess or chess960; this one plays {game.spec}")


class UciEngine:
    def __init__(
        self, agent: SearchAgent, name: str, options: Options, say: Callable[[str], None]
    ) -> None:
        self._agent, self._name, self._options, self._say = agent, name, options, say
        self._output_lock = threading.Lock()
        self._setup: tuple[Chess, str, list[str]] | None = None
        self._state: State | None = None
        self._history: list[State] = []
        self._notations = {False: Chess(), True: Chess960(start=518)}
        self._search: SearchThread | None = None
        self._cache = TreeCache()
        self._warming = threading.Thread(target=self._warm_up, daemon=True)

    def run(self, commands: Iterable[str]) -> None:
        """Until `quit`. At the end of input, a search that has a limit is left to finish."""
        self._warming.start()
        try:
            for command in commands:
                if not self._obey(command.split()):
                    return
            self._wait()
        finally:
            self._stop([])
            self._wait()

    def _obey(self, words: list[str]) -> bool:
        handlers = {
            "uci": self._greet,
            "isready": self._get_ready,
            "setoption": self._set_option,
            "ucinewgame": self._new_game,
            "position": self._set_position,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._ponder_hit,
            "debug": lambda _: None,
            "register": lambda _: None,
        }
        # The protocol says to pass over unknown words and read on.
        for index, word in enumerate(word.lower().lstrip("\ufeff") for word in words):
            if word == "quit":
                return False
            if word in handlers:
                try:
                    handlers[word](words[index + 1 :])
                except InputError as error:
                    self._send(f"info string Error: {error}")
                return True
        if words:
            self._send(f"info string Error: unknown command '{words[0][:40]}'")
        return True

    def _greet(self, _: list[str]) -> None:
        self._warming.join(_GREETING_PATIENCE)
        identity = [f"id name {self._name}", "id author the selfplay-league project"]
        for line in [*identity, *self._options.declarations(), "uciok"]:
            self._send(line)

    def _get_ready(self, _: list[str]) -> None:
        self._warming.join()
        self._send("readyok")

    def _set_option(self, words: list[str]) -> None:
        if remark := self._options.set(words):
            self._send(f"info string {remark}")

    def _new_game(self, _: list[str]) -> None:
        self._cache = TreeCache()  # A search that still runs keeps the old one.

    def _set_position(self, words: list[str]) -> None:
        """A command that extends the last one costs only its new moves."""
        self._warming.join()
        setup, state, game = self._setup, self._state, self._notations[self._options.chess960]
        self._setup, self._state = (game, "", []), None  # A bad command leaves no position.
        start, moves = parse_position(words)
        if len(moves) > MAX_HISTORY:
            raise InputError(f"{len(moves):,} moves is past the limit of {MAX_HISTORY:,}")
        known = len(setup[2]) if setup else 0
        if state is None or setup != (game, start, moves[:known]):
            state, known = game.reopen(game.parse_position(start)), 0
            self._history = [state]
        for count, name in enumerate(moves[known:], start=known + 1):
            try:
                branch = game.null_moves.get(name) or game.parse_move(state, name)
                state = game.reopen(game.after(state, branch))
            except InputError as error:
                turn = game.name_turn(state, count)
                raise InputError(f"move '{name[:20]}' is illegal ({turn}): {error}") from None
            self._history.append(state)
        self._setup, self._state = (game, start, moves), state

    def _go(self, words: list[str]) -> None:
        """Every `go` is answered by one `bestmove`, so that the client never hangs."""
        self._wait()
        if self._setup is None:
            self._set_position(["startpos"])
        try:
            self._search = self._prepare(parse_go(words))
        except InputError as error:
            self._send(f"info string Error: {error}")
            waits = parse_go([word for word in words if word.lower() in ("infinite", "ponder")])
            self._search = SearchThread(waits, self._send)
        self._search.start()

    def _prepare(self, go: Go) -> SearchThread:
        options, state, game = self._options, self._state, self._notations[self._options.chess960]
        if state is None:
            raise InputError("there is no position; send a valid position command")
        if (player := int(game.player(state[None])[0])) == TERMINAL:
            self._send("info string there is no legal move")
            self._send(f"info depth 0 score {'mate' if game.payoff(state[None])[0] else 'cp'} 0")
            return SearchThread(go, self._send)
        allowed = [game.parse_move(state, name) for name in go.searchmoves]
        limits = _limits(go, player, options, self._agent.searcher.nodes_per_simulation)
        if go.clock(player) is not None and len(game.legal_moves(state)) == 1:
            limits.simulations = min(limits.simulations, 8 * self._agent.league.members)
        level = LEVELS[-1] if go.infinite else Level.of(options.level)
        searching = options.member, options.rule, options.megabytes, options.lines, level
        thinker = Thinker(self._agent, *searching, cache=self._cache).after(game, self._history)
        limits.simulations = thinker.limit(limits.simulations)
        if limits.simulations == math.inf and (limits.is_timed or limits.is_endless):
            # A count of nodes or plies keeps to one thread, and so gives the same answer each time.
            thinker = replace(thinker, threads=min(options.threads, os.cpu_count() or 1))
        find = Analysis(thinker, game, state, allowed or None, options.shows_wdl, self._send)
        return SearchThread(go, self._send, limits, find, most_pondered=thinker.limit(math.inf))

    def _stop(self, _: list[str]) -> None:
        if self._search:
            self._search.stop()

    def _ponder_hit(self, _: list[str]) -> None:
        if self._search:
            self._search.ponder_hit()

    def _wait(self) -> None:
        if self._search:
            if not self._search.ends_by_itself:
                self._search.stop()
            self._search.join()
            self._search = None

    def _warm_up(self) -> None:
        game = self._notations[False]
        Thinker(self._agent, rule=self._options.rule).warm_up(game.replay(None, "e2e4"))

    def _send(self, line: str) -> None:
        with self._output_lock:
            self._say(" ".join(line.split()))


def _limits(go: Go, player: int, options: Options, nodes_per_simulation: int) -> Limits:
    numbers, limits = go.numbers, Limits()
    if (clock := go.clock(player)) is not None:
        overhead = options.overhead_ms / 1000
        usual, limits.seconds = time_for_move(*clock, numbers.get("movestogo"), overhead)
        limits.target_seconds = usual
    limits.seconds = min(limits.seconds, numbers.get("movetime", math.inf) / 1000)
    counted = -(-numbers["nodes"] // nodes_per_simulation) if "nodes" in numbers else math.inf
    limits.simulations = min(options.simulations or math.inf, counted)
    limits.depth, limits.mate = (
        max(1, numbers[key]) if key in numbers else None for key in ("depth", "mate")
    )
    return Limits() if go.infinite else limits
