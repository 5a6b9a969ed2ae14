"""All that a game of your own needs in order to write one-state rules. These names are public."""

from league_base.bits import count, lowest, mix
from league_envs.core.state_rules import ACTION, DRAWN, LOST, UNDECIDED, WON, StateRules, hinted

__all__ = [
    "ACTION",
    "DRAWN",
    "LOST",
    "UNDECIDED",
    "WON",
    "StateRules",
    "count",
    "hinted",
    "lowest",
    "mix",
]
