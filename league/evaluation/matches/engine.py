"""What the UCI and GTP clients share: a failure costs one game, and then the engine restarts."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from league.agents.requests import Turn
from league.evaluation.matches.players import Concession, Player
from league.evaluation.matches.process import EngineError, EngineProcess, split_command
from league_envs import Game, InputError


class EnginePlayer(Player):
    """One process serves all the games in play, and is told the whole game at each turn."""

    protocol: str
    hint: str  # for a program that does not start

    def __init__(
        self, game: Game, command: str, settings: Mapping[str, str], timeout: float
    ) -> None:
        self.game, self.settings, self.timeout = game, settings, timeout
        self.name = command
        self._arguments = split_command(command)
        self._process: EngineProcess | None = None
        try:
            self._start()
        except EngineError as error:
            self._stop(patience=0)
            raise InputError(
                f"'{command}' did not start as a {self.protocol} engine: {error}. {self.hint}"
            ) from None
        except BaseException:
            self._stop(patience=0)
            raise

    @abstractmethod
    def _greet(self, process: EngineProcess, seconds: float) -> None:
        """Shake hands with a new process, and apply the settings."""

    @abstractmethod
    def _ask(self, process: EngineProcess, turn: Turn) -> str:
        """The engine's move, as it wrote it."""

    def choose(self, turns: Sequence[Turn]) -> list[int | Concession]:
        return [self._choose_one(turn) for turn in turns]

    def close(self) -> None:
        self._stop(patience=2)

    def _choose_one(self, turn: Turn) -> int | Concession:
        try:
            answer = self._ask(self._process or self._start(), turn)
        except EngineError as error:
            self._stop(patience=0)
            return Concession(str(error))
        if answer.lower() == "resign":
            return Concession("it resigned", is_fault=False)
        try:
            return self.game.parse_move(turn.state, answer)
        except InputError:
            return Concession(f"it played the illegal move '{answer[:40]}'")

    def _start(self) -> EngineProcess:
        self._process = EngineProcess(self._arguments)
        self._greet(self._process, 2 * self.timeout)  # An engine may have a network to load.
        return self._process

    def _stop(self, patience: float) -> None:
        if self._process:
            self._process.close(patience)
        self._process = None
