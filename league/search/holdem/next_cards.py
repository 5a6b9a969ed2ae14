"""The value of a round's end, when cards are still to come."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from league.search.holdem.grouped_rivers import Forecast
from league.solvers.spot.cfr import Pass, Street
from league_base.arrays import Array, Doubles, Floats, States
from league_envs.games.holdem.betting import BOARD, SPENT, STACK
from league_envs.games.holdem.equities import WIDTH, matchups_on

# From the player, and [L, WIDTH] the opposing reach and what each hand meets of it, to values.
LeafValues = Callable[[int, Floats, Floats], Floats]


class Network(Protocol):
    def leaf_values(self, states: States, ranges: Array, member: int) -> LeafValues:
        """For L states before a deal. `ranges` [2, L, H] stand in for any that are empty."""


class Outlook(Protocol):
    @property
    def forecast(self) -> Forecast | None: ...

    def values(self, walk: Pass, reach: Floats, met: Floats) -> Floats:
        """[L, WIDTH] at the deals after which there is more betting."""


class Predicted:
    """The average strategy is valued by the average of what the updates were told."""

    forecast = None

    def __init__(self, predict: LeafValues, leaves: int) -> None:
        self._predict, self._weights = predict, [0.0, 0.0]
        self._sums = np.zeros((2, leaves, WIDTH), np.float32)

    def values(self, walk: Pass, reach: Floats, met: Floats) -> Floats:
        player = walk.player
        if not walk.weight:
            return self._sums[player] / self._weights[player]
        values = self._predict(player, reach, met)
        self._sums[player] += walk.weight * values
        self._weights[player] += walk.weight
        return values


class NextCards:
    """An all-in is worth its exact equity. `outlook` makes what values the other deals."""

    def __init__(
        self, street: Street, outlook: Callable[[Array], Outlook], bonus: Doubles | None
    ) -> None:
        tree, self._street, self._bonus = street.tree, street, bonus
        states = tree.states[tree.deals]
        is_all_in = (states[:, SPENT : SPENT + 2] == states[:, STACK : STACK + 2]).any(axis=1)
        self._all_ins, self.leaves = tree.deals[is_all_in], tree.deals[~is_all_in]
        self._stakes = tree.stakes[self._all_ins, None].astype(np.float32)
        self._matchups = matchups_on(int(states[0, BOARD])) if is_all_in.any() else None
        self.outlook = outlook(self.leaves) if len(self.leaves) else None

    def value_deals(self, walk: Pass) -> None:
        street, other = self._street, 1 - walk.player
        values, deals = street.work.values, street.tree.deals
        paid = None if self._bonus is None else self._bonus[deals, None] * values[deals]
        if self._matchups:
            reach = street.reach_at(other, self._all_ins)
            values[self._all_ins] = self._stakes * self._matchups.against(reach)
        if self.outlook:
            reach = street.reach_at(other, self.leaves)
            values[self.leaves] = self.outlook.values(walk, reach, values[self.leaves])
        if paid is not None:
            values[deals] += (other - walk.player) * paid
