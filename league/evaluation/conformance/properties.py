"""The properties that are checked on the states of random games."""

from collections.abc import Callable

import numpy as np

from league.evaluation.conformance.probe import Probe, Sample, differs
from league_base.arrays import Array, Bools, Ints
from league_base.errors import InputError
from league_envs.core.game import PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame
from league_envs.own.faults import RulesError

Property = Callable[[Probe, Sample, np.random.Generator], None]

_SINGLES = 12
_NAMED_STATES, _REPLAYED_GAMES = 60, 4


def purity(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    """A state's answer is the same in another order, and in a batch of its own."""
    live, moves = _with_a_move(probe, sample, rng)
    calls: list[tuple[str, Sample, tuple[Array, ...]]] = [("step", live, (moves,))]
    last = "possible" if isinstance(probe.game, HiddenGame) else "payoff"
    calls += [(method, sample, ()) for method in ("player", "legal", "observe", last)]
    for method, some, columns in calls:
        if not (count := len(some.states)):
            continue
        answers = probe.call(method, some, *columns).copy()
        for rows in [rng.permutation(count), *rng.integers(count, size=(_SINGLES, 1))]:
            again = probe.call(method, some.take(rows), *(column[rows] for column in columns))
            reason = "the same arguments gave two answers; keep no state, and draw no numbers"
            probe.forbid(differs(answers[rows], again), method, some.take(rows), reason)


def zero_sum(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    """With one payoff, player 0's, the sum is 0 by construction; what is left is its range."""
    payoffs, limit = probe.call("payoff", sample), probe.game.max_payoff
    reason = f"the payoff is not a number from {-limit:g} to {limit:g} (max_payoff)"
    probe.forbid(~(np.abs(payoffs) <= limit * (1 + 1e-6)), "payoff", sample, reason)
    is_early = (payoffs != 0) & (probe.call("player", sample) != TERMINAL)
    probe.forbid(is_early, "payoff", sample, "it must be 0 until the game is over")


def features(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    game, (low, high) = probe.game, probe.game.observation_range
    seen = probe.call("observe", sample)
    reason = f"a feature is not from {low:g} to {high:g} (observation_range)"
    probe.forbid(~((low <= seen) & (seen <= high)), "observe", sample, reason)
    stored = sample._replace(states=sample.states[:, : game.feature_width].copy())
    reason = "it reads past feature_width, and replay keeps no more"
    probe.forbid(differs(seen, probe.call("observe", stored)), "observe", sample, reason)
    live, moves = _with_a_move(probe, sample, rng)
    if not len(moves):
        return
    reached = probe.children(live, moves)
    shares = probe.call("occupancy", reached, probe.call("player", live).clip(0))
    probe.forbid(~((shares >= 0) & (shares <= 1)), "occupancy", reached, "it must be from 0 to 1")
    if isinstance(game, HiddenGame):
        return
    is_wrong = _outside(probe.call("patterns", sample), game.num_patterns)
    probe.forbid(
        is_wrong, "patterns", sample, f"one is not below {game.num_patterns:,} (num_patterns)"
    )
    legal = probe.call("legal", live)
    is_wrong = _outside(probe.call("move_patterns", live, legal), game.num_move_patterns)
    reason = f"one is not below {game.num_move_patterns:,} (num_move_patterns)"
    probe.forbid(is_wrong & (legal != PAD), "move_patterns", live, reason)


def symmetries(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    """Each one is compared with symmetry 0, since `transform` may forget a state's history."""
    game = probe.game
    method = "symmetries" if hasattr(game, "author") else "transform"
    images, actions = game.action_images(), np.arange(game.num_actions)
    probe.require_layout("action_images", images, np.int32, (game.num_symmetries, len(actions)))
    if (np.sort(images, axis=1) != actions).any() or (images[0] != actions).any():
        probe.fail("action_images", "each row must order all the moves, and row 0 leave them be")
    live, moves = _with_a_move(probe, sample, rng)
    if game.num_symmetries == 1 or not len(moves):
        return
    plain, reached = _turned(probe, live, 0), probe.children(live, moves)
    reason = "symmetry 0 must be the identity"
    probe.forbid(_are_others(probe, plain, live), method, live, reason)
    legal, movers = probe.call("legal", plain), probe.call("player", live).clip(0)
    for number in range(1, game.num_symmetries):
        image, says = _turned(probe, live, number), f"symmetry {number} changes"
        expected = np.sort(np.where(legal == PAD, PAD, images[number][legal]), axis=1)
        is_wrong = differs(expected, np.sort(probe.call("legal", image), axis=1))
        probe.forbid(is_wrong, method, live, f"{says} the legal moves, or maps them wrongly")
        after = reached._replace(states=probe.call("step", image, images[number][moves]))
        turned = _turned(probe, reached, number)
        is_wrong = _are_others(probe, after, turned)
        probe.forbid(is_wrong, method, reached, f"{says} what the last move does")
        if not isinstance(game, HiddenGame):
            is_wrong = differs(probe.call("payoff", after), probe.call("payoff", reached))
            probe.forbid(is_wrong, method, reached, f"{says} the payoff")
        is_wrong = differs(*(probe.call("occupancy", some, movers) for some in (reached, turned)))
        probe.forbid(is_wrong, "occupancy", reached, f"{says} these features, and none may")


def notation(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    game, some = probe.game, sample.take(rng.permutation(len(sample.states))[:_NAMED_STATES])
    for state, legal, line in zip(some.states, probe.call("legal", some), some.lines, strict=True):
        if not isinstance(game.render(state), str):
            probe.fail("render", "it must return text", line)
        for move in rng.permutation(legal[legal != PAD])[:8].tolist():
            if not isinstance(name := game.format_move(state, move), str) or not name.strip():
                probe.fail("format_move", f"move {move} is named {name!r}; it needs a name", line)
            if (read := _read(game.parse_move, state, name)) != move:
                reason = f"move {move} is named '{name}', which reads back as {read}"
                probe.fail("format_move", f"{reason}; each move needs a name of its own", line)
        if (text := game.format_position(state)) is not None:
            read = _read(lambda position: game.format_position(game.parse_position(position)), text)
            if read != text:
                probe.fail("format_position", f"'{text}' reads back as {read}", line)
    for line in sorted(sample.lines, key=len)[-_REPLAYED_GAMES:]:
        text = game.format_line(None, line)
        if (read := _read(lambda moves: game.history(None, moves)[1], text)) != list(line):
            reason = f"the game '{text[:200]}' reads back as {read}"
            probe.fail("format_move", f"{reason}; a name may hold no space, comma or semicolon")


def _read(parse: Callable[..., object], *arguments: object) -> object:
    try:
        return parse(*arguments)
    except RulesError:
        raise
    except InputError as error:
        return f"an error ({error})"


def _with_a_move(probe: Probe, sample: Sample, rng: np.random.Generator) -> tuple[Sample, Ints]:
    legal = probe.call("legal", sample)
    counts = (legal != PAD).sum(axis=1)
    rows = np.flatnonzero(counts)
    return sample.take(rows), legal[rows, rng.integers(counts[rows])]


def _outside(patterns: Ints, limit: int) -> Bools:
    """Whatever follows the first PAD is never read."""
    is_read = np.logical_and.accumulate(patterns != PAD, axis=-1)
    return np.asarray((is_read & ((patterns < 0) | (patterns >= limit))).any(axis=-1))


def _turned(probe: Probe, sample: Sample, symmetry: int) -> Sample:
    numbers = np.full(len(sample.states), symmetry, np.int32)
    return sample._replace(states=probe.call("transform", sample, numbers))


def _are_others(probe: Probe, first: Sample, second: Sample) -> Bools:
    name = probe.game.identify
    return np.array([name(a) != name(b) for a, b in zip(first.states, second.states, strict=True)])
