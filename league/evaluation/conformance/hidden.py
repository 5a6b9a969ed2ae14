"""The properties that only a game of hidden information has."""

from typing import cast

import numpy as np

from league.evaluation.conformance.probe import Probe, Sample, differs
from league_base.arrays import Array, Doubles
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame, Moves

_STATES, _WIDE_STATES = 60, 6
_MOST_MOVES = 1_000_000


def zero_sum(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    """Both views of one deal agree: on its weight, and on what changes hands."""
    endings = sample.take(probe.call("player", sample) == TERMINAL)
    for method, some, sign in ("compatible", sample, -1), ("terminal_values", endings, 1):
        reach, other = _reach(probe, some, rng), _reach(probe, some, rng)
        answers = probe.call(method, some, reach)
        first, second = (reach * answers).sum(axis=2).T
        what = "payoffs do not add up to 0" if sign == 1 else "totals over all deals differ"
        probe.forbid(differs(first, -sign * second), method, some, f"the two players' {what}")
        mixed = probe.call(method, some, 2 * reach + other)
        is_wrong = differs(mixed, 2 * answers + probe.call(method, some, other))
        probe.forbid(is_wrong, method, some, "it must be linear in the reach; do not normalise it")
    limit = probe.game.max_payoff
    room = limit * probe.call("compatible", endings, reach) * (1 + 1e-6) + 1e-9
    is_wrong = ~(np.abs(answers) <= room) & probe.call("possible", endings)
    reason = f"a payoff is not a number from {-limit:g} to {limit:g} (max_payoff)"
    probe.forbid(is_wrong, "terminal_values", endings, reason)
    probe.forbid(~(probe.call("at_stake", sample) > 0), "at_stake", sample, "it must be above 0")


def private_moves(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    """Each possible hand has a move, whose branch is legal, and which leaves a possible hand."""
    game = cast(HiddenGame, probe.game)
    live = sample.take(probe.call("player", sample) >= 0)
    # The inherited table pairs each possible hand with each branch, so it cannot be at fault.
    is_wide = (
        type(game).moves is HiddenGame.moves and game.num_private * game.max_legal > _MOST_MOVES
    )
    for row in rng.permutation(len(live.states))[: _WIDE_STATES if is_wide else _STATES]:
        one = live.take(np.array([row]))
        mover, legal = int(probe.call("player", one)[0]), probe.call("legal", one)[0]
        hands = np.flatnonzero(probe.call("possible", one)[0, mover])
        moves = None if is_wide else _checked_moves(probe, one, hands, legal[legal != PAD])
        names = [game.format_private(mover, hand) for hand in hands.tolist()]
        if len({name.strip().lower() for name in names}) < len(names):
            method = "hands" if hasattr(game, "author") else "format_private"
            Probe(game, "notation").fail(method, f"two of {names} have the same name", one.lines[0])
        hand = int(rng.choice(hands))
        count = (legal != PAD if moves is None else moves.private == hand).sum()
        if len(game.private_actions(one.states[0], hand)) != count:
            reason = "two actions have the same name"
            Probe(game, "notation").fail("format_action", reason, one.lines[0])


def _checked_moves(probe: Probe, one: Sample, hands: Array, legal: Array) -> Moves:
    game, line, moves = cast(HiddenGame, probe.game), one.lines[0], probe.call("moves", one)
    if not isinstance(moves, Moves):
        probe.fail("moves", "it must return a league_envs.core.hidden_game.Moves", line)
    for name, column in moves._asdict().items():
        size = 2 if name == "first" else len(moves.private)
        probe.require_layout("moves", column, np.int32, (size,))
    if set(moves.private.tolist()) != set(hands.tolist()) or (np.diff(moves.private) < 0).any():
        probe.fail(
            "moves", "each possible private state, and no other, needs moves, in order", line
        )
    if not np.isin(moves.branch, legal).all():
        probe.fail("moves", "a move's branch is not in `legal`", line)
    for column, limit in (
        (moves.action, game.num_private_actions),
        (moves.next_private, game.num_private),
    ):
        if column.min() < 0 or column.max() >= limit:
            probe.fail("moves", "an action or a next private state is out of range", line)
    return moves


def privacy(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    """Features take only a public state, so a hand can reach them in two ways."""
    _check_nothing_lingers(probe, sample, rng)
    _check_deal_is_secret(probe, sample)


def _check_nothing_lingers(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    """The game object must not remember the hands that it was last shown."""
    endings, views = sample.take(probe.call("player", sample) == TERMINAL), []
    seats = np.zeros(len(sample.states), np.int32)
    for _ in range(4):
        for method, some in ("compatible", sample), ("terminal_values", endings):
            reach = _reach(probe, some, rng)
            probe.call(method, some, (reach == reach.max(axis=2, keepdims=True)) * reach)
        views.append((probe.call("observe", sample), probe.call("occupancy", sample, seats)))
        for method, first, last in zip(("observe", "occupancy"), views[0], views[-1], strict=True):
            reason = "the features changed when the game was shown other hands; keep none in it"
            probe.forbid(differs(first, last), method, sample, reason)


def _check_deal_is_secret(probe: Probe, sample: Sample) -> None:
    """Chance's moves are public, so a hand that they deal is in the public state."""
    game, players = cast(HiddenGame, probe.game), probe.call("player", sample)
    chance_lines = set(sample.take(players == CHANCE).lines)
    is_first = [all(line[:n] in chance_lines for n in range(len(line))) for line in sample.lines]
    firsts = sample.take(np.array(is_first) & (players >= 0))
    if not len(firsts.states):
        return
    is_known = (probe.call("possible", firsts).sum(axis=2) == 1).all(axis=0)
    for player in np.flatnonzero(is_known & ((game.prior() > 0).sum(axis=1) > 1)):
        reason = (
            f"before anyone has moved, the public state always gives player {player}'s hand away, "
            "and so do its features. Deal hands by `prior`, not by moves of CHANCE"
        )
        probe.fail("possible", reason, firsts.lines[0])


def _reach(probe: Probe, sample: Sample, rng: np.random.Generator) -> Doubles:
    possible = probe.call("possible", sample)
    return rng.random(possible.shape) * possible
