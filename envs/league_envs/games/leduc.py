"""Leduc hold'em (Southey et al. 2005)."""

from typing import Annotated

from pydantic import Field

from league_envs.games.limit_poker import LimitPoker


class Leduc(LimitPoker):
    """Two suits. Bets of 2, then a board card, then bets of 4; at most two raises a round."""

    name = "leduc"

    def __init__(self, ranks: Annotated[int, Field(ge=2, le=13)] = 3) -> None:
        options = {} if ranks == 3 else {"ranks": ranks}
        super().__init__(deck=(ranks, 2), bets=(2, 4), max_raises=2, **options)
