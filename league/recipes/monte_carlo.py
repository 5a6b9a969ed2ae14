"""The player `mcts` for any game: tree search that knows only the rules, and random playouts."""

import time
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from league.agents.requests import Turn
from league.evaluation.matches.players import Player
from league.search.config import PlayConfig, TreeConfig
from league.search.interface import Scope, Search
from league.search.mcts.evaluator import Evaluation
from league.search.mcts.forest import MAX_LEAVES, Forest
from league.search.mcts.tree_search import TreeSearch
from league.search.roots import at_slots
from league_base.arrays import Array, Ints, States
from league_envs import CHANCE, TERMINAL, Game, HiddenGame, InputError
from league_envs.core.game import PAD
from league_envs.core.table import Table, open_table, sample_rows

USUAL_SIMULATIONS, MAX_SIMULATIONS, MAX_SECONDS = 200, 100_000, 600
_PLAYOUT_PLIES = 300  # A longer playout counts as a draw.
_NODES_AT_ONCE = 100_000
_SLICE = 32  # simulations between two looks at the clock
_MOST_ACTIONS, _SPREAD_ACTIONS = 64, 12  # An information set tries all of so many, or else a few.
_EXPLORATION = 0.7


def monte_carlo_player(
    game: Game,
    rng: np.random.Generator,
    simulations: int | None = None,
    seconds: float | None = None,
) -> Player:
    """Each move gets `simulations` playouts or `seconds` of CPU time, whichever runs out first."""
    if simulations is not None and not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"mcts takes 1 to {MAX_SIMULATIONS:,} simulations, not {simulations}")
    if seconds is not None and not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"mcts takes above 0 and up to {MAX_SECONDS} seconds, not {seconds}")
    budget = simulations or (MAX_SIMULATIONS if seconds else USUAL_SIMULATIONS)
    kind = InformationSetPlayer if isinstance(game, HiddenGame) else PlayoutPlayer
    return kind(game, rng, budget, seconds)


class _MonteCarloPlayer(Player):
    name = "mcts"

    def __init__(
        self, game: Game, rng: np.random.Generator, simulations: int, seconds: float | None
    ) -> None:
        self._game, self._rng, self._simulations, self._seconds = game, rng, simulations, seconds

    @abstractmethod
    def choose(self, turns: Sequence[Turn]) -> list[int]: ...

    def _slices(self, turns: int, size: int) -> Iterator[int]:
        deadline = time.process_time() + turns * (self._seconds or np.inf)
        for spent in range(0, self._simulations, size):
            yield min(size, self._simulations - spent)
            if time.process_time() > deadline:
                return


class PlayoutPlayer(_MonteCarloPlayer):
    """The leagues' own search, with even priors and one random playout for each leaf's value."""

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        states, size = np.stack([t.state for t in turns]), _NODES_AT_ONCE // self._simulations
        return [
            a for at in range(0, len(states), size) for a in self._search(states[at : at + size])
        ]

    def begin(self, states: States, scope: Scope, settings: TreeConfig) -> Search:
        parts = self._game, states, np.zeros(len(states), np.int32), self._play_out, settings
        return TreeSearch(partial(Forest, *parts, max_leaves=MAX_LEAVES), scope, False)

    def _search(self, states: States) -> list[int]:
        search = self.begin(states, Scope(), PlayConfig())
        for simulations in self._slices(len(states), _SLICE if self._seconds else MAX_SIMULATIONS):
            search.run(simulations)
        roots = search.roots()
        return at_slots(roots.actions, roots.best_slots()).tolist()

    def _play_out(self, states: States, legal: Ints, latents: Ints) -> Evaluation:
        game, ends, rows = self._game, states.copy(), np.arange(len(states))
        for _ in range(_PLAYOUT_PLIES):
            players = game.player(ends[rows])
            rows, players = rows[players != TERMINAL], players[players != TERMINAL]
            if not len(rows):
                break
            live = ends[rows]
            moves = game.legal(live)
            slots = self._rng.integers((moves != PAD).sum(axis=1))
            if (is_rolled := players == CHANCE).any():
                slots[is_rolled] = sample_rows(game.chance(live[is_rolled]), self._rng)
            ends[rows] = game.step(live, moves[np.arange(len(rows)), slots])
        values = game.payoff(ends) / game.max_payoff * np.where(game.player(states) == 1, -1, 1)
        logits = 0.01 * self._rng.random(legal.shape, np.float32)  # Ties fall at random.
        return Evaluation(logits, values.astype(np.float32), np.zeros((len(ends), 2), np.float32))


