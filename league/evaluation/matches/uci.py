"""A chess engine, as a player, over UCI."""

import re
from collections.abc import Mapping
from itertools import takewhile

from league.agents.requests import Turn
from league.evaluation.matches.engine import EnginePlayer
from league.evaluation.matches.process import EngineProcess
from league_base.errors import suggest
from league_envs import CHANCE, Game, InputError

LIMITS = ("movetime", "nodes", "depth")
DEFAULT_LIMIT = {"movetime": "100"}
_OPTION = re.compile(r"option\s+name\s+(.+?)\s+type\s+(\w+)(.*)")


class UciPlayer(EnginePlayer):
    """Settings are the `LIMITS` of each search, and the engine's own options."""

    protocol = "UCI"
    hint = "Check the command, or raise --timeout."

    def __init__(
        self, game: Game, command: str, settings: Mapping[str, str], timeout: float
    ) -> None:
        if game.name not in ("chess", "chess960"):
            raise InputError(f"a UCI engine plays chess or chess960, not {game.name}")
        limits = {key: value for key, value in settings.items() if key in LIMITS} or DEFAULT_LIMIT
        for key, value in limits.items():
            _require_within(key, value, 1, 10**12)
        self._go = "go " + " ".join(f"{key} {value}" for key, value in limits.items())
        self._thinking_seconds = int(limits.get("movetime", 0)) / 1000
        options = {key: value for key, value in settings.items() if key not in LIMITS}
        if game.name == "chess960":
            options["uci_chess960"] = "true"
        super().__init__(game, command, options, timeout)

    def _greet(self, process: EngineProcess, seconds: float) -> None:
        process.send("uci")
        offered = {}
        for line in takewhile(lambda line: line != "uciok", process.lines(seconds)):
            if line.startswith("id name "):
                self.name = line.removeprefix("id name ")
            elif option := _OPTION.fullmatch(line):
                offered[option[1].lower()] = option
        options = dict(self.settings)
        if "uci_elo" in options and "uci_limitstrength" in offered:
            options.setdefault("uci_limitstrength", "true")  # Without it the rating does nothing.
        for key, value in options.items():
            if key not in offered:
                remedy = suggest(key, [*offered, *LIMITS])
                raise InputError(f"{self.name} has no option '{key}'. {remedy}")
            process.send(f"setoption name {offered[key][1]} value {_checked(offered[key], value)}")
        process.send("ucinewgame")
        process.send("isready")
        next(line for line in process.lines(seconds) if line == "readyok")

    def _ask(self, process: EngineProcess, turn: Turn) -> str:
        process.send(self._position(turn))
        process.send(self._go)
        lines = process.lines(self._thinking_seconds + self.timeout)
        words = next(line for line in lines if line.startswith("bestmove")).split()
        return words[1] if len(words) > 1 else ""

    def _position(self, turn: Turn) -> str:
        game = self.game
        moves: list[str] = []
        start = state = game.replay(turn.position)
        for branch in turn.branches:
            is_deal = not moves and game.player(state[None])[0] == CHANCE
            moves += [] if is_deal else [game.format_move(state, branch)]
            state = game.play_on(game.after(state, branch))
            start = state if is_deal else start
        is_usual = turn.position is None and game.name == "chess"
        command = "position " + ("startpos" if is_usual else f"fen {game.format_position(start)}")
        return f"{command} moves {' '.join(moves)}" if moves else command


def _checked(option: re.Match[str], value: str) -> str:
    """Engines ignore a bad value in silence, which would spoil a match without a sign."""
    name, kind, details = option.groups()
    bounds = re.search(r"\bmin\s+(-?\d+)\s+max\s+(-?\d+)", details)
    if kind == "spin" and bounds:
        _require_within(name, value, int(bounds[1]), int(bounds[2]))
    if kind == "check" and value.lower() not in ("true", "false"):
        raise InputError(f"{name} is true or false, not '{value}'")
    return value.lower() if kind == "check" else value


def _require_within(name: str, value: str, least: int, most: int) -> None:
    if not re.fullmatch(r"-?[0-9]{1,18}", value) or not least <= int(value) <= most:
        raise InputError(f"{name} is a whole number from {least:,} to {most:,}, not '{value}'")
