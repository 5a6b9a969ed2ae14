"""A member of a hold'em league against simple opponents, other leagues and local best response."""

import argparse
import time

import league

MATCHES = {"random": "random", "call": "call", "untrained": "untrained:{game}", "mcts": "mcts"}
RESPONDERS = {"lbr": {}, **{f"wait-{n}": {"wait": n} for n in range(4)}}


def winnings(source, opponent, hands, member, **shared):
    """The league's mbb/hand and half of its 95% interval: by AIVAT, and raw."""
    if opponent in RESPONDERS:
        lost = league.exploit(
            source, hands=hands, member=member, **RESPONDERS[opponent], **shared
        ).summary()
        sign, results = -1, [lost, lost["raw"]]
    else:
        other = MATCHES.get(opponent, opponent).format(game=league.load(source).game)
        is_league = opponent == "untrained" or opponent not in MATCHES
        settings = {
            "settings_a": {"member": member},
            "settings_b": {"member": 0} if is_league else None,
        }
        won = league.match(source, other, games=hands, **settings, **shared)
        sign, results = 1, [won["aivat"], won]
    return [(sign * r["mbb_per_hand"], r["mbb_interval"][1] - r["mbb_per_hand"]) for r in results]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:holdem")
    parser.add_argument("--against", nargs="+", help=f"leagues, or {[*MATCHES, *RESPONDERS]}")
    parser.add_argument("--hands", type=int, default=1000)
    parser.add_argument("--simulations", type=int, help="by default each league's own")
    parser.add_argument("--member", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    for name in asked.against or [*MATCHES, *RESPONDERS]:
        began = time.process_time()
        settings = {"simulations": asked.simulations, "seed": asked.seed}
        aivat, raw = winnings(asked.league, name, asked.hands, asked.member, **settings)
        pace = (time.process_time() - began) / asked.hands
        print(
            "{}: {:+,.0f} ± {:,.0f} mbb/hand by AIVAT,".format(name, *aivat),
            "{:+,.0f} ± {:,.0f} raw,".format(*raw),
            f"in {asked.hands:,} hands; {pace:.2f} CPU s each",
            flush=True,
        )
