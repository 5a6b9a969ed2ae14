"""A selector rule: trust the member whose favourite move has the best value, less its noise.

league advise builtin:connect-four --moves 4453 --rule examples/cautious_rule.py
"""

import numpy as np

from league.plugins import ScoringRule


class Cautious(ScoringRule):
    def __init__(self, league, margin: float = 1.0):
        super().__init__(league)
        self.margin = margin

    def score(self, roots, settings):
        searches, favourites = np.arange(len(roots.visits)), roots.visits.argmax(axis=1)
        visits = roots.visits[searches, favourites]
        return roots.values[searches, favourites] - self.margin / np.sqrt(1 + visits)
