"""Exploitability on Leduc: each method by gradients, and regression CFR beside card abstraction."""

import league
from league.solvers.cfr.solver import CFR, VARIANTS
from league.solvers.egt import EGT
from league.solvers.sequence_form.build import build_form
from league_envs import make_game

FORM, BUDGETS = build_form(make_game("leduc")), (200, 2_000, 20_000)

print("gradients" + "".join(f"{budget:>10,}" for budget in BUDGETS))
for name, solver in {"egt": EGT(FORM), **{name: CFR(FORM, name) for name in VARIANTS}}.items():
    cells = []
    for budget in BUDGETS:
        solver.run((budget - solver.gradients) // (3 if name == "egt" else 2))
        cells.append(f"{FORM.exploitability(solver.profile()):10.1e}")
    print(f"{name:9}" + "".join(cells))

for leaves, abstractions in {74: ["JQK"], 154: ["JQ.K", "J.QK"], 222: ["J.Q.K"]}.items():
    regressed = league.solve("leduc", "rcfr", leaves=leaves, iterations=500)
    for buckets in abstractions:
        bucketed = league.solve("leduc", "lp", abstraction=buckets)
        print(
            f"rcfr with {leaves} leaves: {regressed.exploitability:.3f}; {buckets} with "
            f"{bucketed.details['abstract_sequences'][0]} sequences: {bucketed.exploitability:.3f}"
        )
