"""Solving games exactly, and measuring strategies."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from league.recipes.small_games.opponent_model import Observations
from league.recipes.small_games.solver_hooks import hooks_for
from league.solvers.cfr.regression import Features, Regressor
from league.solvers.config import SolveConfig
from league.solvers.constrained.constraint_file import read_rules
from league.solvers.driver import Watcher
from league.solvers.io.checkpoint import claim_checkpoint
from league.solvers.io.strategy_file import StrategyFile, to_profile
from league.solvers.methods import Job
from league.solvers.sequence_form.build import build_form
from league.solvers.solution import Solution, measured
from league_base.errors import InputError
from league_base.outputs import Writer
from league_envs.core.game import Game
from league_envs.tabular.solvable import Solvable, is_game_file, is_plain_data, load_solvable

GameLike = str | Path | Game | Solvable


def solve(
    game: GameLike,
    method: str = "dcfr",
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    seed: int = 0,
    constraints: str | Path | Sequence[Mapping[str, Any]] = (),
    abstraction: str | None = None,
    leaves: int | None = None,
    regressor: Regressor | None = None,
    features: Features | None = None,
    memory: float | None = None,
    checkpoint: str | Path | None = None,
    progress: Watcher | None = None,
    force: bool = False,
) -> Solution:
    """An equilibrium of a two-player zero-sum game, given by name, by file or as an object.

    The run stops at the first of `iterations`, `seconds` and the `target` exploitability, or when
    `progress` returns True. It resumes from `checkpoint` if that exists. See docs/solvers.md.
    """
    stops = {"iterations": iterations, "seconds": seconds, "target": target, "memory": memory}
    options = {"method": method, "seed": seed, "abstraction": abstraction, "leaves": leaves}
    config = SolveConfig.parse(stops | options)
    rules = read_rules(Path(constraints)) if isinstance(constraints, str | Path) else constraints
    saved = claim_checkpoint(Writer("solve", [game, constraints], force), checkpoint)
    if isinstance(solvable := load_solvable(game), Game) and solvable.is_wide:
        raise InputError(
            "hold'em is too large to solve whole. For a turn or river spot give its board, as in "
            "league solve holdem --board AsKd7h4c2s, or --from a league with the --moves that "
            "reach it; or call league.solve_spot"
        )
    job = Job(solvable, config, rules, regressor, features, saved, progress, hooks_for(solvable))
    return job.run().made_by("solve", game, constraints, checkpoint)


def assess(
    strategy: str | Path | Mapping[str, Mapping[str, float]],
    game: GameLike | None = None,
    *,
    memory: float | None = None,
) -> Solution:
    """The exact value and exploitability of a strategy file, or of a table for both players."""
    SolveConfig.parse({"memory": memory})
    if isinstance(strategy, Mapping):
        saved, folder = StrategyFile({k: dict(row) for k, row in strategy.items()}), Path()
    else:
        saved, folder = StrategyFile.read(Path(strategy)), Path(strategy).parent
    if saved.spot:
        raise InputError(
            f"{strategy} holds one spot of hold'em, not a strategy for the whole game, so it "
            "cannot be measured here. Its 'spot' gives the exploitability that league solve found"
        )
    source = _own_game(saved, folder) if game is None else game
    rules = load_solvable(source)
    digest = getattr(rules, "digest", "")
    if saved.digest and digest and saved.digest != digest:
        raise InputError(
            f"the strategy is for another game: {rules.spec} is not what it was solved on. "
            "To measure it there all the same, remove the file's 'digest'"
        )
    if game is not None and saved.game and not (saved.digest and digest):
        _require_same_game(saved.game, rules.spec)
    form = build_form(rules, memory)
    return measured(form, to_profile(form, saved.strategy)).made_by("exploit", strategy, source)


def _own_game(saved: StrategyFile, folder: Path) -> str:
    if not saved.game:
        raise InputError("the strategy does not say which game it is for; give --game")
    if not is_plain_data(saved.game):
        raise InputError(
            f"the strategy names the game {saved.game!r}, which is not built in. A strategy file "
            "never runs code: if you trust that game, name it with --game"
        )
    if not is_game_file(saved.game):
        return saved.game
    places = [folder / saved.game, folder / Path(saved.game).name]  # The two may have moved.
    return str(next((place for place in places if place.is_file()), places[0]))


def _require_same_game(saved: str, given: str) -> None:
    if is_game_file(saved) or not is_plain_data(saved):
        return  # Only its information states can tell.
    if load_solvable(saved).spec != given:
        raise InputError(f"the strategy is for another game: {saved}, not {given}")


def model_opponent(
    game: GameLike,
    hands: Iterable[str] | Mapping[str, int],
    seat: int,
    *,
    confidence: float = 0.99,
    iterations: int = 4_000,
) -> Solution:
    """The counter-strategy to a Kuhn or Leduc opponent in `seat`, from hands that a probe saw.

    In that seat the solution holds the toughest opponent that fits the hands.
    """
    observations = Observations(load_solvable(game), seat)
    if not 0 < confidence < 1:
        raise InputError(f"the confidence {confidence} must lie between 0 and 1; try 0.99")
    SolveConfig.parse({"iterations": iterations})
    profile = observations.counter(Counter(hands), confidence, iterations)
    return measured(observations.form, profile, iterations)


def probe_opponent(opponent: Solution, seat: int, hands: int, seed: int = 0) -> dict[str, int]:
    """How often a probe, which calls or raises evenly, sees each hand against `opponent`."""
    observations = Observations(load_solvable(opponent.game), seat)
    if hands < 1:
        raise InputError(f"cannot play {hands} hands; play at least 1")
    return observations.play(to_profile(observations.form, opponent.strategy)[seat], hands, seed)
