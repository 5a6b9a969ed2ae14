"""Round the strategies of coarse Leduc abstractions, and try them in the full game."""

import league

equilibrium = league.solve("leduc", "lp")
print("Thousandths of a chip against an equilibrium, over both seats (and exploitability)")
print(f"{'buckets':8}{'raw':>16}{'threshold 0.15':>16}{'purified':>16}")
for buckets in ("JQ.K", "J.QK", "J.Q.K", "JQK"):
    raw = league.solve("leduc", abstraction=buckets, iterations=5_000)
    cells = [
        f"{1000 * played.against(equilibrium):.0f} ({1000 * played.exploitability:.0f})"
        for played in (raw, raw.thresholded(0.15), raw.purified())
    ]
    print(f"{buckets:8}" + "".join(f"{cell:>16}" for cell in cells))
