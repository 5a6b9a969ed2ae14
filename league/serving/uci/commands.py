"""The arguments of UCI's `position`, `go` and `setoption`."""

import re
from dataclasses import dataclass, field

from league.agents.levels import LEVELS
from league.agents.perfect.agent import SearchAgent
from league.serving.thinking import DEFAULT_MEGABYTES
from league_base.errors import InputError, suggest

_GO_NUMBERS = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_SELECTOR = "selector"


def parse_position(words: list[str]) -> tuple[str, list[str]]:
    """A FEN or `startpos`, and the moves after it."""
    lowered = [word.lower() for word in words]
    split = lowered.index("moves") if "moves" in lowered else len(words)
    if lowered[:split] == ["startpos"]:
        return "startpos", words[split + 1 :]
    if lowered[:1] == ["fen"]:
        return " ".join(words[1:split]), words[split + 1 :]
    raise InputError("write 'position startpos' or 'position fen FEN', then 'moves ...' if any")


@dataclass
class Go:
    numbers: dict[str, int] = field(default_factory=dict)  # Times are in milliseconds.
    searchmoves: list[str] = field(default_factory=list)
    infinite: bool = False
    ponder: bool = False

    def clock(self, player: int) -> tuple[float, float] | None:
        """The player's time and increment in seconds. A lone clock is taken to be theirs."""
        own, other = ("w", "b") if player == 0 else ("b", "w")
        remaining = self.numbers.get(f"{own}time", self.numbers.get(f"{other}time"))
        if remaining is None:
            return None
        return remaining / 1000, self.numbers.get(f"{own}inc", 0) / 1000


def parse_go(words: list[str]) -> Go:
    go, is_listing_moves = Go(), False
    remaining = (word.lower() for word in words)
    for word in remaining:
        if word in _GO_NUMBERS:
            number = next(remaining, "").partition(".")[0]
            if not _INTEGER.fullmatch(number):
                raise InputError(f"'go {word}' needs a whole number")
            go.numbers[word] = int(number)
        elif word in ("infinite", "ponder"):
            setattr(go, word, True)
        elif word == "searchmoves":
            is_listing_moves = True
        elif is_listing_moves:
            go.searchmoves.append(word)
    return go


# By name: the field of `Options`, and its least and greatest values.
_SPINS = {
    "Hash": ("megabytes", 1, 65_536),
    "MultiPV": ("lines", 1, 256),
    "Move Overhead": ("overhead_ms", 0, 10_000),
    "Simulations": ("simulations", 0, 2_000_000),
    "Threads": ("threads", 1, 1024),
    "Level": ("level", 1, len(LEVELS)),
}
_CHECKS = {"UCI_Chess960": "chess960", "Ponder": "ponder", "UCI_ShowWDL": "shows_wdl"}
_TABLEBASES = "SyzygyPath"  # lichess-bot sets it unless told not to.


@dataclass
class Options:
    agent: SearchAgent
    member: int | None = None  # None for the selector.
    rule: str | None = None  # None for the league's default.
    simulations: int = 0  # A cap on every search; 0 for none.
    megabytes: int = DEFAULT_MEGABYTES
    lines: int = 1
    overhead_ms: int = 50
    chess960: bool = False
    level: int = len(LEVELS)
    shows_wdl: bool = False
    threads: int = 1
    ponder: bool = False  # Clients set it as a matter of course. It changes nothing.

    def declarations(self) -> list[str]:
        member = _SELECTOR if self.member is None else self.member
        rule, rules = self.agent.check_rule(self.rule), self.agent.selector_rules
        return [
            *(
                f"option name {name} type spin default {getattr(self, key)} min {low} max {high}"
                for name, (key, low, high) in _SPINS.items()
            ),
            *(
                f"option name {name} type check default {str(getattr(self, key)).lower()}"
                for name, key in _CHECKS.items()
            ),
            f"option name {_TABLEBASES} type string default <empty>",
            f"option name Member type combo default {member} var {' var '.join(self._choices)}",
            f"option name Rule type combo default {rule} var {' var '.join(rules)}",
        ]

    def set(self, words: list[str]) -> str | None:
        """Apply `name NAME value VALUE`, and return any remark. A bad value changes nothing."""
        match = re.fullmatch(r"name (.+?) value(?: |$)(.*)", " ".join(words).lower())
        if not match:
            raise InputError("write 'setoption name NAME value VALUE'")
        names = {name.lower(): name for name in [*_SPINS, *_CHECKS, _TABLEBASES, "Member", "Rule"]}
        if match[1] not in names:
            raise InputError(f"there is no option '{match[1][:40]}'. {suggest(match[1], names)}")
        name, value = names[match[1]], match[2]
        if name in _SPINS:
            key, low, high = _SPINS[name]
            if not _INTEGER.fullmatch(value) or not low <= int(value) <= high:
                raise InputError(f"{name} must be a whole number from {low} to {high}")
            setattr(self, key, int(value))
        elif name in _CHECKS:
            setattr(self, _CHECKS[name], _one_of(name, value, ["true", "false"]) == "true")
        elif name == "Member":
            self.member = None if _one_of(name, value, self._choices) == _SELECTOR else int(value)
        elif name == "Rule":
            self.rule = self.agent.check_rule(value)
        elif value not in ("", "<empty>"):
            return f"{name} is ignored: this engine reads no tablebases"
        if (
            name == "UCI_ShowWDL"
            and self.shows_wdl
            and not self.agent.searcher.network.predicts_draws
        ):
            return "this league does not predict draws, so no wdl is shown"
        return None

    @property
    def _choices(self) -> list[str]:
        return [_SELECTOR, *map(str, range(self.agent.league.members))]


def _one_of(name: str, value: str, choices: list[str]) -> str:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}")
    return value
