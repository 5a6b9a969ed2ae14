"""OpenSpiel's games of perfect information as batched rules, for training and search."""

from typing import Any

import numpy as np

from league_base.arrays import Array, Floats, Ints, State, States
from league_base.errors import InputError
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game
from league_envs.tabular.openspiel import OpenSpielGame

MAX_STATE_BYTES = 1 << 16
_CACHED_STATES = 30_000
_MAX_OCCUPANCY = 128
_PROBE_PLIES = 200
# A feature that is not just 0 or 1 gives the sparse network one pattern per interval.
_LEVELS = np.array([-1.5, -0.5, 0, 0.2, 0.4, 0.6, 0.8, 1.25, 2.5, 3.5, 5.5, 9.5, 19.5])
_LIMIT = float(np.finfo(np.float16).max)


class OpenSpielRules(Game):
    """A row is who acts, the observation as float16, the payoff, the plies, and the history.

    So it stands alone. OpenSpiel's own states are only a cache, rebuilt from the history.
    """

    name = "openspiel"
    observation_range = (-_LIMIT, _LIMIT)

    def __init__(self, name: str) -> None:
        super().__init__()
        source = OpenSpielGame(name, check=_require_open_play)
        self._spec, game = source.spec, source.game
        self._game = game
        self.num_actions = max(game.num_distinct_actions(), game.max_chance_outcomes())
        self.max_legal, self.has_chance = self.num_actions, game.max_chance_outcomes() > 0
        self.max_plies = game.max_history_length()
        self.max_payoff = (game.max_utility() - game.min_utility()) / 2
        shape, self._size = game.observation_tensor_shape(), game.observation_tensor_size()
        is_board = len(shape) == 3
        self.observation_shape = (shape[0] + 1, *shape[1:]) if is_board else (self._size + 1,)
        self.occupancy_size = 2 * min(self._size, _MAX_OCCUPANCY)
        self._move_type = np.min_scalar_type(self.num_actions)
        self._payoff_at = 1 + -(-self._size // 4)
        self._plies_at, self._history_at = self._payoff_at + 1, self._payoff_at + 2
        self.state_width = self._history_at + -(-self.max_plies * self._move_type.itemsize // 8)
        if 8 * self.state_width > MAX_STATE_BYTES:
            raise InputError(
                f"a state of {self.spec} needs {8 * self.state_width:,} bytes, past the limit of "
                f"{MAX_STATE_BYTES:,}; give it a smaller board or a shorter horizon"
            )
        self._recent: dict[bytes, Any] = {}
        self._older: dict[bytes, Any] = {}
        self._start = np.zeros((1, self.state_width), np.int64)
        self._fill(self._start, [game.new_initial_state()])
        self._levels = 1 if self._looks_binary() else len(_LEVELS) + 1

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenSpielRules, (self.spec.partition(":")[2],)

    @property
    def spec(self) -> str:
        return self._spec

    @property
    def feature_width(self) -> int:
        return self._payoff_at

    def initial(self, count: int = 1) -> States:
        return self._start.repeat(count, axis=0)

    def player(self, states: States) -> Ints:
        return states[:, 0].astype(np.int32)

    def legal(self, states: States) -> Ints:
        legal = np.full((len(states), self.max_legal), PAD, np.int32)
        for row, native in enumerate(self._natives(states)):
            actions = native.legal_actions()
            legal[row, : len(actions)] = actions
        return legal

    def step(self, states: States, branches: Ints) -> States:
        pairs = zip(self._natives(states), branches.tolist(), strict=True)
        natives, children = [native.child(branch) for native, branch in pairs], states.copy()
        plies = states[:, self._plies_at]
        if (plies >= self.max_plies).any():
            raise InputError(f"{self.spec} went on past its own limit of {self.max_plies} moves")
        self._histories(children)[np.arange(len(states)), plies] = branches
        children[:, self._plies_at] += 1
        self._fill(children, natives)
        return children

    def payoff(self, states: States) -> Floats:
        return states[:, self._payoff_at].view(np.float64).astype(np.float32)

    def chance(self, states: States) -> Floats:
        chances = np.zeros((len(states), self.max_legal), np.float32)
        for row, native in enumerate(self._natives(states)):
            if native.is_chance_node():
                shares, outcomes = dict(native.chance_outcomes()), native.legal_actions()
                chances[row, : len(outcomes)] = [shares[outcome] for outcome in outcomes]
        return chances

    def observe(self, states: States) -> Floats:
        """OpenSpiel's tensors often leave out who is to move, so that comes last."""
        features = np.empty((len(states), int(np.prod(self.observation_shape))), np.float32)
        features[:, : self._size] = self._tensors(states)
        features[:, self._size :] = states[:, :1] == 1
        return features.reshape(-1, *self.observation_shape)

    @property
    def num_patterns(self) -> int:
        return 2 * (self._size * self._levels + 1)

    def patterns(self, states: States) -> Ints:
        """Each player to move has patterns of its own; the first is always present."""
        tensors = self._tensors(states)
        rows, places = np.nonzero(tensors.view(np.int16))
        codes = 1 + places * self._levels
        if self._levels > 1:
            codes += np.searchsorted(_LEVELS, tensors[rows, places])
        slots = 1 + np.arange(len(rows)) - np.searchsorted(rows, rows)
        patterns = np.full((len(states), slots.max(initial=0) + 1), PAD, np.int32)
        patterns[:, 0] = states[:, 0] == 1
        patterns[rows, slots] = 2 * codes + patterns[rows, 0]
        return patterns

    def occupancy(self, states: States, movers: Ints) -> Floats:
        """For each seat, the share of features that are on in each stretch of the tensor."""
        edges = np.linspace(0, self._size, self.occupancy_size // 2 + 1).astype(np.int64)
        is_on = self._tensors(states).view(np.int16) > 0
        features = np.zeros((len(states), 2, len(edges) - 1), np.float32)
        counts = np.add.reduceat(is_on, edges[:-1], axis=1, dtype=np.float32)
        features[np.arange(len(states)), movers] = counts / np.diff(edges)
        return features.reshape(len(states), self.occupancy_size)

    def format_move(self, state: State, branch: int) -> str:
        return str(branch)

    def render(self, state: State) -> str:
        native = self._natives(state[None])[0]
        names = [f"{a} = {native.action_to_string(a)}" for a in native.legal_actions()]
        return "\n".join(filter(None, [str(native).rstrip(), "; ".join(names)]))

    def identify(self, state: State) -> bytes:
        return f"{state[0]} {self._natives(state[None])[0]}".encode()

    def _tensors(self, states: States) -> Array:
        return states[:, 1 : self._payoff_at].view(np.float16)[:, : self._size]

    def _histories(self, states: States) -> Array:
        return states[:, self._history_at :].view(self._move_type)

    def _keys(self, states: States) -> list[bytes]:
        rows = zip(self._histories(states), states[:, self._plies_at].tolist(), strict=True)
        return [history[:plies].tobytes() for history, plies in rows]

    def _natives(self, states: States) -> list[Any]:
        return [self._recent.get(key) or self._recall(key) for key in self._keys(states)]

    def _recall(self, key: bytes) -> Any:
        if (native := self._older.get(key)) is None:
            native = self._game.new_initial_state()
            for action in np.frombuffer(key, self._move_type).tolist():
                native.apply_action(action)
        self._remember({key: native})
        return native

    def _remember(self, natives: dict[bytes, Any]) -> None:
        if len(self._recent) > _CACHED_STATES:
            self._recent, self._older = {}, self._recent
        self._recent.update(natives)

    def _fill(self, states: States, natives: list[Any]) -> None:
        from open_spiel.python.observation import make_observation

        observation = make_observation(self._game)  # One for each call, so that threads can share.
        tensors, players = np.empty((len(states), self._size), np.float32), []
        payoffs = states[:, self._payoff_at].view(np.float64)
        for row, native in enumerate(natives):
            if (player := native.current_player()) < 0:
                player = TERMINAL if native.is_terminal() else CHANCE
            if player == TERMINAL:
                first, second = native.returns()
                payoffs[row] = (first - second) / 2
            observation.set_from(native, max(player, 0))
            tensors[row] = observation.tensor
            players.append(player)
        states[:, 0] = players
        self._tensors(states)[:] = tensors.clip(-_LIMIT, _LIMIT)
        self._remember(dict(zip(self._keys(states), natives, strict=True)))

    def _looks_binary(self) -> bool:
        """By one fixed game, so that every machine builds the same network."""
        states = self.initial()
        for ply in range(_PROBE_PLIES):
            if not np.isin(self._tensors(states), (0, 1)).all():
                return False
            if not (actions := self._natives(states)[0].legal_actions()):
                break
            states = self.step(states, np.array([actions[ply * ply // 3 % len(actions)]], np.int32))
        return True


def _require_open_play(spec: str, kind: Any) -> None:
    is_simultaneous = kind.dynamics != type(kind).Dynamics.SEQUENTIAL
    if is_simultaneous or kind.information != type(kind).Information.PERFECT_INFORMATION:
        raise InputError(
            f"{spec} has {'simultaneous moves' if is_simultaneous else 'hidden information'}. "
            "Sound search needs a game's public states, which OpenSpiel does not describe. "
            f"For a tabular strategy, use: league solve '{spec}'"
        )
    if not kind.provides_observation_tensor:
        raise InputError(f"{spec} has no observation tensor for a network; try league solve")
