"""Kuhn poker (Kuhn 1950)."""

from league_envs.games.limit_poker import LimitPoker


class Kuhn(LimitPoker):
    """Three cards, J, Q and K, and one round with a single bet of 1."""

    name = "kuhn"

    def __init__(self) -> None:
        super().__init__(deck=(3, 1), bets=(1,), max_raises=1)
