"""The re-solving gadget (Burch, Johanson and Bowling 2014).

Above the root, each opposing private state either follows into the subgame or takes the value that
the previous search promised it. States that the new strategy would treat too well follow more
often, until it stops doing so. That is what makes re-solving safe.
"""

from typing import NamedTuple

import numpy as np

from league.search.gtcfr.beliefs import NO_GADGET, Roots
from league.search.gtcfr.regrets import TINY, TREMBLE
from league_base.arrays import Doubles, Ints
from league_base.jit import kernel
from league_envs.core.hidden_game import HiddenGame

_PRIOR_UPDATES = 2.0  # The expected range weighs as much as so many updates.


class Gadget(NamedTuple):
    """A row for each root with a gadget. The opposing reach is certain + optional · follow."""

    root: Ints
    opponent: Ints
    promised: Doubles  # [B, H] cfvs
    certain: Doubles  # [B, H]
    optional: Doubles  # [B, H]
    prior: Doubles  # [B, H] the chance of following that gives the range the last search expected
    follow: Doubles  # [B, H]
    regret: Doubles  # [B, H, 2] for following, and for leaving


def build_gadget(game: HiddenGame, roots: Roots, share: float) -> Gadget:
    """`share` of the opposing range is the gadget's to choose; the rest is as expected."""
    root = np.flatnonzero(roots.seats != NO_GADGET).astype(np.int32)
    opponent = (1 - roots.seats[root]).astype(np.int32)
    promised = (roots.evs * game.compatible(roots.states, roots.beliefs))[root, opponent]
    possible, expected = game.possible(roots.states)[root, opponent], roots.beliefs[root, opponent]
    anything = possible / np.maximum(possible.sum(axis=1, keepdims=True), 1)
    certain = (1 - share) * expected + TREMBLE * anything
    room = 2 * expected + anything
    prior, regret = expected / (room + TINY), np.zeros((*room.shape, 2))
    return Gadget(root, opponent, promised, certain, share * room, prior, prior.copy(), regret)


def start_gadget(gadget: Gadget, cfv: Doubles) -> None:
    """Given the first update's values, let the range leave the expected one gently."""
    weight = _PRIOR_UPDATES * np.abs(cfv[gadget.root, gadget.opponent] - gadget.promised)
    gadget.regret[..., 0], gadget.regret[..., 1] = (
        weight * gadget.prior,
        weight * (1 - gadget.prior),
    )


@kernel
def enter(gadget: Gadget, reach: Doubles) -> None:
    """Set the opposing reach at the roots."""
    for row, root in enumerate(gadget.root):
        for h in range(reach.shape[2]):
            chosen = gadget.optional[row, h] * gadget.follow[row, h]
            reach[root, gadget.opponent[row], h] = gadget.certain[row, h] + chosen


@kernel
def update_gadget(gadget: Gadget, cfv: Doubles, optimism: float) -> None:
    follow, regret, prior = gadget.follow, gadget.regret, gadget.prior
    for row, root in enumerate(gadget.root):
        for h in range(cfv.shape[2]):
            margin = cfv[root, gadget.opponent[row], h] - gadget.promised[row, h]
            gains = (1 - follow[row, h]) * margin, -follow[row, h] * margin
            for choice in range(2):
                regret[row, h, choice] = max(regret[row, h, choice] + gains[choice], 0.0)
            expected = prior[row, h]
            stay = max(regret[row, h, 0] + optimism * gains[0], 0.0) + TREMBLE * expected
            leave = max(regret[row, h, 1] + optimism * gains[1], 0.0) + TREMBLE * (1 - expected)
            follow[row, h] = stay / (stay + leave)
