"""One-state rules, checked against the game's own. Search trusts them, and checks no bounds."""

import numpy as np

from league.evaluation.conformance.probe import Probe, Sample
from league_base.arrays import Array, Ints, State
from league_base.jit import kernel
from league_envs.core.game import PAD, TERMINAL
from league_envs.core.state_rules import (
    ACTION,
    DRAWN,
    KIND_SHIFT,
    LOST,
    MOST_KINDS,
    MOST_MOVES,
    RANK_SHIFT,
    UNDECIDED,
    WON,
    StateRules,
)

_STATES = 300
_ROOM = 4096  # So that a generator that passes `max_moves` harms nothing here.
_PLAYER, _KEY, _OUTCOME, _PHASE, _VIEW, _CLOCK, _PLANES = range(7)


def one_state(probe: Probe, sample: Sample, rng: np.random.Generator) -> None:
    game, rules = probe.game, probe.game.state_rules()
    assert rules is not None
    limits = {
        "max_moves": (rules.max_moves, MOST_MOVES),
        "num_kinds": (rules.num_kinds, MOST_KINDS),
        "num_planes": (rules.num_planes, 63),
        "the game's num_actions": (game.num_actions, ACTION),
    }
    for name, (size, most) in limits.items():
        if not 1 <= size <= most:
            probe.fail("state_rules", f"{name} is {size:,}; it must be from 1 to {most:,}")
    probe.require_layout("state_rules", rules.views, np.int32, (-1, 64 * rules.num_planes))
    if game.has_chance:
        probe.fail("state_rules", "they are for games with no chance after the start")
    live = sample.take(game.player(sample.states) >= 0)
    some = live.take(rng.permutation(len(live.states))[:_STATES])
    for state, line in zip(some.states, some.lines, strict=True):
        if fault := _fault(probe, rules, state):
            probe.fail("state_rules", fault, line)


def _fault(probe: Probe, rules: StateRules, state: State) -> str | None:
    game, legal = probe.game, probe.game.legal(state[None])[0]
    legal, mover = legal[legal != PAD], game.player(state[None])[0]
    found, facts = np.zeros(_ROOM, np.int32), _facts(rules, state, PAD)
    forcing, count = _list_moves(rules, state, found)
    listed, actions = found[:count], found[:count] & ACTION
    if facts[_PLAYER] != mover or facts[_OUTCOME] != UNDECIDED:
        return "player or outcome differs from the game's"
    if not (0 <= facts[_PHASE] < rules.num_phases and 0 <= facts[_VIEW] < len(rules.views)):
        return "phase or viewpoint is out of range"
    if not 0 < len(set(actions) & set(legal)) == count or len(legal) > rules.max_moves:
        return f"moves lists {sorted(actions.tolist())}, not some of {legal.tolist()} once each"
    if (listed >> KIND_SHIFT & MOST_KINDS - 1).max() >= rules.num_kinds:
        return "a move's kind is not below num_kinds"
    if ((listed >> RANK_SHIFT & 15 > 0) != (np.arange(count) < forcing)).any():
        return "the forcing moves, and only they, must have a rank"
    children = game.step(state[None].repeat(len(legal), axis=0), legal)
    gains = game.payoff(children) * (1 - 2 * mover)
    for action, child, gain in zip(legal.tolist(), children, gains.tolist(), strict=True):
        if fault := _fault_after(probe, rules, _facts(rules, state, action), child, gain):
            return f"after move number {action}, {fault}"
        if action not in actions and gains[np.isin(legal, actions)].max() <= 0:
            replies = game.legal(child[None])[0]
            replies = replies[replies != PAD]
            later = game.payoff(game.step(child[None].repeat(len(replies), axis=0), replies))
            if gain >= 0 and not (later * (1 - 2 * mover) < 0).any():
                return f"moves omits number {action}, which neither misses nor allows a win at once"
    is_same = (game.player(children) == mover).any()
    return "a player moves twice; make the pass a move" if is_same else None


def _fault_after(
    probe: Probe, rules: StateRules, facts: Array, child: State, gain: float
) -> str | None:
    if probe.game.player(child[None])[0] != TERMINAL:
        return None if (facts == _facts(rules, child, PAD)).all() else "play differs from step"
    if facts[_CLOCK] and not gain:  # Search itself judges repetition and the clock.
        return None
    is_right = facts[_OUTCOME] == (LOST if gain > 0 else WON if gain < 0 else DRAWN)
    return None if is_right else "the outcome differs from the payoff"


def _facts(rules: StateRules, state: State, action: int) -> Array:
    facts = np.zeros(_PLANES + rules.num_planes, np.int64)
    _describe(rules, state, action, facts, np.zeros(_ROOM, np.int32))
    return facts


@kernel
def _list_moves(rules: StateRules, state: State, found: Ints) -> tuple[int, int]:
    node = np.zeros(rules.width, np.int64)
    rules.load(state, node)
    forcing = rules.moves(node, found, 0, True)
    return forcing, rules.moves(node, found, forcing, False)


@kernel
def _describe(rules: StateRules, state: State, action: int, facts: Array, found: Ints) -> None:
    """Of the state, or of what follows the action."""
    parent, node = np.zeros(rules.width, np.int64), np.zeros(rules.width, np.int64)
    rules.load(state, node if action == PAD else parent)
    if action != PAD:
        rules.play(parent, action, node)
    outcome = rules.outcome(node)
    if outcome == UNDECIDED and not rules.moves(
        node, found, rules.moves(node, found, 0, True), False
    ):
        outcome = LOST if rules.is_threatened(node) else DRAWN
    facts[_PLAYER], facts[_KEY], facts[_OUTCOME] = rules.player(node), rules.key(node), outcome
    facts[_PHASE], facts[_CLOCK] = rules.phase(node), rules.clock(node)
    facts[_VIEW] = max(rules.viewpoint(node, 0), rules.viewpoint(node, 1))
    rules.planes(node, facts[_PLANES:])
