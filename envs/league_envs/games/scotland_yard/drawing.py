"""A map as a page draws it. A map file gives its stations' links, but no places for them."""

from typing import Any

import numpy as np

from league_base.arrays import Array, Doubles
from league_envs.games.scotland_yard.city import city_places
from league_envs.games.scotland_yard.maps import FAR, Map, hop_distances

_GAP, _MARGIN = 50, 36  # The usual distance to the nearest station, and to the edge.
_ROUNDS = 150


def drawn_map(board: Map, distances: Array, city_seed: int | None) -> dict[str, Any]:
    if city_seed is not None:
        places = city_places(city_seed, len(distances)).astype(np.float64)
    else:
        hops = hop_distances({"taxi": board.links["taxi"] or ((1, 1),)})
        if len(hops) < len(distances) or (hops == FAR).any():
            hops = distances
        places = _spread(np.minimum(hops, hops[hops < FAR].max() + 1).astype(np.float64))
    gaps = _gaps(places) + np.diag(np.full(len(places), np.inf))
    places = (places - places.min(axis=0)) * _GAP / np.median(gaps.min(axis=1)) + _MARGIN
    return {
        "places": places.round().astype(int).tolist(),
        "size": (places.max(axis=0) + _MARGIN).round().astype(int).tolist(),
        "links": {transport: pairs for transport, pairs in board.links.items() if pairs},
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
