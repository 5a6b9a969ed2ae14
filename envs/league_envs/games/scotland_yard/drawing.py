"""A game as a page draws it. A map file gives its stations' links, but no places for them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from league_base.arrays import Doubles, States
from league_envs.games.scotland_yard.city import city_places
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.maps import FAR, hop_distances
from league_envs.games.scotland_yard.rules import STATIONS, TURN
from league_envs.games.scotland_yard.variants import CITY

_GAP, _MARGIN = 50, 36  # The usual distance to the nearest station, and to the edge.
_ROUNDS = 150


def drawn_game(game: ScotlandYard, states: States, branches: Sequence[int]) -> dict[str, Any]:
    """All of it is public."""
    state, columns = states[-1], game.layout
    purses = state[columns.tickets : columns.doubles].reshape(-1, columns.kinds).tolist()
    kinds = [kind for kind, pairs in enumerate(game.map.links.values()) if pairs or purses[0][kind]]
    tickets = [{game.ticket_names[kind]: purse[kind] for kind in kinds} for purse in purses]
    if game.map.doubles:
        tickets[0]["double"] = int(state[columns.doubles])
    moves = zip(game.player(states), game.move_labels(states, branches), strict=False)
    return {
        "kind": "scotland-yard",
        **_drawn_map(game),
        "detectives": (state[STATIONS : columns.tickets] + 1).tolist(),
        "suspects": (np.flatnonzero(state[columns.suspects :]) + 1).tolist(),
        "turn": int(state[TURN]),
        "rounds": game.rounds,
        "reveals": list(game.reveals),
        "tickets": tickets,
        "log": [m for player, m in moves if player == 0 and m not in ("double", "caught", "pass")],
        "shows_belief_to": 1,
    }


@lru_cache(maxsize=16)
def _drawn_map(game: ScotlandYard) -> dict[str, Any]:
    if game.options["map"] == CITY:
        places = city_places(game.options.get("seed") or 0, game.num_private).astype(np.float64)
    else:
        hops = hop_distances({"taxi": game.map.links["taxi"] or ((1, 1),)})
        if len(hops) < game.num_private or (hops == FAR).any():
            hops = game.distances
        places = _spread(np.minimum(hops, hops[hops < FAR].max() + 1).astype(np.float64))
    gaps = _gaps(places) + np.diag(np.full(len(places), np.inf))
    places = (places - places.min(axis=0)) * _GAP / np.median(gaps.min(axis=1)) + _MARGIN
    return {
        "places": places.round().astype(int).tolist(),
        "size": (places.max(axis=0) + _MARGIN).round().astype(int).tolist(),
        "links": {transport: pairs for transport, pairs in game.map.links.items() if pairs},
    }


def _spread(hops: Doubles) -> Doubles:
    """[N, 2] places whose distances follow the hops, by stress majorisation."""
    squares = hops**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    strengths, axes = np.linalg.eigh(-centred / 2)
    places = axes[:, :-3:-1] * np.sqrt(np.abs(strengths[:-3:-1]))
    places += np.random.default_rng(0).normal(0, 0.1, places.shape)  # It parts twins.
    weights = np.where(hops > 0, 1 / np.maximum(squares, 1), 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(_ROUNDS):
        pulls = weights * hops / np.maximum(_gaps(places), 1e-9)
        places = inverse @ (pulls.sum(axis=1)[:, None] * places - pulls @ places)
    return places


def _gaps(places: Doubles) -> Doubles:
    return np.linalg.norm(places[:, None] - places, axis=2)
