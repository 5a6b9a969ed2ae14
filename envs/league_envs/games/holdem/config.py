"""What a league's search makes of hold'em. The game itself keeps every bet and every hand."""

from typing import Annotated

from pydantic import Field

from league_base.settings import Settings
from league_envs.games.holdem.sizing import Sizing

Shares = Annotated[tuple[Annotated[float, Field(gt=0, le=1000)], ...], Field(max_length=8)]
Opens = Annotated[tuple[Annotated[float, Field(ge=2, le=1000)], ...], Field(max_length=8)]


class HoldemConfig(Settings):
    opens: Opens | None = Field(
        None, description="A hand's first raise, in big blinds; or else as `bets`."
    )
    three_bets: Shares | None = Field(
        None, description="Over an open or a limp, in shares of the pot; or else as `raises`."
    )
    limp: bool = Field(True, description="Whether the small blind may open by calling.")
    bets: Shares = Field((0.5, 1.0), description="A round's first bet, in shares of the pot.")
    raises: Shares = Field((1.0,), description="Later ones, in shares of the pot after a call.")
    max_raises: int = Field(3, ge=1, le=8, description="Such bets and raises in one round.")
    all_in: float = Field(3.0, ge=0, description="All-in is weighed if it is at most so many pots.")
    target: float = Field(
        0.004, ge=0, le=1, description="The share of the pot to which a flop or a turn is solved."
    )
    river_bands: int = Field(
        16, ge=2, le=256, description="A turn's search pools each river's hands into so many."
    )
    groups: int = Field(
        48, ge=2, le=256, multiple_of=2, description="The network reads a range in so many parts."
    )
    flop_runouts: int = Field(
        98, ge=49, le=1176, description="Turns and rivers from which a flop's groups are made."
    )
    least_stack: float | None = Field(
        None, ge=1, description="Training also draws stacks from so many big blinds up."
    )

    @property
    def sizing(self) -> Sizing:
        opens = self.bets if self.opens is None else [(total - 1) / 2 for total in self.opens]
        first = opens, self.raises if self.three_bets is None else self.three_bets
        # Short stacks shove before the flop for many more pots than they would after it.
        reaches = [4 * self.all_in] * 2 + [self.all_in] * 3
        choices = zip([*first, self.bets, self.raises, ()], reaches, strict=True)
        return Sizing.of(list(choices), self.max_raises, self.limp)

    @property
    def river_sizing(self) -> Sizing:
        """With which a turn looks ahead: the outermost bets, and one raise."""
        bets = tuple(sorted(self.bets))
        fewer = {"bets": bets[:1] + bets[1:][-1:], "max_raises": min(self.max_raises, 2)}
        return self.model_copy(update=fewer | {"raises": self.raises[-1:]}).sizing
