"""Diversity features for hex.py: members are to differ in how near the edge they play.

    league train examples/hex.py --out runs/hex \\
        --set population.diversity_features=examples/hex_features.py
"""

from math import isqrt

from league.plugins import StateFeatures


class Rings(StateFeatures):
    """The share of the mover's stones in each ring of the board, from the edge inward."""

    def __init__(self, game, rings: int = 3):
        super().__init__(game)
        self.size, side = rings, isqrt(game.num_actions)
        cells = [divmod(cell, side) for cell in range(side * side)]
        self.ring_of = [min(r, c, side - 1 - r, side - 1 - c, rings - 1) for r, c in cells]

    def of_state(self, state, mover):
        own = [ring for ring, mark in zip(self.ring_of, state, strict=False) if mark == mover + 1]
        return [own.count(ring) / max(len(own), 1) for ring in range(self.size)]
