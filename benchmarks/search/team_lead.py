"""A league's team against its own member 0, on public puzzles and in games.

Member 0 is as free to stop early as the team. At equal time, a measure in which the team took
longer is made again with fewer simulations.
"""

import argparse

import numpy as np

from benchmarks.support import common
from benchmarks.support.contests import (
    PUZZLE_FILES,
    Side,
    agent_of,
    duel,
    public_puzzles,
    ratio,
    solve,
)

PUBLISHED_RULES = ("visit", "value", "lcb", "gap")
MARGIN = 1.04  # Time falls a little more slowly than the simulations do.


class Errors:
    def __init__(self, league: str) -> None:
        self._puzzles = public_puzzles(agent_of(league).game)

    def of(self, name: str, side: Side) -> tuple[np.ndarray, float]:
        credits, seconds = solve(side, self._puzzles)
        errors = common.percent((credits < 1).mean(), len(credits))
        print(f"  {name}, {side.simulations} simulations: {errors}, {1000 * seconds:.1f} ms")
        return credits < 1, seconds


def equal_totals(errors: Errors, team: Side, other: str | None) -> None:
    alone, quick = errors.of("member 0", team._replace(size=1))
    joint, slow = timed, taken = errors.of("the team", team)
    print(f"The team's errors over member 0's: {ratio(joint, alone)}, in {slow / quick:.2f} times")
    slowed = team
    while taken > quick:
        slowed = slowed.slowed(MARGIN * taken / quick)
        timed, taken = errors.of("the team at equal time", slowed)
    print(f"The same at equal time: {ratio(timed, alone)}, in {taken / quick:.2f} times")
    if other:
        is_hard, _ = errors.of("the separate agent", Side(other, team.simulations, 0))
        print(
            f"Of its {is_hard.sum()} failures the team solves {(~joint[is_hard]).sum()}, and "
            f"member 0 {(~alone[is_hard]).sum()}: {ratio(~joint[is_hard], ~alone[is_hard])}"
        )


def per_member(errors: Errors, team: Side) -> None:
    members = agent_of(team.league).league.members
    whole = team._replace(simulations=team.simulations * members)
    for rule in PUBLISHED_RULES:
        diverse, _ = errors.of(rule, whole._replace(rule=rule))
        copies, _ = errors.of(f"{rule} over copies", whole._replace(rule=rule, copy_seed=0))
        print(f"Per member, the errors of {rule} over the copies': {ratio(diverse, copies)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league")
    parser.add_argument("--other", help="A separately trained league or agent.")
    parser.add_argument("--simulations", type=int, default=800, help="For puzzles; 0 skips them.")
    parser.add_argument("--per-member", type=int, default=0, help="Each member's simulations.")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--game-simulations", type=int, default=200)
    given = parser.parse_args()
    if agent_of(given.league).game.name in PUZZLE_FILES:
        errors = Errors(given.league)
        if given.simulations:
            equal_totals(errors, Side(given.league, given.simulations), given.other)
        if given.per_member:
            per_member(errors, Side(given.league, given.per_member))
    if given.games:
        team = Side(given.league, given.game_simulations)
        slowed, result = team, duel(team, alone := team._replace(size=1), given.games)
        print(f"Against member 0: {result}", flush=True)
        while result.cost > 1:
            slowed = slowed.slowed(MARGIN * result.cost)
            result = duel(slowed, alone, given.games, seed=1)
        print(f"At equal time, with {slowed.simulations} simulations: {result}")
        if given.other:
            print(
                f"Against the other: {duel(team, team._replace(league=given.other), given.games)}"
            )


if __name__ == "__main__":
    main()
