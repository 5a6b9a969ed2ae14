"""A move that names the mixed strategy it was drawn from, so that its luck can be taken out."""

from league_base.arrays import Doubles

Strategy = dict[int, Doubles]  # For each branch, how often each private state takes it: [H].


class SampledAction(int):
    """A branch. Whoever needs only the move uses it as the number that it is."""

    strategy: Strategy

    @classmethod
    def of(cls, branch: int, strategy: Strategy) -> "SampledAction":
        move = cls(branch)
        move.strategy = strategy
        return move
