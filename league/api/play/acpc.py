"""Seating a player at an ACPC dealer."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from league.api.measure.matches import check_timeout
from league.api.measure.player_specs import PlayerSpec, agreed_game
from league.evaluation.matches.acpc.client import Client
from league.evaluation.matches.acpc.connection import Connection
from league.evaluation.matches.acpc.game_file import read_game_file
from league_base.files import content_suffix
from league_envs import InputError
from league_envs.games.holdem.game import Holdem


def play_at_dealer(
    spec: str,
    host: str,
    port: int,
    *,
    game: str | None,
    settings: Mapping[str, object],
    timeout: float,
    seed: int | None,
    on_hand: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """Play until the dealer ends the match. `game` is a spec, or the dealer's .game file."""
    check_timeout(timeout)
    if not host.strip() or not 0 < port < 65536:
        raise InputError(f"give the dealer's host and a port from 1 to 65535, not {host!r} {port}")
    if not game:
        raise InputError(
            "a dealer never states its stacks or blinds, so give its .game file as --game. For "
            "stacks of 20,000 and blinds of 50/100, --game holdem will do"
        )
    if Path(game).name and content_suffix(Path(game)) == ".game":
        game = read_game_file(Path(game).expanduser())
    entrant = PlayerSpec(spec, None, settings)
    rules = agreed_game([entrant], game)
    if not isinstance(rules, Holdem) or entrant.usual_game not in (None, Holdem.name):
        raise InputError(
            "league acpc plays no-limit hold'em only; give a league of holdem, random, call or fold"
        )
    with closing(entrant.player(rules, timeout, np.random.default_rng(seed))) as player:
        client = Client(rules, player)
        client.warm_up()
        with closing(Connection(host, port, timeout)) as dealer:
            result = client.play(dealer, on_hand)
    return {"game": rules.spec, "player": entrant.label(player), **result}
