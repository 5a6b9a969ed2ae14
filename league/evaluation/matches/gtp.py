"""A Go engine, as a player, over GTP."""

import json
from collections.abc import Mapping
from itertools import takewhile

import numpy as np

from league.agents.requests import Turn
from league.evaluation.matches.engine import EnginePlayer
from league.evaluation.matches.process import EngineError, EngineProcess
from league_envs import Game, InputError
from league_envs.games.go.game import Go
from league_envs.games.go.layout import BONUS, KOMI, MOVER
from league_envs.games.go.rulesets import describe, name_of

# It asks the engine to capture dead stones before it passes, so that none is left to be judged.
_CLEANUP = "kgs-genmove_cleanup"
_KGS_RULES = {"Chinese": "chinese", "Japanese": "japanese", "AGA": "aga", "NZ": "new_zealand"}


class GtpPlayer(EnginePlayer):
    """Each setting is sent as a command: level=1 as `level 1`."""

    game: Go
    protocol = "GTP"
    hint = "Check the command (GNU Go needs --mode gtp), or raise --timeout."

    def __init__(
        self, game: Game, command: str, settings: Mapping[str, str], timeout: float
    ) -> None:
        if not isinstance(game, Go):
            raise InputError(f"a GTP engine plays go, not {game.name}")
        self._told: list[str] = []  # The commands that made the engine's present board
        super().__init__(game, command, settings, timeout)

    def _greet(self, process: EngineProcess, seconds: float) -> None:
        self._told = []
        self.name = _command(process, "name", seconds) or self.name
        self._known = _command(process, "list_commands", seconds, may_fail=True).split()
        self._genmove = _CLEANUP if _CLEANUP in self._known else "genmove"
        _command(process, f"boardsize {self.game.size}", seconds)
        for key, value in self.settings.items():
            _command(process, f"{key} {value}", seconds)

    def _ask(self, process: EngineProcess, turn: Turn) -> str:
        commands, colour = self._commands(turn), "BW"[turn.seat]
        shared = len(self._told) if commands[: len(self._told)] == self._told else 0
        for command in commands[shared:]:
            _command(process, command, self.timeout)
        answer = _command(process, f"{self._genmove} {colour}", self.timeout)
        self._told = [*commands, f"play {colour} {answer.upper().replace('PASS', 'pass')}"]
        return answer

    def _commands(self, turn: Turn) -> list[str]:
        board = self.game.board
        start, earlier = self.game.rewind(self.game.replay(turn.position))
        colours = board.colours(start)
        moves = [(colours[point], int(point)) for point in np.flatnonzero(colours >= 0)]
        moves += enumerate([*earlier, *turn.branches], start=start[MOVER])
        plays = [f"play {'BW'[colour % 2]} {board.vertex(point)}" for colour, point in moves]
        rules = self._rule_commands(board.rules(start))
        komi = start[KOMI] / 2
        if rules:  # The engine does not know the stones to be a handicap.
            komi = board.komi(start) + start[board.layout.rules_at + BONUS]
        return [*rules, "clear_board", f"komi {komi:g}", *plays]

    def _rule_commands(self, rules: int) -> list[str]:
        """If the match names its rules, and the engine can be told them."""
        if self.game.named_rules is None:
            return []
        if "kata-set-rules" in self._known:
            return [f"kata-set-rules {json.dumps(describe(rules))}"]
        name = _KGS_RULES.get(name_of(rules))
        return [f"kgs-rules {name}"] if name and "kgs-rules" in self._known else []


def _command(process: EngineProcess, command: str, seconds: float, may_fail: bool = False) -> str:
    """The engine's answer. Chatter before it, such as a banner, is passed over."""
    process.send(command)
    lines = process.lines(seconds)
    head = next(line for line in lines if line.startswith(("=", "?")))
    answer = "\n".join([head[1:].strip(), *takewhile(bool, lines)]).strip()
    if head.startswith("?") and not may_fail:
        raise EngineError(f"it refused '{command}': {answer[:200]}")
    return answer
