"""Model a Leduc opponent from hands in which its card shows only at a showdown, and counter it."""

import league

# The opponent sits first, and cannot tell a jack from a queen.
opponent = league.solve("leduc", abstraction="JQ.K", iterations=2_000)
equilibrium = league.solve("leduc", "lp")
print(f"An equilibrium wins {equilibrium.against(opponent, seat=1):.3f} chips a hand.")
print(f"A best response, which knows the opponent, wins {-opponent.guarantees[0]:.3f}.")

earnings = {}
for count in (100, 1_000, 10_000, 1_000_000):
    hands = league.probe_opponent(opponent, seat=0, hands=count)
    counter = league.model_opponent("leduc", hands, seat=0)
    earnings[count] = counter.against(opponent, seat=1)
    print(f"After {count:,} hands, the counter-strategy wins {earnings[count]:.3f}.")
