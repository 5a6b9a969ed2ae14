"""Playing Slumbot."""

import os
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

import numpy as np

from league.api.measure.matches import MAX_GAMES, check_timeout
from league.api.measure.player_specs import PlayerSpec
from league.evaluation.matches.acpc.client import Client
from league.evaluation.matches.slumbot.client import play_hands
from league.evaluation.matches.slumbot.connection import Connection
from league_envs import InputError
from league_envs.games.holdem.game import Holdem

LOGIN_VARIABLES = "SLUMBOT_USERNAME", "SLUMBOT_PASSWORD"


def play_slumbot(
    spec: str,
    url: str,
    hands: int,
    *,
    settings: Mapping[str, object],
    timeout: float,
    seed: int | None,
    on_hand: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """The login is read from the environment. Without one the session is anonymous."""
    check_timeout(timeout)
    if not 1 <= hands <= MAX_GAMES:
        raise InputError(f"hands is {hands:,}; give 1 to {MAX_GAMES:,}")
    username, password = (os.environ.get(name, "") for name in LOGIN_VARIABLES)
    if bool(username) != bool(password):
        raise InputError(f"set both {' and '.join(LOGIN_VARIABLES)}, or neither")
    login = (username, password) if username else None
    entrant, game = PlayerSpec(spec, None, settings), Holdem()
    own = entrant.league.game.spec if entrant.league else entrant.usual_game
    if own not in (None, game.spec):
        raise InputError(
            f"Slumbot plays holdem with stacks of 20,000 and blinds of 50/100, not {own}; give a "
            "league of that game, random, call or fold"
        )
    with (
        closing(Connection(url, timeout, login)) as slumbot,
        closing(entrant.player(game, timeout, np.random.default_rng(seed))) as player,
    ):
        Client(game, player).warm_up()
        slumbot.log_in()
        result = play_hands(game, player, slumbot, hands, on_hand)
    return {"game": game.spec, "player": entrant.label(player), **result}
