"""What it costs the transit game's patroller to bound its risk of ending away from base."""

import league

LAST, BASE = "patroller step 10 at ", "3,0"

free = league.solve("transit", "lp")
away = [state for state in free.strategy if state.startswith(LAST) and state != LAST + BASE]
print(f"With no bound, the patroller earns {free.value:.4f}.")
print("risk   constrained CFR   linear program   violation")
for risk in (0.5, 0.2, 0.1, 0.02):
    # A term is the probability of reaching a state and taking an action there.
    bound = [{"terms": {state: {"stop": 1} for state in away}, "at_most": risk}]
    iterated = league.solve("transit", constraints=bound, iterations=3_000)
    exact = league.solve("transit", "lp", constraints=bound)
    violation = iterated.details["violation"]
    print(f"{risk:4} {iterated.value:17.4f} {exact.value:16.4f} {violation:11.1e}")
