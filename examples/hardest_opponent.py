"""A matchmaker: each member mostly meets those against which it does worst.

league train kuhn --out runs/hard --set population.matchmaker=examples/hardest_opponent.py
"""

import numpy as np

from league.plugins import Matchmaker


class Hardest(Matchmaker):
    def __init__(self, temperature: float = 0.1):
        self.temperature = temperature

    def opponents(self, member, payoffs):
        losses = np.stack([-payoffs[member], payoffs[:, member]])  # in the first seat; the second
        return np.exp((losses - losses.max(axis=1, keepdims=True)) / self.temperature)
