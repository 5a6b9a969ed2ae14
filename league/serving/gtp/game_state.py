"""The game as the controller has set it up, and the commands that change or count it."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from league.serving.gtp.protocol import Commands, parse_colour, parse_number, parse_whole_number
from league_base.arrays import State
from league_envs import InputError
from league_envs.games.go import sgf
from league_envs.games.go.board import Board, format_score
from league_envs.games.go.game import Go
from league_envs.games.go.layout import BLACK, DEAD_STONES_REMOVED, MOVER, NOBODY, WHITE
from league_envs.games.go.rulesets import CHINESE, UNNAMED, amend, describe, parse_rules
from league_envs.games.go.status import judge


class GameState:
    """`on_restart` is called whenever the history changes by more than a move."""

    def __init__(self, game: Go, captures_dead: bool, on_restart: Callable[[], None]) -> None:
        self._game, self._board, self._on_restart = game, game.board, on_restart
        self._captures_dead, self.is_cleaning_up = captures_dead, False
        self._komi, self._handicap = game.komi, 0
        self._session_rules = game.named_rules  # None until they are named
        self._rules = game.named_rules  # A loaded record's, or else the session's
        self.history = [game.replay()]
        judge(game.board.layout, self.state)  # Loads its kernel before any clock runs.
        self.commands: Commands = {
            "komi": self._set_komi,
            "get_komi": lambda: f"{self._komi:g}",
            "kgs-rules": self._set_rules,
            "kata-set-rules": self._kata_set_rules,
            "kata-set-rule": lambda rule, value: self._adopt(amend(self._in_force, {rule: value})),
            "kata-get-rules": lambda: json.dumps(describe(self._in_force), separators=(",", ":")),
            "play": self.play,
            "undo": self._undo,
            "fixed_handicap": self._fixed_handicap,
            "place_free_handicap": self._place_free_handicap,
            "set_free_handicap": self._set_free_handicap,
            "loadsgf": self._loadsgf,
            "showboard": lambda: "\n" + game.render(self.state),
            "final_score": self._final_score,
            "final_status_list": self._final_status_list,
        }

    @property
    def state(self) -> State:
        """Scores are whole numbers, so any komi between two of them picks the same winner."""
        komi = (math.floor(self._komi) + math.ceil(self._komi)) / 2
        state = self._board.with_komi(self.history[-1], max(-361, min(komi, 361)))
        rules, handicap = self._in_force, 0 if self._rules is None else self._handicap
        if self._captures_dead or self.is_cleaning_up:
            rules &= ~DEAD_STONES_REMOVED
        return self._board.with_rules(state, rules, handicap)

    @property
    def _in_force(self) -> int:
        return CHINESE if self._rules is None else self._rules

    def clear(self) -> None:
        self._rules, self._handicap = self._session_rules, 0
        self._set_history([self._game.replay()])

    def play(self, colour: str, vertex: str) -> None:
        """Until the rules are named, the controller's may allow a long cycle or a suicide."""
        move, state = (parse_colour(colour), self._board.parse_vertex(vertex)), self.state
        if self._rules is None:
            state = self._board.with_rules(state, UNNAMED[-1])
        try:
            self.history.append(self._board.place(state, *move))
        except InputError:
            raise InputError("illegal move") from None

    def _set_history(self, states: list[State]) -> None:
        self.history, self.is_cleaning_up = states, False
        self._on_restart()

    def _set_komi(self, komi: str) -> None:
        self._komi = parse_number(komi)

    def _set_rules(self, rules: str) -> None:
        self._adopt(parse_rules(rules))

    def _kata_set_rules(self, *words: str) -> None:
        """A name or JSON. KataGo's Chinese rules are those of tournaments, with simple ko."""
        text = " ".join(words)
        if text.startswith("{"):
            try:
                changes = json.loads(text)
            except (ValueError, RecursionError):
                raise InputError("syntax error: the rules are neither a name nor JSON") from None
            self._adopt(amend(DEAD_STONES_REMOVED, changes))
        else:
            changes = {"ko": "SIMPLE"} if text.lower() == "chinese" else {}
            self._adopt(amend(parse_rules(text), changes))

    def _adopt(self, rules: int) -> None:
        self._rules = self._session_rules = rules

    def _undo(self) -> None:
        if len(self.history) == 1:
            raise InputError("cannot undo")
        self._set_history(self.history[:-1])

    def _fixed_handicap(self, stones: str) -> str:
        try:
            points = self._board.handicap_points(parse_whole_number(stones))
        except InputError:
            raise InputError("invalid number of stones") from None
        return self._place_handicap(points)

    def _place_free_handicap(self, stones: str) -> str:
        return self._place_handicap(_free_handicap(self._board, parse_whole_number(stones)))

    def _place_handicap(self, points: list[int]) -> str:
        vertices = [self._board.vertex(point) for point in points]
        self._set_free_handicap(*vertices)
        return " ".join(vertices)

    def _set_free_handicap(self, *vertices: str) -> None:
        colours = self._board.colours(self.history[-1])
        if (colours != NOBODY).any():
            raise InputError("board not empty")
        points = {self._board.parse_vertex(vertex) for vertex in vertices} - {self._board.points}
        if len(points) != len(vertices) or not 2 <= len(points) < self._board.points:
            raise InputError("bad vertex list")
        colours[list(points)], self._handicap = BLACK, len(points)
        self._set_history([self._board.arrange(colours, WHITE, self._game.komi)])

    def _loadsgf(self, file: str, move_number: str | None = None) -> str:
        """Up to the position before that move."""
        try:
            root = sgf.parse_root(sgf.read_source(Path(file)))
            line, number = sgf.main_line(root), parse_whole_number(move_number or "0")
            moves = [at for at, node in enumerate(line) if node.get_raw_move()[0]]
            if 0 < number <= len(moves):
                line = line[: max(moves[number - 1], 1)]
            komi = self._board.komi(self.state)
            states = sgf.states_along(self._board, line, komi, self._session_rules)
        except InputError as error:
            raise InputError(f"cannot load file: {error}") from None
        self._set_history(states)
        self._komi, self._handicap = self._board.komi(states[-1]), sgf.handicap_of(root)
        self._rules = sgf.rules_of(root, self._session_rules)
        return "white" if states[-1][MOVER] == WHITE else "black"

    def _final_status_list(self, status: str) -> str:
        if status.lower() not in ("alive", "dead", "seki"):
            raise InputError("syntax error: a status is alive, dead or seki")
        found = judge(self._board.layout, self.state)
        dead, seki = found.dead, found.seki & ~found.dead
        chosen = {"alive": ~dead & ~seki, "dead": dead, "seki": seki}[status.lower()]
        chosen &= self._board.colours(self.history[-1]) != NOBODY
        return " ".join(map(self._board.vertex, np.flatnonzero(chosen).tolist()))

    def _final_score(self) -> str:
        found = judge(self._board.layout, self.state)
        if not found.is_countable:
            raise InputError("cannot score")
        return format_score(found.scores[BLACK] - found.scores[WHITE] - self._komi)


def _free_handicap(board: Board, stones: int) -> list[int]:
    """The fixed points first. Each further stone goes where there is most room."""
    if not 2 <= stones < board.points:
        raise InputError("invalid number of stones")
    points: list[int] = []
    for fixed in (2, 3, 4, 5, 6, 7, 8, 9)[: stones - 1]:
        with suppress(InputError):  # This board has no place for so many.
            points = board.handicap_points(fixed)
    places = np.stack(np.divmod(np.arange(board.points), board.size), axis=1)
    from_edge = np.minimum(places, board.size - 1 - places).min(axis=1)
    while len(points) < stones:
        apart = np.linalg.norm(places[:, None] - places[points], axis=2).min(axis=1, initial=99)
        points.append(int(np.minimum(apart, 1.5 * from_edge + 0.5).argmax()))
    return points
