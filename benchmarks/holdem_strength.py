"""A hold'em league against simple opponents, its untrained self, and local best response."""

import argparse
import time

import common  # noqa: F401

import league

MATCHES = {"random": "random", "call": "call", "untrained": "untrained:{game}"}
RESPONDERS = {"lbr": None, "lbr-bets": "1,allin"}


def winnings(source: str, opponent: str, hands: int, simulations: int, seed: int) -> list[float]:
    """The league's mbb/hand, then the ends of its 95% interval."""
    shared = {"simulations": simulations, "seed": seed}
    if opponent in RESPONDERS:
        lost = league.exploit(source, hands=hands, bets=RESPONDERS[opponent], **shared).mbb_per_hand
        return [-lost.value, -lost.high, -lost.low]
    other = MATCHES[opponent].format(game=league.load(source).game)
    result = league.match(source, other, games=hands, **shared)
    return [result["mbb_per_hand"], *result["mbb_interval"]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:holdem")
    parser.add_argument("--against", nargs="+", choices=[*MATCHES, *RESPONDERS])
    parser.add_argument("--hands", type=int, default=1000)
    parser.add_argument("--simulations", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    for name in asked.against or [*MATCHES, *RESPONDERS]:
        began = time.process_time()
        won = winnings(asked.league, name, asked.hands, asked.simulations, asked.seed)
        pace = (time.process_time() - began) / asked.hands
        print(
            "{}: {:+,.0f} mbb/hand (95%: {:+,.0f} to {:+,.0f})".format(name, *won),
            f"in {asked.hands:,} hands; {pace:.2f} CPU s each",
            flush=True,
        )
