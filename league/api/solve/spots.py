"""Solving turn and river spots of hold'em."""

import math
import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from league.solvers.config import SolveConfig
from league.solvers.driver import Watcher, drive
from league.solvers.spot.chart import Line, follow, make_chart
from league.solvers.spot.solution import SpotSolution, listed_rounds, require_table, to_table
from league.solvers.spot.solver import SpotSolver
from league.solvers.spot.spot import SEATS, SizesLike, Spot, make_spot
from league_base.errors import InputError
from league_base.outputs import Location, Writer
from league_envs.core.registry import game_name, make_game
from league_envs.games.holdem.game import Holdem

if TYPE_CHECKING:
    from league.api.loading import LeagueSource

Ranges = tuple[str | None, str | None]
Betting = tuple[Any, Any, Any]  # the bets, the raises, and the most raises in a round

USUAL: Betting = "0.5,1", "1", 2
DEFAULT_TARGET = "0.5%"
LEAST_TARGET = 1e-5  # of the pot, which float32 can still tell from 0
SPACING = 10  # iterations between measures, each of which costs most of one


def solve_spot(
    board: str | None = None,
    oop: str | None = None,
    ip: str | None = None,
    *,
    league: "LeagueSource | None" = None,
    pot: int | None = None,
    stack: float | str | None = None,
    bets: SizesLike | None = None,
    raises: SizesLike | None = None,
    max_raises: int | None = None,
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
    pot such as "0.5%", which is the default if no way to stop is given.

    With a `league`, `moves` run from the start of the hand, and `stack` is each player's then, in
    big blinds. The pot follows from them, and the ranges and sizes are the league's unless they
    are given. See docs/spots.md.
    """
    rules = make_game(game) if game_name(game) == Holdem.name else None
    if not isinstance(rules, Holdem):
        raise InputError(f"spots are for holdem, not {game}; leave out the board and its options")
    inputs = files_of_league(league)
    output = Writer("solve", inputs, force).claim(out) if out else None
    betting, origin = (bets, raises, max_raises), dict[str, Any]()
    if league is None:
        spot = _typed_spot(rules, board, (oop, ip), pot, stack, betting)
    else:
        if pot is not None:
            raise InputError("with --from, the moves make the pot; leave out --pot")
        spot, moves, origin = _reached_spot(league, game, moves, board, (oop, ip), stack, betting)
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
    details |= {"spot": spot.describe() | origin, "chart": make_chart(solver, line)}
    details |= {"line_share": _share_of(solver, line)}
    details |= {"saved_rounds": listed_rounds(solver)} if out else {}
    facts = spot.game, value, error, (bounds[0], bounds[1]), solver.iterations, details, curve
    solution = SpotSolution(*facts, _table=lambda: to_table(solver), _solver=solver)
    solution = solution.made_by("solve", *inputs)
    if output:
        solution.write(output)
    return solution


def files_of_league(league: "LeagueSource | None") -> list[object]:
    """Which no output may replace."""
    if league is None:
        return []
    from league.api.loading import files_of  # A spot that is typed in needs none of this.
    from league_envs.own.library import trusted_paths

    return [*files_of(league), *trusted_paths()]


def _typed_spot(
    rules: Holdem, board: str | None, ranges: Ranges, pot: int | None, stack: Any, betting: Betting
) -> Spot:
    if board is None:
        raise InputError("a spot needs a board, or a league and the moves that reach it")
    if isinstance(stack, str):
        if "bb" in stack.lower():
            raise InputError(
                f"without --from, --stack is the chips behind, and a big blind is "
                f"{rules.big_blind} of them; give a number of chips"
            )
        with suppress(ValueError):
            stack = int(stack)
    oop, ip = ("random" if text is None else text for text in ranges)
    bets, raises, max_raises = (
        usual if given is None else given for given, usual in zip(betting, USUAL, strict=True)
    )
    return make_spot(rules, board, (oop, ip), pot, stack, bets, raises, max_raises)


def _reached_spot(
    league: "LeagueSource",
    game: str,
    moves: str,
    board: str | None,
    ranges: Ranges,
    stack: float | str | None,
    betting: Betting,
) -> tuple[Spot, str, dict[str, Any]]:
    """The spot, the moves since it began, and where it came from."""
    from league.api.loading import name_of, open_league
    from league.api.stacks import read_stack
    from league.recipes.holdem.reached_spot import ReachedSpot
    from league.recipes.registry import agent_for

    if None not in ranges:
        raise InputError("both ranges are given, so --from has none to add; leave out one, or it")
    agent = agent_for(open_league(league))
    if not agent.stacks:
        raise InputError(f"--from takes a league of holdem, not of {agent.game.name}")
    rules = agent.game_at(read_stack(stack, agent))
    if ":" in game and make_game(game).spec != rules.spec:
        raise InputError(
            f"with --from, the blinds are the league's and --stack sets the stacks; give the game "
            f"as holdem, not {game}"
        )
    reached = ReachedSpot(agent, rules, moves, board)
    taken = [seat for seat, given in zip(SEATS, ranges, strict=True) if given is None]
    origin = {"league": name_of(league), "ranges": taken} | reached.describe()
    return reached.spot(ranges, *betting), reached.moves, {"from": origin}


def _share_of(solver: SpotSolver, line: Line) -> float:
    """How often the ranges play the line's moves, leaving aside the cards that they block."""
    share = 1.0
    for count, (place, action) in enumerate(line.steps):
        play = make_chart(solver, Line("", line.steps[:count], place))["play"]
        share *= list(play.values())[action] if play else 0.0
    return share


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