@dataclass
class _Node:
    actions: Array
    visits: Array
    totals: Array  # of the mover's payoffs, each from -1 to 1

    def pick(self) -> int:
        """By UCB1. The visit counts at once, so that the playouts of one wave differ."""
        visits = np.maximum(self.visits, 1e-9)
        bonus = _EXPLORATION * np.sqrt(np.log(self.visits.sum() + 2) / visits)
        slot = int((self.totals / visits + bonus).argmax())
        self.visits[slot] += 1
        return slot


class InformationSetPlayer(_MonteCarloPlayer):
    """Each playout deals the opponent a hand that the public state allows. Nodes are information
    sets, so neither side sees the other's hand. It infers nothing from how the opponent played."""

    _game: HiddenGame

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        return [self._search(turn) if len(turn.actions) > 1 else turn.actions[0] for turn in turns]

    def _search(self, turn: Turn) -> int:
        tree: dict[tuple[int, ...], _Node] = {}
        for count in self._slices(1, _SLICE):
            self._play_out(tree, self._deal(turn, count))
        root = tree[turn.seat, turn.private]
        return int(root.actions[np.lexsort((root.totals, root.visits))[-1]])

    def _deal(self, turn: Turn, count: int) -> Table:
        game, other = self._game, 1 - turn.seat
        certain = np.zeros((1, 2, game.num_private))
        certain[0, turn.seat, turn.private] = 1
        weights = game.compatible(turn.state[None], certain)[0, other]
        weights = weights * (1 if game.secret_actions else game.prior()[other])
        table = open_table(game, count, self._rng)
        table.states[:], table.privates[:, turn.seat] = turn.state, turn.private
        table.privates[:, other] = self._rng.choice(len(weights), count, p=weights / weights.sum())
        table.branches = [[] for _ in range(count)]
        return table

    def _play_out(self, tree: dict[tuple[int, ...], _Node], table: Table) -> None:
        """A playout adds one node, and is random from there on."""
        path, is_in_tree = [], np.ones(len(table.states), bool)
        for _ in range(_PLAYOUT_PLIES):
            players = table.player()
            if not len(rows := np.flatnonzero(players != TERMINAL)):
                break
            mask = table.action_mask()
            actions = sample_rows(mask, self._rng)
            for row in rows[is_in_tree[rows]].tolist():
                seat = int(players[row])
                key = seat, int(table.privates[row, seat]), *table.branches[row]
                if key not in tree:
                    tree[key], is_in_tree[row] = self._node(np.flatnonzero(mask[row])), False
                slot = tree[key].pick()
                actions[row] = tree[key].actions[slot]
                path.append((tree[key], slot, row, 1 - 2 * seat))
            table.play(actions[rows], rows)
        payoffs = table.payoff() / self._game.max_payoff
        for node, slot, row, sign in path:
            node.totals[slot] += sign * payoffs[row]

    def _node(self, actions: Array) -> _Node:
        """Of very many, such as every size of bet, it keeps the first few and then ever fewer."""
        if len(actions) > _MOST_ACTIONS:
            places = np.geomspace(1, len(actions), _SPREAD_ACTIONS).round().astype(int)
            actions = actions[np.unique([*range(4), *(places - 1)])]
        return _Node(self._rng.permutation(actions), np.zeros(len(actions)), np.zeros(len(actions)))
