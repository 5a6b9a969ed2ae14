"""Plot what the attacker of Stormy Fate is guaranteed, for every way of playing.

python examples/stormy_fate.py [IMAGE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import league

equilibrium = league.solve("stormy-fate", "lp")


def guarantee(p, q):
    """The payoff against the best defence, going by land with chance p in a storm, q in a calm."""
    attack = {"storm": {"land": p, "sea": 1 - p}, "calm": {"land": q, "sea": 1 - q}}
    return league.assess(equilibrium.strategy | attack, "stormy-fate").guarantees[0]


shares = np.linspace(0, 1, 13)
guarantees = np.array([[guarantee(p, q) for p in shares] for q in shares])
best = equilibrium.strategy["storm"]["land"], equilibrium.strategy["calm"]["land"]
print(f"Best: p = {best[0]:.3f}, q = {best[1]:.3f}, which guarantees {equilibrium.value:.3f}")
print(f"Always landing in a storm, as that branch alone advises: {guarantee(1.0, 0.0):.3f}")

figure = Figure(layout="constrained")
axes = figure.subplots()
figure.colorbar(axes.contourf(shares, shares, guarantees, levels=22), label="guaranteed payoff")
axes.plot(*best, "r*", markersize=16, clip_on=False, label="equilibrium")
axes.set(xlabel="p = P(land | storm)", ylabel="q = P(land | calm)", title="Stormy Fate's attacker")
axes.legend()
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "stormy-fate.png", dpi=150)
