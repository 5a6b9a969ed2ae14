"""Gambit's extensive-form (.efg) and strategic-form (.nfg) files."""

import re
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

import numpy as np

from league_base.arrays import Array
from league_base.errors import InputError
from league_base.files import read_text, without_fences
from league_base.numbers import parse_number
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.tabular.explicit import (
    MAX_MATRIX_CELLS,
    MatrixGame,
    TreeGame,
    distinct_labels,
    require_constant_sum,
    require_two_players,
)
from league_envs.tabular.histories import Node

MAX_MEGABYTES = 64
MAX_NODES = 1_000_000
CHANCE_TOLERANCE = 0.011  # 0.33 three times is thirds.
_HEADER = re.compile(r"^[ \t]*(EFG|NFG)\s+\d+\s+[A-Z]\b", re.I | re.M)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s,{}"]+', re.S)
_INTEGER = re.compile("[0-9]{1,17}")

Payoffs = tuple[float, float]


def read_gambit(path: Path) -> TreeGame | MatrixGame:
    text = without_fences(read_text(path, MAX_MEGABYTES))
    header = _HEADER.search(text)
    if header is None:
        raise InputError(f"{path} is not a Gambit file, which starts with 'EFG 2 R' or 'NFG 1 R'")
    tokens = _Tokens(str(path), text, header.end())
    tokens.label()
    require_two_players(tokens.spec, len(tokens.labels()))
    game = _TreeReader(tokens).read() if header[1].upper() == "EFG" else _read_matrix(tokens)
    if tokens.next:
        tokens.fail("the end of the file, as the game is complete")
    return game


