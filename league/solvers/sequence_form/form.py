"""The sparse sequence form (von Stengel 1996), which every tabular solver works on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from league.solvers.sequence_form.treeplex import Treeplex
from league_base.arrays import Doubles

Profile = Sequence[Doubles]  # a behaviour for each player
Names = list[tuple[str, Sequence[str]]]  # each decision point's name, and its actions'


@dataclass(frozen=True, eq=False)
class SequenceForm:
    """Player 0 maximises x · U y over its flows x, and player 1 minimises it over its flows y."""

    spec: str
    trees: tuple[Treeplex, Treeplex]
    payoff: sparse.csr_array  # U, with chance folded in
    make_names: Callable[[int], Names]  # Large games are often solved without ever being printed.
    digest: str = ""  # of a game that comes from a file

    @cached_property
    def names(self) -> tuple[Names, Names]:
        return self.make_names(0), self.make_names(1)

    @cached_property
    def matrices(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """What turns the opponent's flow into each player's gradient: U and −Uᵀ."""
        return self.payoff, (-self.payoff.T).tocsr()

    def uniform(self) -> Profile:
        return [tree.uniform() for tree in self.trees]

    def gradient(self, player: int, profile: Profile) -> Doubles:
        """[Q] the player's own payoff for each of its sequences, against the other's behaviour."""
        return self.matrices[player] @ self.trees[1 - player].flow(profile[1 - player])

    def value(self, profile: Profile) -> float:
        """The first player's expected payoff."""
        return float(self.trees[0].flow(profile[0]) @ self.gradient(0, profile))

    def best_response(self, player: int, profile: Profile) -> tuple[float, Doubles]:
        """The most that the player can earn against the other's behaviour, and how."""
        return self.trees[player].best_response(self.gradient(player, profile))

    def guarantees(self, profile: Profile) -> tuple[float, float]:
        """The first player's payoff when its own strategy is exploited, and when the other's is."""
        return -self.best_response(1, profile)[0], self.best_response(0, profile)[0]

    def exploitability(self, profile: Profile) -> float:
        """Half of NashConv, in payoff units."""
        low, high = self.guarantees(profile)
        return max((high - low) / 2, 0.0)


def payoff_matrix(
    trees: Sequence[Treeplex], rows: np.ndarray, columns: np.ndarray, payoffs: np.ndarray
) -> sparse.csr_array:
    """U from its entries. Repeated ones add up."""
    places = (rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False))
    matrix = sparse.csr_array((payoffs, places), shape=(trees[0].size, trees[1].size))
    matrix.eliminate_zeros()
    return matrix
