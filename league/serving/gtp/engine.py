"""A Go league as an engine that speaks GTP version 2."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from league.serving.gtp.clock import Clock
from league.serving.thinking import Thinker
from league.team.timed_search import Budget
from league_envs import InputError
from league_envs._util.arrays import State
from league_envs._util.files import read_text
from league_envs.games.go import sgf
from league_envs.games.go.board import NOBODY, format_score
from league_envs.games.go.game import Go
from league_envs.games.go.layout import BLACK, KOMI, WHITE

DEFAULT_SIMULATIONS = 1600  # For a move with no clock
_COLOURS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}


class GtpEngine:
    """Each command is a method that takes its arguments as text, and may return its answer."""

    def __init__(
        self, game: Go, thinker: Thinker, version: str, simulations: int | None = None
    ) -> None:
        self._game, self._board, self._thinker = game, game.board, thinker
        self._simulations, self._komi, self._clock = simulations, game.komi, Clock()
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
            "kgs-genmove_cleanup": self._genmove,  # Its rules already count dead stones.
            "reg_genmove": lambda colour: self._board.vertex(self._think(_colour(colour))),
            "undo": self._undo,
            "fixed_handicap": self._fixed_handicap,
            "place_free_handicap": self._fixed_handicap,
            "set_free_handicap": self._set_free_handicap,
            "loadsgf": self._loadsgf,
            "showboard": lambda: "\n" + game.render(self._state),
            "final_score": lambda: format_score(self._state),
            "final_status_list": self._final_status_list,
            "time_settings": self._time_settings,
            "kgs-time_settings": self._kgs_time_settings,
            "time_left": self._time_left,
            "league-member": self._set_member,
            "league-rule": self._set_rule,
            "league-simulations": self._set_simulations,
        }

    def run(self, lines: Iterable[str], say: Callable[[str], None]) -> None:
        """Answer each command, until `quit` or the end of input."""
        for line in lines:
            words = re.sub(r"[\0-\x08\x0a-\x1f\x7f\ufeff]", "", line).partition("#")[0].split()
            if not words:
                continue
            number = words.pop(0) if re.fullmatch("[0-9]+", words[0]) else ""
            name, *arguments = words or [""]
            try:
                say(f"={number} {self._execute(name.lower(), arguments) or ''}\n")
            except InputError as error:
                say(f"?{number} {error}\n")
            if name.lower() == "quit":
                return

    def _execute(self, name: str, arguments: list[str]) -> str | None:
        if name not in self._commands:
            raise InputError("unknown command")
        signature = inspect.signature(self._commands[name])
        try:
            signature.bind(*arguments)
        except TypeError:
            wanted = " ".join(signature.parameters).upper() or "no arguments"
            raise InputError(f"syntax error: {name} takes {wanted}") from None
        return self._commands[name](*arguments)

    @property
    def _state(self) -> State:
        return self._board.with_komi(self._history[-1], self._komi)

    # The board

    def _boardsize(self, size: str) -> None:
        if _number(size) != self._game.size:
            raise InputError("unacceptable size")
        self._clear_board()

    def _clear_board(self) -> None:
        self._history = [self._game.initial()[0]]
        self._clock = Clock(self._clock.main, self._clock.period, self._clock.stones)

    def _set_komi(self, komi: str) -> None:
        self._komi = self._board.with_komi(self._state, _number(komi))[KOMI] / 2

    def _play(self, colour: str, vertex: str) -> None:
        move = _colour(colour), self._board.parse_vertex(vertex)
        try:
            self._history.append(self._board.place(self._state, *move))
        except InputError:
            raise InputError("illegal move") from None

    def _undo(self) -> None:
        if len(self._history) == 1:
            raise InputError("cannot undo")
        self._history.pop()

    def _fixed_handicap(self, stones: str) -> str:
        try:
            points = self._board.handicap_points(_whole_number(stones))
        except InputError:
            raise InputError("invalid number of stones") from None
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
        self._history = [self._board.arrange(colours, WHITE, self._komi)]

    def _loadsgf(self, file: str, move_number: str | None = None) -> str:
        """Up to the position before that move."""
        try:
            line = sgf.main_line(sgf.parse_root(read_text(Path(file), sgf.MAX_MEGABYTES)))
            moves = [at for at, node in enumerate(line) if sgf.move_of(self._board, node)]
            if move_number is not None and 0 < (number := _whole_number(move_number)) <= len(moves):
                line = line[: max(moves[number - 1], 1)]
            states = sgf.states_along(self._board, line, self._komi)
        except InputError as error:
            raise InputError(f"cannot load file: {error}") from None
        self._history, self._komi = states, states[-1][KOMI] / 2
        return "white" if self._game.player(states[-1][None])[0] == WHITE else "black"

    def _final_status_list(self, status: str) -> str:
        """Under these rules every stone on the board is alive."""
        if status.lower() not in ("alive", "dead", "seki"):
            raise InputError("syntax error: a status is alive, dead or seki")
        stones = np.flatnonzero(self._board.colours(self._state) != NOBODY).tolist()
        return " ".join(map(self._board.vertex, stones)) if status.lower() == "alive" else ""

    # Thinking

    def _genmove(self, colour: str) -> str:
        vertex = self._board.vertex(self._think(_colour(colour)))
        self._play(colour, vertex)
        return vertex

    def _think(self, colour: int) -> int:
        budget = Budget()
        state = self._board.resume(self._state, colour)
        empty_points = int((self._board.colours(state) == NOBODY).sum())
        budget.seconds = self._clock.allowance(colour, moves_left=empty_points // 2)
        if self._simulations or not self._clock.is_running(colour):
            budget.simulations = self._simulations or DEFAULT_SIMULATIONS
        thinker = self._thinker.after(self._thinker.agent.game, [*self._history[:-1], state])
        action = thinker.think(state, budget).lines[0].branches[0]
        self._clock.spend(colour, budget.elapsed)
        return action

    def _time_settings(self, main: str, period: str, stones: str) -> None:
        self._clock = Clock(_number(main), _number(period), _whole_number(stones))

    def _kgs_time_settings(
        self, system: str, main: str = "0", period: str = "0", count: str = "0"
    ) -> None:
        if system.lower() not in ("none", "absolute", "byoyomi", "canadian"):
            raise InputError("syntax error: a system is none, absolute, byoyomi or canadian")
        self._time_settings(main, period, "1" if system.lower() == "byoyomi" else count)

    def _time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clock.correct(_colour(colour), _number(seconds), _whole_number(stones))

    def _set_member(self, member: str) -> None:
        number = None if member.lower() == "selector" else _whole_number(member)
        if number is not None:
            self._thinker.agent.league.check_member(number)
        self._thinker = replace(self._thinker, member=number)

    def _set_rule(self, rule: str) -> None:
        self._thinker = replace(self._thinker, rule=self._thinker.agent.check_rule(rule))

    def _set_simulations(self, simulations: str) -> None:
        number = _whole_number(simulations)
        self._simulations = self._thinker.agent.check_simulations(number) if number else None


def _colour(text: str) -> int:
    if text.lower() not in _COLOURS:
        raise InputError("syntax error: a colour is black or white")
    return _COLOURS[text.lower()]


def _number(text: str) -> float:
    if not re.fullmatch(r"[-+]?([0-9]{1,12}\.?[0-9]*|\.[0-9]+)", text):
        raise InputError(f"syntax error: '{text[:40]}' is not a number")
    return float(text)


def _whole_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,12}", text):
        raise InputError(f"syntax error: '{text[:40]}' is not a whole number")
    return int(text)
