"""One-card limit poker, of which Kuhn and Leduc are two settings.

The betting tree is tiny, so a public state is (betting node, board card) and the rules are tables.
Card c has rank c // suits.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from league_base.arrays import Bools, Doubles, Floats, Ints, State, States
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame

FOLD, CALL, RAISE, DEAL = range(4)  # Board card c is branch DEAL + c.
NODE, BOARD = range(2)
NO_CARD = -1
NOBODY = -1
_WORDS = {"fold": "f", "check": "c", "call": "c", "k": "c", "bet": "r", "raise": "r", "b": "r"}
_TOKEN = re.compile(r"fold|check|call|bet|raise|pass|[2-9tjqka][sh]|[fcrkbp]|[^\s,;:/]+", re.I)


class Betting(NamedTuple):
    """A node of the betting tree."""

    moves: str = ""  # with / for the board card
    player: int = 0
    stakes: tuple[int, int] = (1, 1)
    folder: int = NOBODY

    @property
    def round(self) -> int:
        return self.moves.count("/")

    @property
    def raises(self) -> int:
        return self.moves.rpartition("/")[2].count("r")

    def options(self, bets: Sequence[int], max_raises: int) -> dict[int, "Betting"]:
        moves, player, stakes, _ = self
        if player in (CHANCE, TERMINAL):
            return {DEAL: Betting(moves + "/", 0, stakes)} if player == CHANCE else {}
        level = max(stakes)
        after_round = TERMINAL if self.round == len(bets) - 1 else CHANCE
        opens_round = not moves.rpartition("/")[2]
        options = {CALL: Betting(moves + "c", 1 if opens_round else after_round, (level, level))}
        if stakes[player] < level:
            options[FOLD] = Betting(moves + "f", TERMINAL, stakes, player)
        if self.raises < max_raises:
            raised = level + bets[self.round]
            new_stakes = (raised, level) if player == 0 else (level, raised)
            options[RAISE] = Betting(moves + "r", 1 - player, new_stakes)
        return dict(sorted(options.items()))


class LimitPoker(HiddenGame):
    """Each antes 1 and holds one card. A pair with the board wins, else the higher rank."""

    state_width = 2
    fold_action = FOLD

    def __init__(
        self, deck: tuple[int, int], bets: Sequence[int], max_raises: int, **options: Any
    ) -> None:
        super().__init__(**options)
        ranks, self.suits = deck
        letters = "23456789TJQKA"[max(12 - ranks, 0) :][:ranks]
        self.cards = [r + s for r in letters for s in ("sh" if self.suits == 2 else [""])]
        self.num_private = len(self.cards)
        board_cards = self.num_private if len(bets) > 1 else 0
        self.num_actions = DEAL + board_cards
        self.max_legal = max(max_raises + 1, board_cards)
        self._tabulate_betting(bets, max_raises)
        self.max_plies = max(len(node.moves) for node in self.nodes)
        self.max_payoff = float(self.stakes.max())
        self._at_stake = self.stakes.max(axis=1) + np.mean(bets)
        self._features = np.array([self._describe(node) for node in self.nodes], dtype=np.float32)
        board = np.hstack([np.eye(self.num_private), np.eye(ranks).repeat(self.suits, axis=0)])
        board = np.vstack([board, np.zeros(board.shape[1])])  # NO_CARD reads the last row.
        self._board_features = board[:, : None if board_cards else 0].astype(np.float32)
        self.observation_shape = (self._features.shape[1] + self._board_features.shape[1],)
        self.occupancy_size = 3 * len(bets)
        self._styles = np.zeros((len(self.nodes), self.occupancy_size), dtype=np.float32)
        for style, node in zip(self._styles, self.nodes, strict=True):
            if node.moves.endswith(("f", "c", "r")):
                style[3 * node.round + "fcr".index(node.moves[-1])] = 1

    def _tabulate_betting(self, bets: Sequence[int], max_raises: int) -> None:
        self.nodes = [Betting()]
        children, legal = [], []
        for node in self.nodes:  # The list grows as it is read.
            options = node.options(bets, max_raises)
            numbers = {move: len(self.nodes) + i for i, move in enumerate(options)}
            self.nodes += options.values()
            children.append([numbers.get(move, PAD) for move in range(DEAL + 1)])
            branches = list(range(DEAL, self.num_actions) if DEAL in options else options)
            legal.append(branches + [PAD] * (self.max_legal - len(branches)))
        self.children = np.array(children, dtype=np.int64)
        self._legal = np.array(legal, dtype=np.int32)
        self.players = np.array([node.player for node in self.nodes], dtype=np.int32)
        self.folders = np.array([node.folder for node in self.nodes], dtype=np.int32)
        self.stakes = np.array([node.stakes for node in self.nodes], dtype=np.float64)

    def _describe(self, node: Betting) -> list[float]:
        first_round_raises = node.moves.partition("/")[0].count("r") if node.round else -1
        return [
            *(node.player == player for player in (0, 1, CHANCE, TERMINAL)),
            *(node.raises == count for count in range(3)),
            *(first_round_raises == count for count in range(3)),
            *(stake / self.max_payoff for stake in node.stakes),
        ]

    # Rules

    def initial(self, count: int = 1) -> States:
        return np.tile(np.array([0, NO_CARD], dtype=np.int64), (count, 1))

    def player(self, states: States) -> Ints:
        return self.players[states[:, NODE]]

    def legal(self, states: States) -> Ints:
        return self._legal[states[:, NODE]]

    def step(self, states: States, branches: Ints) -> States:
        return _step(states, branches, self.children)

    def chance(self, states: States) -> Floats:
        return (self.legal(states) != PAD) / np.float32(self.num_private - 2)

    def prior(self) -> Doubles:
        return np.full((2, self.num_private), 1 / self.num_private)

    def possible(self, states: States) -> Bools:
        return np.tile(np.arange(self.num_private), (2, 1)) != states[:, BOARD, None, None]

    def compatible(self, states: States, reach: Doubles) -> Doubles:
        return _compatible(states, reach)

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        return _terminal_values(states, reach, self.stakes, self.folders, self.suits)

    def at_stake(self, states: States) -> Doubles:
        return self._at_stake[states[:, NODE]]

    def pot(self, states: States) -> Doubles:
        return self.stakes[states[:, NODE]].sum(axis=1, dtype=np.float64)

    # Features

    def observe(self, states: States) -> Floats:
        return np.hstack([self._features[states[:, NODE]], self._board_features[states[:, BOARD]]])

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """Whether the move was a fold, a call or a raise, in each round."""
        return self._styles[states[:, NODE]]

    # Notation: ACPC's f, c and r, with the board card between slashes, as in rc/Qh/cr.

    def format_move(self, state: State, branch: int) -> str:
        return "fcr"[branch] if branch < DEAL else self.cards[branch - DEAL]

    def parse_move(self, state: State, text: str) -> int:
        word = text.lower()
        if word in ("p", "pass"):
            return int(self.legal(state[None])[0, 0])
        if word in ("check", "k") and "f" in self.legal_moves(state):
            raise InputError("there is a bet to answer, so fold, call or raise")
        return super().parse_move(state, _WORDS.get(word, text))

    def split_moves(self, text: str) -> list[str]:
        return _TOKEN.findall(text)

    def join_moves(self, moves: Sequence[str]) -> str:
        return "".join(move if len(move) == 1 else f"/{move}/" for move in moves).rstrip("/")

    def with_board(self, betting: str, board: str) -> str:
        """ACPC betting, such as rc/r, with the board card put where the first round ends."""
        moves = self.split_moves(betting)
        for count in range(len(moves) + 1):
            if self.player(self.replay(moves=moves[:count])[None])[0] == CHANCE:
                return self.join_moves([*moves[:count], board.strip(), *moves[count:]])
        raise InputError(
            f"the betting '{betting}' does not reach a board card; leave the board out"
        )

    def format_private(self, player: int, private: int) -> str:
        return self.cards[private]

    def parse_private(self, state: State, player: int, text: str) -> int:
        if state[BOARD] != NO_CARD and text.strip().lower() == self.cards[state[BOARD]].lower():
            raise InputError(f"the hand '{text}' clashes with the board, which holds that card")
        return super().parse_private(state, player, text)

    def view(self, state: State) -> dict[str, Any] | None:
        board = [] if state[BOARD] == NO_CARD else [self.cards[state[BOARD]]]
        return {"kind": "poker", "board": board, "stakes": self.nodes[state[NODE]].stakes}

    def render(self, state: State) -> str:
        node = self.nodes[state[NODE]]
        lines = [f"betting {node.moves or '-'}", f"stakes {node.stakes[0]} and {node.stakes[1]}"]
        if state[BOARD] != NO_CARD:
            lines.append(f"board {self.cards[state[BOARD]]}")
        return "\n".join(lines)


@kernel
def _step(states: States, branches: Ints, children: States) -> States:
    after = states.copy()
    for b in range(len(states)):
        after[b, NODE] = children[states[b, NODE], min(branches[b], DEAL)]
        if branches[b] >= DEAL:
            after[b, BOARD] = branches[b] - DEAL
    return after


@kernel
def _compatible(states: States, reach: Doubles) -> Doubles:
    opposing = np.zeros(reach.shape)
    for b in range(len(states)):
        for player in range(2):
            total = 0.0
            for card in range(reach.shape[2]):
                if card != states[b, BOARD]:
                    total += reach[b, 1 - player, card]
            for card in range(reach.shape[2]):
                if card != states[b, BOARD]:
                    opposing[b, player, card] = total - reach[b, 1 - player, card]
    return opposing


@kernel
def _terminal_values(
    states: States, reach: Doubles, stakes: Doubles, folders: Ints, suits: int
) -> Doubles:
    values = np.zeros(reach.shape)
    for b in range(len(states)):
        node, board = states[b, NODE], states[b, BOARD]
        stake = min(stakes[node, 0], stakes[node, 1])
        pair = NO_CARD if board == NO_CARD else board ^ 1
        for player in range(2):
            total = 0.0
            for card in range(reach.shape[2]):
                if card != board:
                    total += reach[b, 1 - player, card]
            if folders[node] != NOBODY:
                won = -stake if folders[node] == player else stake
                for card in range(reach.shape[2]):
                    if card != board:
                        values[b, player, card] = won * (total - reach[b, 1 - player, card])
                continue
            weaker = 0.0
            for low in range(0, reach.shape[2], suits):
                if board != NO_CARD and low // suits == board // suits:
                    continue
                equal = 0.0
                for card in range(low, low + suits):
                    equal += reach[b, 1 - player, card]
                for card in range(low, low + suits):
                    values[b, player, card] = stake * (2 * weaker + equal - total)
                weaker += equal
            if pair != NO_CARD:
                values[b, player, pair] = stake * weaker
    return values
