"""A Go league as an engine that speaks GTP version 2."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from league.agents.levels import LEVELS, Level
from league.search.limits import Limits
from league.serving.gtp.analysis import Request, kata_info, leela_info, parse_request
from league.serving.gtp.clock import Clock
from league.serving.gtp.game_state import GameState
from league.serving.gtp.pass_and_resign import Manners, is_late, is_time_to_pass
from league.serving.gtp.protocol import Conversation, parse_colour, parse_number, parse_whole_number
from league.serving.thinking import Thinker, Thought
from league_base.arrays import State
from league_envs import InputError
from league_envs.games.go.game import Go
from league_envs.games.go.layout import DEAD_STONES_REMOVED, MOVER, NOBODY, PASSES
from league_envs.games.go.status import judge

DEFAULT_SIMULATIONS = 1600  # For a move with no clock
_LEELA_ZERO = "0.17"  # Lizzie reads the first word of `version` as Leela Zero's, and needs 0.15.

Report = Callable[[Thought], None]


class GtpEngine:
    """Each command is a method that takes its arguments as text, and may return its answer."""

    def __init__(
        self,
        game: Go,
        thinker: Thinker,
        version: str,
        simulations: int | None = None,
        manners: Manners | None = None,
    ) -> None:
        self._game, self._board, self._thinker = game, game.board, thinker
        self._simulations, self._clock, self._manners = simulations, Clock(), manners or Manners()
        self._position = GameState(
            game, self._manners.captures_dead, lambda: self._manners.start_again()
        )
        self._commands: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: "league",
            "version": lambda: f"{_LEELA_ZERO} compatible, release {version}",
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": lambda: None,
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            **self._position.commands,
            "genmove": self._genmove,
            "kgs-genmove_cleanup": self._clean_up,
            "reg_genmove": self._suggest,
            "lz-analyze": partial(self._analyze, False),
            "kata-analyze": partial(self._analyze, True),
            "lz-genmove_analyze": partial(self._genmove_analyze, False),
            "kata-genmove_analyze": partial(self._genmove_analyze, True),
            "time_settings": self._time_settings,
            "kgs-time_settings": self._kgs_time_settings,
            "time_left": self._time_left,
            "league-member": self._set_member,
            "league-rule": self._set_rule,
            "league-simulations": self._set_simulations,
            "league-level": self._set_level,
            "league-resign": self._set_resign,
        }
        self._conversation = Conversation(self._commands)

    def run(self, lines: Iterable[str], say: Callable[[str], None]) -> None:
        self._conversation.run(lines, say)

    def _boardsize(self, size: str) -> None:
        if parse_number(size) != self._game.size:
            raise InputError("unacceptable size")
        self._clear_board()

    def _clear_board(self) -> None:
        self._position.clear()
        self._thinker.cache.take()
        self._clock = Clock(self._clock.main, self._clock.period, self._clock.stones)

    # Thinking

    def _genmove(self, colour: str) -> str:
        return self._make(colour, self._choose(parse_colour(colour)))

    def _suggest(self, colour: str) -> str:
        """For regression tests, so no tree is taken over or left behind."""
        self._thinker.cache.take()
        move = self._choose(parse_colour(colour))
        self._thinker.cache.take()
        return move

    def _clean_up(self, colour: str) -> str:
        """The dead stones are in dispute, so whatever the players now leave is alive."""
        mover, self._position.is_cleaning_up = parse_colour(colour), True
        return self._make(colour, self._choose(mover))

    def _make(self, colour: str, move: str) -> str:
        if move != "resign":
            self._position.play(colour, move)
        return move

    def _choose(
        self, colour: int, request: Request | None = None, report: Report | None = None
    ) -> str:
        limits, state = self._limits(colour), self._board.resume(self._position.state, colour)
        late = is_late(self._game, state)
        judgement = judge(self._board.layout, state) if late or state[PASSES] else None
        self._conversation.watch(limits)
        best = self._think(self._thinker, state, limits, request, report).lines[0]
        self._clock.spend(colour, limits.elapsed)
        may_resign = late and not self._position.is_cleaning_up
        if self._manners.resigns(state, best.value, judgement if may_resign else None):
            return "resign"
        removes_dead = self._board.rules(state) & DEAD_STONES_REMOVED
        if judgement and removes_dead and is_time_to_pass(state, best.value, judgement):
            return "pass"
        return self._board.vertex(best.moves[0])

    def _limits(self, colour: int) -> Limits:
        empty_points = int((self._board.colours(self._position.state) == NOBODY).sum())
        limits = Limits(self._clock.allowance(colour, moves_left=empty_points // 2))
        if self._simulations or not self._clock.is_running(colour):
            limits.simulations = self._simulations or DEFAULT_SIMULATIONS
        limits.simulations = self._thinker.limit(limits.simulations)
        return limits

    def _think(
        self,
        thinker: Thinker,
        state: State,
        limits: Limits,
        request: Request | None,
        report: Report | None,
    ) -> Thought:
        """If every move is banned, none is."""
        allowed = None
        if request:
            legal = set(self._game.legal_moves(state).values())
            allowed = legal - request.banned if request.banned else None
            thinker = replace(thinker, lines=len(legal), report_seconds=request.interval)
        thinker = thinker.after(self._game, [*self._position.history[:-1], state])
        thought = thinker.think(state, limits, allowed or None, report)
        if report:
            report(thought)
        return thought

    def _analyze(self, is_kata: bool, *words: str) -> None:
        """At full strength, until the next line of input."""
        request, report = self._request(is_kata, words)
        state, limits = self._board.resume(self._position.state, request.colour), Limits()
        thinker = replace(self._thinker, level=LEVELS[-1])
        self._conversation.watch(limits, is_interruptible=True)
        self._think(thinker, state, limits, request, report)
        self._conversation.await_interruption()

    def _genmove_analyze(self, is_kata: bool, *words: str) -> str:
        request, report = self._request(is_kata, words)
        move = self._choose(request.colour, request, report)
        return f"play {self._make('bw'[request.colour], move)}"

    def _request(self, is_kata: bool, words: Sequence[str]) -> tuple[Request, Report]:
        board, state = self._board, self._position.state
        request = parse_request(board, words, int(state[MOVER]))
        info = partial(leela_info, board, request)
        if is_kata:
            ownership = (
                judge(board.layout, state).ownership if "ownership" in request.flags else None
            )
            info = partial(kata_info, board, request, ownership=ownership)
        return request, lambda thought: self._conversation.stream(info(thought))

    # Settings

    def _time_settings(self, main: str, period: str, stones: str) -> None:
        self._clock = Clock(parse_number(main), parse_number(period), parse_whole_number(stones))

    def _kgs_time_settings(
        self, system: str, main: str = "0", period: str = "0", count: str = "0"
    ) -> None:
        if system.lower() not in ("none", "absolute", "byoyomi", "canadian"):
            raise InputError("syntax error: a system is none, absolute, byoyomi or canadian")
        self._time_settings(main, period, "1" if system.lower() == "byoyomi" else count)

    def _time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clock.correct(parse_colour(colour), parse_number(seconds), parse_whole_number(stones))

    def _set_member(self, member: str) -> None:
        number = None if member.lower() == "selector" else parse_whole_number(member)
        if number is not None:
            self._thinker.agent.league.check_member(number)
        self._thinker = replace(self._thinker, member=number)

    def _set_rule(self, rule: str) -> None:
        self._thinker = replace(self._thinker, rule=self._thinker.agent.check_rule(rule))

    def _set_simulations(self, simulations: str) -> None:
        number = parse_whole_number(simulations)
        self._simulations = self._thinker.agent.check_simulations(number) if number else None

    def _set_level(self, level: str) -> None:
        self._thinker = replace(self._thinker, level=Level.of(parse_whole_number(level)))

    def _set_resign(self, chance: str) -> None:
        self._manners = replace(self._manners, resign_below=parse_number(chance))
