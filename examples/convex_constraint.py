"""Any convex constraint: keep Kuhn's first player near a house style of betting half the time."""

import numpy as np

import league

OPENING_BETS, RADIUS = [("J", "r"), ("Q", "r"), ("K", "r")], 0.2


def outside_ball(bets):
    """How far the constraint is broken, and a gradient of that."""
    distance = np.linalg.norm(bets - 0.5)
    return distance - RADIUS, (bets - 0.5) / max(distance, 1e-12)


solution = league.solve("kuhn", constraints=[{"of": OPENING_BETS, "function": outside_ball}])
print({card: round(solution.strategy[card][bet], 3) for card, bet in OPENING_BETS})
print(f"The style earns {solution.value:.4f}, where free play earns {-1 / 18:.4f}.")
