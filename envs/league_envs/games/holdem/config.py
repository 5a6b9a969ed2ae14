"""What a league's search makes of hold'em. The game itself keeps every bet and every hand."""

from typing import Annotated

from pydantic import Field

from league_base.settings import Settings

Shares = Annotated[tuple[Annotated[float, Field(gt=0, le=1000)], ...], Field(max_length=8)]


class HoldemConfig(Settings):
    bets: Shares = Field((0.5, 1.0), description="A round's first bet, in shares of the pot.")
    raises: Shares = Field((1.0,), description="Later ones, in shares of the pot after a call.")
    max_raises: int = Field(3, ge=1, le=8, description="Such bets and raises in one round.")
    all_in: float = Field(3.0, ge=0, description="All-in is weighed if it is at most so many pots.")
    groups: int = Field(
        48, ge=2, le=256, multiple_of=2, description="The network reads a range in so many parts."
    )
    flop_runouts: int = Field(
        98, ge=49, le=1176, description="Turns and rivers from which a flop is valued."
    )
