"""Solving turn and river spots of hold'em."""

import math
import re
import time

from league.solvers.config import SolveConfig
from league.solvers.driver import Watcher, drive
from league.solvers.spot.chart import follow, make_chart
from league.solvers.spot.solution import SpotSolution, listed_rounds, require_table, to_table
from league.solvers.spot.solver import SpotSolver
from league.solvers.spot.spot import SizesLike, make_spot
from league_base.errors import InputError
from league_base.outputs import Location, Writer
from league_envs.core.registry import game_name, make_game
from league_envs.games.holdem.game import Holdem

DEFAULT_TARGET = "0.5%"
LEAST_TARGET = 1e-5  # of the pot, which float32 can still tell from 0
SPACING = 10  # iterations between measures, each of which costs most of one


def solve_spot(
    board: str,
    oop: str = "random",
    ip: str = "random",
    *,
    pot: int | None = None,
    stack: int | None = None,
    bets: SizesLike = "0.5,1",
    raises: SizesLike = "1",
    max_raises: int = 2,
    moves: str = "",
    game: str = "holdem",
    iterations: int | None = None,
    seconds: float | None = None,
    target: float | str | None = None,
    memory: float | None = None,
    out: Location | None = None,
    progress: Watcher | None = None,
    force: bool = False,
) -> SpotSolution:
    """An equilibrium from the start of the turn or the river, within the given bet sizes.

    `oop` and `ip` are the ranges out of and in position. `target` is in chips, or a share of the
    pot such as "0.5%", which is the default if no way to stop is given. See docs/spots.md.
    """
    rules = make_game(game) if game_name(game) == Holdem.name else None
    if not isinstance(rules, Holdem):
        raise InputError(f"spots are for holdem, not {game}; leave out the board and its options")
    output = Writer("solve", force=force).claim(out) if out else None
    spot = make_spot(rules, board, (oop, ip), pot, stack, bets, raises, max_raises)
    if iterations is None and seconds is None and target is None:
        target = DEFAULT_TARGET
    stops = {"iterations": iterations, "seconds": seconds, "target": _in_chips(target, spot.pot)}
    config = SolveConfig.parse(stops | {"memory": memory})
    start, solver = time.monotonic(), SpotSolver(spot, memory)
    line, bounds = follow(solver, moves), [-math.inf, math.inf]
    if out:
        require_table(solver)

    def measure() -> float:
        bounds[:] = solver.guarantees()
        return max(bounds[1] - bounds[0], 0.0) / 2

    curve, stopped_by = drive(solver, measure, config, watch=progress, spacing=SPACING)
    value, error = solver.value(), curve[-1][1]
    details = {"method": config.method, "seconds": time.monotonic() - start}
    details |= {"stopped_by": stopped_by, "gigabytes": solver.bytes / 1e9}
    details |= {"pot_share": 0.5 + value / spot.pot, "exploitability_share": error / spot.pot}
    details |= {"spot": spot.describe(), "chart": make_chart(solver, line)}
    details |= {"saved_rounds": listed_rounds(solver)} if out else {}
    facts = spot.game, value, error, (bounds[0], bounds[1]), solver.iterations, details, curve
    solution = SpotSolution(*facts, _table=lambda: to_table(solver), _solver=solver)
    if output:
        solution.write(output)
    return solution


def _in_chips(target: float | str | None, pot: int) -> float | None:
    if target is None:
        return None
    text = re.sub(r"\s", "", str(target))
    try:
        chips = float(text.removesuffix("%")) * (pot / 100 if text.endswith("%") else 1)
    except ValueError:
        chips = math.nan
    if not LEAST_TARGET * pot * 0.999 <= chips < math.inf:
        raise InputError(
            f"--target is {text[:24]!r}; give chips or a share of the pot, as in 10 or 0.5%, of at "
            f"least {LEAST_TARGET:.3%} of the pot"
        )
    return chips
