"""Random games, in which every state is checked before the game goes on from it."""

from numbers import Integral, Real

import numpy as np

from league.evaluation.conformance.probe import Probe, Sample, differs
from league_base.arrays import Array, Doubles, Ints
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.table import sample_rows

MAX_PLIES = 20_000
_KEPT_PER_GAME = 30
# For wide games. A state costs a cell for each move and several for each private state.
_CELLS_IN_PLAY, _CELLS_KEPT, _FEWEST_KEPT = 2_000_000, 20_000_000, 30
_MOST_BRANCHES = 1000
_SIZES = "state_width", "num_actions", "max_legal", "max_plies", "occupancy_size", "num_symmetries"


def play_at_random(game: Game, count: int, rng: np.random.Generator) -> Sample:
    """Every start and ending, and some of the states between; of a wide game, as many as fit."""
    _check_declarations(Probe(game, "shapes"))
    cells = game.max_legal + 16 * getattr(game, "num_private", 0)
    at_once, room = max(1, _CELLS_IN_PLAY // cells), max(_FEWEST_KEPT, _CELLS_KEPT // cells)
    sizes = [min(at_once, count - first) for first in range(0, count, at_once)]
    sample = _joined([_play_batch(game, size, rng) for size in sizes])
    if (last := len(sample.states) - 1) < room:
        return sample
    return sample.take(np.union1d([0, last], rng.choice(last, room, replace=False)))


def _play_batch(game: Game, count: int, rng: np.random.Generator) -> Sample:
    probe, limit = Probe(game, "legality"), min(game.max_plies, MAX_PLIES)
    live, kept, thinning = _starts(probe, count), [], 1
    for ply in range(limit + 1):
        players = probe.call("player", live)
        legal = _checked_branches(probe, live, players)
        is_over = players == TERMINAL
        thinning += ply > _KEPT_PER_GAME * thinning // 2
        kept.append(live.take(is_over | (rng.integers(thinning, size=len(is_over)) == 0)))
        if is_over.all():
            break
        live, legal = live.take(~is_over), legal[~is_over]
        if ply == limit:
            reason = f"the game is not over after {limit:,} moves (max_plies is {game.max_plies:,})"
            Probe(game, "termination").fail("player", reason, live.lines[0])
        slots = sample_rows(_weights(probe, live, players[~is_over], legal, rng), rng)
        branches = legal[np.arange(len(slots)), slots]
        children = probe.children(live, branches)
        reason = "the same state and move gave two results; chance must be a player"
        is_unsteady = differs(children.states, probe.call("step", live, branches))
        Probe(game, "purity").forbid(is_unsteady, "step", live, reason)
        live = children
    return _joined(kept)


def _joined(parts: list[Sample]) -> Sample:
    lines = [line for part in parts for line in part.lines]
    return Sample(np.concatenate([part.states for part in parts]), lines)


def _check_declarations(probe: Probe) -> None:
    game = probe.game
    for name in (*_SIZES, *["num_private"] * isinstance(game, HiddenGame)):
        if not isinstance(size := getattr(game, name, None), Integral) or size < 1:
            probe.fail(name, f"it is {size!r}; set it to a whole number above 0")
    shape = getattr(game, "observation_shape", None)
    if not (isinstance(shape, tuple) and len(shape) in (1, 3) and min(shape) >= 1):
        probe.fail("observation_shape", f"it is {shape!r}, not (size,) or (planes, rows, columns)")
    if not (isinstance(game.max_payoff, Real) and 0 < game.max_payoff < np.inf):
        probe.fail("max_payoff", f"it is {game.max_payoff!r}; set it to a number above 0")
    if isinstance(game, HiddenGame):
        probe.require_layout("prior", prior := game.prior(), np.float64, (2, game.num_private))
        if (prior < 0).any() or not np.allclose(prior.sum(axis=1), 1):
            probe.fail("prior", "each player's row must be probabilities that add up to 1")


def _starts(probe: Probe, count: int) -> Sample:
    game, batches = probe.game, []
    for size in [count] + [1] * 8:
        batches.append(game.initial(size))
        probe.require_layout("initial", batches[-1], np.int64, (size, game.state_width))
    if len(np.unique(np.concatenate(batches), axis=0)) > 1:
        method = "start" if hasattr(game, "author") else "initial"
        if isinstance(game, HiddenGame):
            reason = "the start varies, so what is dealt there is public; deal hands by `prior`"
            Probe(game, "privacy").fail(method, reason)
        Probe(game, "purity").fail(method, "the start varies; let CHANCE move first instead")
    return Sample(batches[0], [()] * count)


def _checked_branches(probe: Probe, sample: Sample, players: Ints) -> Ints:
    game = probe.game
    is_unknown = ~np.isin(players, (0, 1, CHANCE, TERMINAL))
    probe.forbid(is_unknown, "player", sample, "it must be 0, 1, CHANCE or TERMINAL")
    legal = probe.call("legal", sample)
    is_used, in_order = legal != PAD, np.sort(legal, axis=1)
    faults = {
        f"a move is not from 0 to {game.num_actions - 1} (num_actions - 1)": (
            (legal < PAD) | (legal >= game.num_actions)
        ),
        "a move comes after the padding, -1": is_used[:, 1:] & ~is_used[:, :-1],
        "it lists a move twice": (np.diff(in_order, axis=1) == 0) & (in_order[:, 1:] != PAD),
        "the game is over, but it lists moves": (players == TERMINAL) & is_used[:, 0],
        "the game is not over, but it lists no move": (players != TERMINAL) & ~is_used[:, 0],
    }
    for reason, is_wrong in faults.items():
        probe.forbid(is_wrong, "legal", sample, reason)
    return legal


def _weights(
    probe: Probe, sample: Sample, players: Ints, legal: Ints, rng: np.random.Generator
) -> Doubles:
    """[B, L] how often to take each branch: never one that no deal allows."""
    game, weights = probe.game, (legal != PAD).astype(np.float64)
    for row in np.flatnonzero(
        (weights.sum(axis=1) > _MOST_BRANCHES) & _is_open_choice(game, players)
    ):
        # Faults, and moves such as a fold or a call, lie at the ends of a long list.
        count, weights[row] = int(weights[row].sum()), 0
        weights[row, [0, 1, 2, rng.integers(count), count - 1]] = 1, 3, 1, 1, 1
    if (is_chance := players == CHANCE).any():
        weights[is_chance] = _checked_chances(probe, sample.take(is_chance), legal[is_chance])
    if isinstance(game, HiddenGame):
        rows, slots = np.nonzero(weights)
        children = probe.children(sample.take(rows), legal[rows, slots])
        weights[rows, slots] *= _mass(probe, children) > 0
        reason = "after each of the moves, no pair of private states is possible"
        probe.forbid(~weights.any(axis=1), "possible", sample, reason)
    return weights


def _is_open_choice(game: Game, players: Ints) -> Array:
    """Where every deal allows every branch, so that any few of them will do."""
    return (players >= 0) & (not getattr(game, "secret_actions", False))


def _checked_chances(probe: Probe, sample: Sample, legal: Ints) -> Array:
    game = probe.game
    chances = probe.call("chance", sample) * (legal != PAD)
    probe.forbid(~(chances >= 0), "chance", sample, "a probability is negative or not a number")
    if isinstance(game, HiddenGame):  # The deal rules some outcomes out, so the rest may pass 1.
        is_wrong = chances.sum(axis=1) < 1 - 1e-4
    else:
        is_wrong = np.abs(chances.sum(axis=1) - 1) > 1e-4
        is_met = np.array([len(line) > 0 and not game.has_chance for line in sample.lines])
        probe.forbid(is_met, "has_chance", sample, "chance moves here, so set it to True")
    probe.forbid(is_wrong, "chance", sample, "the probabilities do not add up to 1")
    return chances


def _mass(probe: Probe, sample: Sample) -> Doubles:
    reach = probe.call("possible", sample).astype(np.float64)
    return (reach * probe.call("compatible", sample, reach))[:, 0].sum(axis=1)
