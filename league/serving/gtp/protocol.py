"""GTP's lines and words. One thread reads commands while another answers them in order."""

import inspect
import logging
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor

from league.search.limits import Limits
from league_envs import InputError
from league_envs.games.go.layout import BLACK, WHITE

COLOURS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}
_SECONDS_AFTER_END = 1.5
_log = logging.getLogger(__name__)

Commands = Mapping[str, Callable[..., str | None]]


class Conversation:
    """A command takes its arguments as text, and may return its answer or `stream` it."""

    def __init__(self, commands: Commands) -> None:
        self._commands = commands
        self._lock = threading.Condition()
        self._lines_read = self._line_in_hand = 0
        self._has_ended = False
        self._search: tuple[Limits, bool] | None = None
        self._say: Callable[[str], None] = print
        self._number: str | None = None  # The command's id, until its answer has begun.

    def run(self, lines: Iterable[str], say: Callable[[str], None]) -> None:
        """Answer each command, until `quit` or the end of input."""
        self._say, self._has_ended = say, False
        with ThreadPoolExecutor(1) as answering:
            is_quitting = False
            try:
                for line in lines:
                    self._lines_read += 1
                    self._shorten_search()
                    if words := _words_of(line):
                        number = words.pop(0) if re.fullmatch("[0-9]+", words[0]) else ""
                        name, *arguments = words or [""]
                        command = self._lines_read, number, name.lower(), arguments
                        answering.submit(self._answer, *command)
                        if is_quitting := name.lower() == "quit":
                            return
            finally:
                self._has_ended = not is_quitting
                self._shorten_search()

    def watch(self, limits: Limits, is_interruptible: bool = False) -> None:
        """The search is cut short once input ends; if interruptible, at any further line."""
        self._search = limits, is_interruptible
        self._shorten_search()

    def await_interruption(self) -> None:
        """For an analysis that has ended early, by a proof or for want of memory."""
        with self._lock:
            self._lock.wait_for(self._is_interrupted)

    def stream(self, line: str) -> None:
        """Send part of the answer now."""
        if self._number is not None:
            self._say(f"={self._number}")
        self._number = None
        self._say(line)

    def _is_interrupted(self) -> bool:
        return self._has_ended or self._lines_read > self._line_in_hand

    def _shorten_search(self) -> None:
        with self._lock:
            self._lock.notify_all()
            if self._search is None:
                return
            limits, is_interruptible = self._search
            if is_interruptible and self._is_interrupted():
                limits.is_stopped = True
            elif self._has_ended:
                limits.seconds = min(limits.seconds, limits.elapsed + _SECONDS_AFTER_END)

    def _answer(self, line: int, number: str, name: str, arguments: list[str]) -> None:
        self._line_in_hand, self._number = line, number
        try:
            sign, answer = "=", self._execute(name, arguments) or ""
        except InputError as error:
            sign, answer = "?", str(error)
        except Exception:  # The controller would wait for ever.
            _log.exception("%s failed.", name)
            sign, answer = "?", "internal error; see standard error"
        with self._lock:
            self._search = None
        if self._number is None:
            self._say(answer and f"{answer}\n")
        else:
            self._say(f"{sign}{number} {answer}\n")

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


def _words_of(line: str) -> list[str]:
    return re.sub(r"[\0-\x08\x0a-\x1f\x7f\ufeff]", "", line).partition("#")[0].split()


def parse_colour(text: str) -> int:
    if text.lower() not in COLOURS:
        raise InputError("syntax error: a colour is black or white")
    return COLOURS[text.lower()]


def parse_number(text: str) -> float:
    if not re.fullmatch(r"[-+]?([0-9]{1,12}\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", text):
        raise InputError(f"syntax error: '{text[:40]}' is not a number")
    return float(text)


def parse_whole_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,12}", text):
        raise InputError(f"syntax error: '{text[:40]}' is not a whole number")
    return int(text)
