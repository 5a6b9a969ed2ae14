"""A chess league against Stockfish, or a 9×9 Go league against GNU Go or KataGo."""

import argparse
import shlex
import tempfile
from pathlib import Path

import league
from benchmarks.support import common

GNU_GO = "gtp:gnugo --mode gtp --chinese-rules --positional-superko --capture-all-dead"
KATAGO_SETTINGS = """
numSearchThreads = 1
koRule = POSITIONAL
scoringRule = AREA
multiStoneSuicideLegal = false
ponderingEnabled = false
allowResignation = false
resignThreshold = -1
resignConsecTurns = 3
logAllGTPCommunication = false
logSearchInfo = false
"""


def katago(program: str, visits: int, folder: str) -> str:
    (config := Path(folder, "gtp.cfg")).write_text(f"maxVisits = {visits}{KATAGO_SETTINGS}")
    model = common.public_data("go/katago-g170-b6c96.bin.gz")
    return "gtp:" + shlex.join([program, "gtp", "-model", str(model), "-config", str(config)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:chess")
    parser.add_argument("--strength", type=int, help="UCI_Elo (1350), or GNU Go's level (1).")
    parser.add_argument("--katago", metavar="PROGRAM", help="Its b6c96 plays.")
    parser.add_argument("--visits", type=int, default=4, help="KataGo's.")
    parser.add_argument("--simulations", type=int, default=1600)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--out", help="Save the games.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.katago:
            engine, settings = katago(given.katago, given.visits, folder), {}
        elif league.load(given.league).game.startswith("go"):
            engine, settings = GNU_GO, {"level": given.strength or 1}
        else:
            # A limit in nodes keeps its strength the same on a busy machine.
            engine, settings = "uci:stockfish", {"UCI_Elo": given.strength or 1350, "nodes": 10_000}
        result = league.match(
            given.league,
            engine,
            games=given.games,
            simulations=given.simulations,
            settings_b=settings,
            out=given.out,
        )
    print("{a} against {b}: +{wins} ={draws} -{losses}, {score:.1%}".format(**result))
    print("Elo {:+.0f} ({:+.0f} to {:+.0f})".format(result["elo"], *result["elo_interval"]))
    print(f"{result['distinct_games']} distinct games, {len(result['forfeits'])} forfeits")


if __name__ == "__main__":
    main()