class _Tokens:
    def __init__(self, spec: str, text: str, start: int) -> None:
        self.spec, self._text, self._matches = spec, text, _TOKEN.finditer(text, start)
        self.next, self._place, self._last_place = "", start, start
        self._number = lru_cache(maxsize=4096)(parse_number)
        self.take()

    def take(self) -> str:
        token, self._last_place = self.next, self._place
        for match in self._matches:
            self.next, self._place = match[0], match.start()
            return token
        self.next = ""
        return token

    def refuse(self, reason: str, place: int | None = None) -> NoReturn:
        line = self._text.count("\n", 0, self._last_place if place is None else place) + 1
        raise InputError(f"{self.spec}, line {line}: {reason}")

    def fail(self, wanted: str) -> NoReturn:
        found = repr(self.next[:40]) if self.next else "the end of the file"
        self.refuse(f"expected {wanted}, but found {found}", self._place)

    def limit_nodes(self, count: int) -> None:
        if count > MAX_NODES:
            self.refuse(f"the game is past the limit of {MAX_NODES:,} nodes; write it as rules")

    def accept(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.fail(f"'{token}'")

    @property
    def at_label(self) -> bool:
        return len(self.next) > 1 and self.next[0] == '"'

    def label(self) -> str:
        """The next quoted text, if that is what comes next."""
        text = self.take()[1:-1] if self.at_label else ""
        return re.sub(r'\\(["\\])', r"\1", text) if "\\" in text else text

    def labels(self) -> list[str]:
        self.expect("{")
        labels = []
        while self.at_label:
            labels.append(self.label())
            self.limit_nodes(len(labels))
        self.expect("}")
        return labels

    def integer(self, wanted: str, low: int = 0, high: int = 10**17) -> int:
        if not _INTEGER.fullmatch(self.next) or not low <= (number := int(self.next)) <= high:
            self.fail(wanted)
        self.take()
        return number

    def number(self, wanted: str) -> float:
        number = self._number(self.next)
        if number is None:
            self.fail(wanted)
        self.take()
        return number

    def payoffs(self) -> Payoffs:
        return self.number("a payoff"), self.number("the second player's payoff")


def _read_matrix(tokens: _Tokens) -> MatrixGame:
    tokens.expect("{")
    labels = [tokens.labels(), tokens.labels()] if tokens.next == "{" else []
    rows, columns = map(len, labels) if labels else (tokens.integer("a count") for _ in range(2))
    tokens.expect("}")
    if not rows * columns:
        tokens.refuse("each player needs at least one strategy")
    if rows * columns > MAX_MATRIX_CELLS:
        tokens.refuse(f"{rows:,} by {columns:,} is past the limit of {MAX_MATRIX_CELLS:,} payoffs")
    tokens.label()
    if tokens.accept("{"):
        outcomes = [(0.0, 0.0)]
        while tokens.accept("{"):
            tokens.label()
            outcomes.append(tokens.payoffs())
            tokens.expect("}")
        tokens.expect("}")
        last = len(outcomes) - 1
        wanted = f"an outcome from 0 to {last}"
        cells = (outcomes[tokens.integer(wanted, 0, last)] for _ in range(rows * columns))
    else:
        cells = (tokens.payoffs() for _ in range(rows * columns))
    payoffs: Array = np.fromiter(cells, np.dtype((float, 2)))
    require_constant_sum(tokens.spec, payoffs)
    return MatrixGame.of(tokens.spec, payoffs[:, 0].reshape(columns, rows).T.copy(), *labels)


class _TreeReader:
    """Nodes come in prefix order. A repeated information set or outcome may omit its details."""

    def __init__(self, tokens: _Tokens) -> None:
        self.tokens = tokens
        self.sets: dict[tuple[int, int], Node] = {}
        self.outcomes: dict[int, Payoffs] = {0: (0.0, 0.0)}

    def read(self) -> TreeGame:
        self.tokens.label()
        keys: list[tuple[int, int] | float] = []  # an information set, or the final payoff
        children: list[list[int]] = []
        endings: list[Payoffs] = []
        waiting = [(-1, (0.0, 0.0))]  # each unread node's parent, and the payoffs above it
        while waiting:
            parent, above = waiting.pop()
            if parent >= 0:
                children[parent].append(len(keys))
            key, here = self._information_set(), self._outcome()
            total = above[0] + here[0], above[1] + here[1]
            if key is None:
                endings.append(total)
            else:
                waiting += [(len(keys), total)] * self.sets[key].width
                self.tokens.limit_nodes(len(keys) + 1 + len(waiting))
            keys.append(key or total[0])
            children.append([])
        require_constant_sum(self.tokens.spec, np.array(endings))
        sets = self._named_sets()
        nodes = [sets[k] if isinstance(k, tuple) else Node(TERMINAL, payoff=k) for k in keys]
        return TreeGame(self.tokens.spec, nodes, children)

    def _information_set(self) -> tuple[int, int] | None:
        tokens, kind = self.tokens, self.tokens.next.lower()
        if kind not in ("c", "p", "t"):
            tokens.fail("a node, which starts with c, p or t")
        tokens.take()
        tokens.label()
        if kind == "t":
            return None
        player = CHANCE if kind == "c" else tokens.integer("player 1 or 2", 1, 2) - 1
        key, label = (player, tokens.integer("an information set's number")), tokens.label()
        if tokens.next == "{":
            node = self._chance() if kind == "c" else Node(player, label, tokens.labels())
            if not node.width:
                tokens.refuse("a node needs at least one action")
            known = self.sets.setdefault(key, node)
            if (known.width, known.probabilities) != (node.width, node.probabilities):
                tokens.refuse(f"information set {key[1]} had other actions before")
        elif key not in self.sets:
            tokens.fail("the actions of a new information set, in braces")
        return key

    def _chance(self) -> Node:
        self.tokens.expect("{")
        labels, chances = [], []
        while self.tokens.at_label:
            labels.append(self.tokens.label())
            chances.append(self.tokens.number("a probability"))
        self.tokens.expect("}")
        total = sum(chances)
        if not abs(total - 1) <= CHANCE_TOLERANCE or min(chances) < 0:
            self.tokens.refuse(f"probabilities must be at least 0 and add up to 1, not {total:g}")
        return Node(CHANCE, "", labels, [chance / total for chance in chances])

    def _outcome(self) -> Payoffs:
        tokens = self.tokens
        number = tokens.integer("an outcome's number, or 0")
        tokens.label()
        if tokens.accept("{"):
            payoffs = tokens.payoffs()
            tokens.expect("}")
            if self.outcomes.setdefault(number, payoffs) != payoffs:
                tokens.refuse(f"outcome {number} already has other payoffs; give this a new number")
        elif number not in self.outcomes:
            tokens.fail(f"the payoffs of the new outcome {number}, in braces")
        return self.outcomes[number]

    def _named_sets(self) -> dict[tuple[int, int], Node]:
        """A set goes by its label if no other has it, and otherwise by player:number."""
        uses = Counter(node.information for node in self.sets.values())
        numbered = [f"{player + 1}:{number}" for player, number in self.sets]
        uses.update(numbered)
        named = {}
        for (key, node), other in zip(self.sets.items(), numbered, strict=True):
            name = node.information if node.information and uses[node.information] == 1 else other
            named[key] = Node(node.player, name, distinct_labels(node.actions), node.probabilities)
        return named
