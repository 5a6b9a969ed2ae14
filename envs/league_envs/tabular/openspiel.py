"""OpenSpiel's games through the history protocol. Simultaneous moves are made turn-based."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from league_base.errors import InputError, suggest
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.tabular.explicit import require_two_players
from league_envs.tabular.histories import Node


class OpenSpielGame:
    """Information states are OpenSpiel's strings, and actions its numbers."""

    digest = ""

    def __init__(self, name: str, check: Callable[[str, Any], None] | None = None) -> None:
        """`check` may refuse the game by its type."""
        try:
            import pyspiel
        except ImportError:
            raise InputError(
                "this needs OpenSpiel: pip install 'selfplay-league[openspiel]'"
            ) from None
        short, known = name.partition("(")[0], pyspiel.registered_names()
        if short not in known:
            raise InputError(f"OpenSpiel has no game '{short}'. {suggest(short, known)}")
        self.spec = f"openspiel:{name}"
        try:
            with _without_native_errors():
                game = pyspiel.load_game(name)
                game.new_initial_state()
        except (pyspiel.SpielError, ValueError, IndexError, RuntimeError) as error:
            raise InputError(f"OpenSpiel cannot load '{name}': {error}") from None
        kind, kinds = game.get_type(), pyspiel.GameType
        require_two_players(self.spec, game.num_players())
        if kind.utility not in (kinds.Utility.ZERO_SUM, kinds.Utility.CONSTANT_SUM):
            raise InputError(f"{self.spec} is general-sum; the solvers take zero-sum games only")
        if check:
            check(self.spec, kind)
        if kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC:
            raise InputError(f"{self.spec} does not list chance's outcomes, which the solvers need")
        self._has_strings = kind.provides_information_state_string
        if not self._has_strings and kind.information != kinds.Information.PERFECT_INFORMATION:
            raise InputError(f"{self.spec} has no information states, which the solvers need")
        if kind.dynamics == kinds.Dynamics.SIMULTANEOUS:
            game = pyspiel.convert_to_turn_based(game)
        self.game = game

    def root(self) -> Any:
        return self.game.new_initial_state()

    def node(self, history: Any) -> Node:
        if history.is_terminal():
            return Node(TERMINAL, payoff=history.returns()[0])
        if history.is_chance_node():
            outcomes, chances = zip(*history.chance_outcomes(), strict=True)
            return Node(CHANCE, "", list(map(str, outcomes)), chances)
        player, actions = history.current_player(), list(map(str, history.legal_actions()))
        if self._has_strings:
            return Node(player, history.information_state_string(), actions)
        # The second of two simultaneous movers must not see the first one's action.
        hidden = int(player == 1 and str(history).startswith("Partial joint action"))
        moves = history.history()
        return Node(player, f"{player}: {moves[: len(moves) - hidden]}", actions)

    def child(self, history: Any, index: int) -> Any:
        if history.is_chance_node():
            return history.child(history.chance_outcomes()[index][0])
        return history.child(history.legal_actions()[index])


@contextmanager
def _without_native_errors() -> Iterator[None]:
    """OpenSpiel prints each error as well as raising it."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
