"""A game's batched methods as kernels, so that tree search need not return to Python for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from league_base.arrays import Floats, Ints, States
from league_envs.core.compiled_rules import CompiledRules


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchRules(CompiledRules):
    """Each is the method of that name, with the game's constants first in place of `self`.

    They are for games with no chance after the start.
    """

    player: Callable[[Any, States], Ints]
    legal: Callable[[Any, States], Ints]
    step: Callable[[Any, States, Ints], States]
    payoff: Callable[[Any, States], Floats]
    patterns: Callable[[Any, States], Ints]
    move_patterns: Callable[[Any, States, Ints], Ints]
