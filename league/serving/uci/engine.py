"""A league as a UCI engine. One thread reads commands while another searches."""

import math
import threading
from collections.abc import Callable, Iterable
from functools import partial

from league.serving.thinking import Line, Thinker, Thought, seconds_for_move
from league.serving.uci.commands import Go, Options, parse_go, parse_position
from league.team.agent import Agent
from league.team.timed_search import Budget
from league_envs._util.arrays import State
from league_envs._util.errors import InputError
from league_envs.core.game import MAX_HISTORY, TERMINAL, Game
from league_envs.games.chess.game import Chess, Chess960

_SIMULATIONS_AT_DEPTH_0 = 32  # MCTS has no depth, so each doubling of the search counts as one.
_GREETING_PATIENCE = 3.0  # Seconds. Clients give `uci` little time, and `isready` plenty.


def check_plays_chess(game: Game) -> None:
    if not isinstance(game, Chess):
        raise InputError(f"UCI needs a league for chess or chess960; this one plays {game.spec}")


class UciEngine:
    def __init__(
        self, agent: Agent, name: str, options: Options, say: Callable[[str], None]
    ) -> None:
        self._agent, self._name, self._options, self._say = agent, name, options, say
        self._output_lock = threading.Lock()
        self._setup: tuple[Chess, str, list[str]] | None = None
        self._state: State | None = None
        self._history: list[State] = []
        self._notations = {False: Chess(), True: Chess960(start=518)}
        self._search: _Search | None = None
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
            "setoption": self._options.set,
            "ucinewgame": lambda _: None,  # Nothing is kept from one search to the next.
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
        for name in moves[known:]:
            try:
                state = game.reopen(game.after(state, game.parse_move(state, name)))
            except InputError as error:
                raise InputError(f"move '{name[:20]}' is illegal: {error}") from None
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
            self._send("bestmove 0000")
            return
        self._search.start()

    def _prepare(self, go: Go) -> "_Search":
        options, state, game = self._options, self._state, self._notations[self._options.chess960]
        if state is None:
            raise InputError("there is no position; send a valid position command")
        if (player := int(game.player(state[None])[0])) == TERMINAL:
            raise InputError("there is no legal move")
        allowed = [game.parse_move(state, name) for name in go.searchmoves]
        limits = _budget(go, player, options)
        if go.clock(player) is not None and len(game.legal_moves(state)) == 1:
            limits.simulations = min(limits.simulations, 8 * self._agent.league.members)
        thinker = Thinker(
            self._agent, options.member, options.rule, options.megabytes, options.lines
        ).after(game, self._history)
        return _Search(thinker, game, state, allowed or None, go, limits, self._send)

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
        Thinker(self._agent).warm_up(game.replay(None, "e2e4"))

    def _send(self, line: str) -> None:
        with self._output_lock:
            self._say(" ".join(line.split()))


class _Search(threading.Thread):
    """One `go`. While it ponders or is infinite, it has no limit and keeps its move to itself."""

    def __init__(
        self,
        thinker: Thinker,
        game: Chess,
        state: State,
        allowed: list[int] | None,
        go: Go,
        limits: Budget,
        send: Callable[[str], None],
    ) -> None:
        super().__init__(daemon=True)
        self._game, self._state, self._limits, self._send = game, state, limits, send
        self._is_infinite = go.infinite or min(limits.seconds, limits.simulations) == math.inf
        self._budget, self._may_answer = Budget(), threading.Event()
        self._think = partial(thinker.think, state, self._budget, allowed, self._report)
        if not go.ponder:
            self.ponder_hit()

    @property
    def ends_by_itself(self) -> bool:
        return self._may_answer.is_set()

    def ponder_hit(self) -> None:
        """The limits start now."""
        if not self._is_infinite and not self.ends_by_itself:
            self._budget.seconds = self._budget.elapsed + self._limits.seconds
            self._budget.simulations = self._limits.simulations
            self._may_answer.set()

    def stop(self) -> None:
        self._budget.is_stopped = True
        self._may_answer.set()

    def run(self) -> None:
        names = ["0000"]
        try:
            thought = self._think()
            self._report(thought)
            self._send(f"info string member {thought.member}")
            names = self._names(thought.lines[0])
            self._may_answer.wait()
        finally:
            self._send("bestmove " + " ponder ".join(names[:2]))

    def _report(self, thought: Thought) -> None:
        seconds, nodes = self._budget.elapsed, thought.simulations
        depth = max(1, (nodes // _SIMULATIONS_AT_DEPTH_0).bit_length() - 1)
        for rank, line in enumerate(thought.lines, start=1):
            self._send(
                f"info depth {depth} seldepth {len(line.branches)} multipv {rank} "
                f"score {format_score(line)} nodes {nodes} nps {round(nodes / max(seconds, 1e-3))} "
                f"hashfull {int(1000 * thought.memory_share)} time {round(1000 * seconds)} "
                f"pv {' '.join(self._names(line))}"
            )

    def _names(self, line: Line) -> list[str]:
        state, names = self._state, []
        for branch in line.branches:
            names.append(self._game.format_move(state, branch))
            state = self._game.after(state, branch)
        return names


def format_score(line: Line) -> str:
    """A proven mate in moves, or centipawns on Elo's scale: +400 expects ten points in eleven."""
    if line.proof and line.value:
        return f"mate {int(math.copysign((line.proof + 1) // 2, line.value))}"
    value = max(-0.9999, min(0.9999, line.value))
    return f"cp {round(400 * math.log10((1 + value) / (1 - value)))}"


def _budget(go: Go, player: int, options: Options) -> Budget:
    seconds, simulations = [math.inf], [options.simulations or math.inf]
    overhead = options.overhead_ms / 1000
    if (clock := go.clock(player)) is not None:
        seconds.append(seconds_for_move(*clock, go.numbers.get("movestogo"), overhead))
    if "movetime" in go.numbers:
        seconds.append(go.numbers["movetime"] / 1000)
    if "nodes" in go.numbers:
        simulations.append(go.numbers["nodes"])
    if "depth" in go.numbers:
        simulations.append(_SIMULATIONS_AT_DEPTH_0 << max(0, min(go.numbers["depth"], 30)))
    if "mate" in go.numbers:
        simulations.append(1 << 40)  # Until a proof, or until memory is full.
    return Budget(min(seconds), min(simulations))
