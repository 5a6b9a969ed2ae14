"""A Go league as an engine that speaks GTP version 2."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from league.agents.levels import LEVELS, Level
from league.search.limits import Limits
from league.serving.gtp.analysis import Request, kata_info, leela_info, parse_request
from league.serving.gtp.clock import Clock
from league.serving.gtp.handicap import free_handicap
from league.serving.gtp.pass_and_resign import Manners, is_late, is_pass_a_blunder, is_time_to_pass
from league.serving.gtp.protocol import Conversation, parse_colour, parse_number, parse_whole_number
from league.serving.thinking import Thinker, Thought
from league_base.arrays import State
from league_envs import InputError
from league_envs.core.game import PAD
from league_envs.games.go import sgf
from league_envs.games.go.board import NOBODY
from league_envs.games.go.game import Go
from league_envs.games.go.layout import AREA, BLACK, KOMI, MOVER, PASSES, WHITE
from league_envs.games.go.status import judge

DEFAULT_SIMULATIONS = 1600  # For a move with no clock
_SECONDS_TO_JUDGE = 0.003  # For each point. With less time, only a pass calls for a judgement.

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
        self._simulations, self._komi, self._clock = simulations, game.komi, Clock()
        self._manners, self._is_cleaning_up = manners or Manners(), False
        self._history: list[State] = [game.initial()[0]]
        self._commands: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: "league",
            "version": lambda: version,
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": lambda: None,
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            "komi": self._set_komi,
            "play": self._play,
            "genmove": self._genmove,
            "kgs-genmove_cleanup": self._clean_up,
            "reg_genmove": self._suggest,
            "lz-analyze": partial(self._analyze, False),
            "kata-analyze": partial(self._analyze, True),
            "lz-genmove_analyze": partial(self._genmove_analyze, False),
            "kata-genmove_analyze": partial(self._genmove_analyze, True),
            "undo": self._undo,
            "fixed_handicap": self._fixed_handicap,
            "place_free_handicap": self._place_free_handicap,
            "set_free_handicap": self._set_free_handicap,
            "loadsgf": self._loadsgf,
            "showboard": lambda: "\n" + game.render(self._state),
            "final_score": self._final_score,
            "final_status_list": self._final_status_list,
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

    @property
    def _state(self) -> State:
        """Areas are whole numbers, so any komi between two of them picks the same winner."""
        komi = (math.floor(self._komi) + math.ceil(self._komi)) / 2
        return self._board.with_komi(self._history[-1], max(-361, min(komi, 361)))

    # The board

    def _boardsize(self, size: str) -> None:
        if parse_number(size) != self._game.size:
            raise InputError("unacceptable size")
        self._clear_board()

    def _clear_board(self) -> None:
        self._set_history([self._game.initial()[0]])
        self._thinker.cache.take()
        self._clock = Clock(self._clock.main, self._clock.period, self._clock.stones)

    def _set_history(self, states: list[State]) -> None:
        self._history, self._is_cleaning_up = states, False
        self._manners.start_again()

    def _set_komi(self, komi: str) -> None:
        self._komi = parse_number(komi)

    def _play(self, colour: str, vertex: str) -> None:
        move = parse_colour(colour), self._board.parse_vertex(vertex)
        try:
            self._history.append(self._board.place(self._state, *move))
        except InputError:
            raise InputError("illegal move") from None

    def _undo(self) -> None:
        if len(self._history) == 1:
            raise InputError("cannot undo")
        self._set_history(self._history[:-1])

    def _fixed_handicap(self, stones: str) -> str:
        try:
            points = self._board.handicap_points(parse_whole_number(stones))
        except InputError:
            raise InputError("invalid number of stones") from None
        return self._place_handicap(points)

    def _place_free_handicap(self, stones: str) -> str:
        return self._place_handicap(free_handicap(self._board, parse_whole_number(stones)))

    def _place_handicap(self, points: list[int]) -> str:
        vertices = [self._board.vertex(point) for point in points]
        self._set_free_handicap(*vertices)
        return " ".join(vertices)

    def _set_free_handicap(self, *vertices: str) -> None:
        colours = self._board.colours(self._state)
        if (colours != NOBODY).any():
            raise InputError("board not empty")
        points = {self._board.parse_vertex(vertex) for vertex in vertices} - {self._board.points}
        if len(points) != len(vertices) or not 2 <= len(points) < self._board.points:
            raise InputError("bad vertex list")
        colours[list(points)] = BLACK
        self._set_history([self._board.arrange(colours, WHITE, self._game.komi)])

    def _loadsgf(self, file: str, move_number: str | None = None) -> str:
        """Up to the position before that move."""
        try:
            line = sgf.main_line(sgf.parse_root(sgf.read_source(Path(file))))
            moves = [at for at, node in enumerate(line) if sgf.move_of(self._board, node)]
            if move_number is not None and 0 < (number := parse_whole_number(move_number)) <= len(
                moves
            ):
                line = line[: max(moves[number - 1], 1)]
            states = sgf.states_along(self._board, line, self._state[KOMI] / 2)
        except InputError as error:
            raise InputError(f"cannot load file: {error}") from None
        self._set_history(states)
        self._komi = float(states[-1][KOMI] / 2)
        return "white" if self._game.player(states[-1][None])[0] == WHITE else "black"

    # The count

    def _final_status_list(self, status: str) -> str:
        if status.lower() not in ("alive", "dead", "seki"):
            raise InputError("syntax error: a status is alive, dead or seki")
        stones = self._board.colours(self._state) != NOBODY
        dead = seki = np.zeros_like(stones)
        if not self._counts_every_stone:
            dead, seki, *_ = judge(self._game, self._state)
        chosen = {"alive": stones & ~dead & ~seki, "dead": dead, "seki": seki}[status.lower()]
        return " ".join(map(self._board.vertex, np.flatnonzero(chosen).tolist()))

    def _final_score(self) -> str:
        state = self._state
        area = state[AREA] if self._counts_every_stone else judge(self._game, state).owners.sum()
        lead = float(area) - self._komi
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"

    @property
    def _counts_every_stone(self) -> bool:
        return self._manners.captures_dead or self._is_cleaning_up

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
        mover, self._is_cleaning_up = parse_colour(colour), True
        return self._make(colour, self._choose(mover))

    def _make(self, colour: str, move: str) -> str:
        if move != "resign":
            self._play(colour, move)
        return move

    def _choose(
        self, colour: int, request: Request | None = None, report: Report | None = None
    ) -> str:
        budget, state = self._budget(colour), self._board.resume(self._state, colour)
        late, judgement = is_late(self._game, state), None
        if state[PASSES] or (late and budget.seconds > _SECONDS_TO_JUDGE * self._board.points):
            judgement = judge(self._game, state)
        counted = None if self._counts_every_stone else judgement
        banned = set(request.banned if request else ())
        if counted and is_pass_a_blunder(state, counted):
            banned.add(self._board.points)
        self._conversation.watch(budget)
        best = self._think(self._thinker, state, budget, banned, request, report).lines[0]
        self._clock.spend(colour, budget.elapsed)
        may_resign = late and not self._is_cleaning_up
        if self._manners.resigns(state, best.value, judgement if may_resign else None):
            return "resign"
        if counted and is_time_to_pass(state, best.value, counted):
            return "pass"
        return self._board.vertex(best.moves[0])

    def _budget(self, colour: int) -> Limits:
        empty_points = int((self._board.colours(self._state) == NOBODY).sum())
        budget = Limits(self._clock.allowance(colour, moves_left=empty_points // 2))
        if self._simulations or not self._clock.is_running(colour):
            budget.simulations = self._simulations or DEFAULT_SIMULATIONS
        budget.simulations = self._thinker.limit(budget.simulations)
        return budget

    def _think(
        self,
        thinker: Thinker,
        state: State,
        budget: Limits,
        banned: set[int],
        request: Request | None,
        report: Report | None,
    ) -> Thought:
        """If every move is banned, none is."""
        legal = self._game.legal(state[None])[0]
        allowed = set(legal[legal != PAD].tolist()) - banned if banned else None
        if request:
            thinker = replace(thinker, lines=len(legal), report_seconds=request.interval)
        thinker = thinker.after(self._game, [*self._history[:-1], state])
        thought = thinker.think(state, budget, allowed or None, report)
        if report:
            report(thought)
        return thought

    def _analyze(self, is_kata: bool, *words: str) -> None:
        """At full strength, until the next line of input."""
        request, report = self._request(is_kata, words)
        state, budget = self._board.resume(self._state, request.colour), Limits()
        thinker = replace(self._thinker, level=LEVELS[-1])
        self._conversation.watch(budget, is_interruptible=True)
        self._think(thinker, state, budget, request.banned, request, report)
        self._conversation.await_interruption()

    def _genmove_analyze(self, is_kata: bool, *words: str) -> str:
        request, report = self._request(is_kata, words)
        move = self._choose(request.colour, request, report)
        return f"play {self._make('bw'[request.colour], move)}"

    def _request(self, is_kata: bool, words: Sequence[str]) -> tuple[Request, Report]:
        request, board = parse_request(self._board, words, int(self._state[MOVER])), self._board
        info = partial(leela_info, board, request)
        if is_kata:
            is_wanted = "ownership" in request.flags
            ownership = judge(self._game, self._state).ownership if is_wanted else None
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
