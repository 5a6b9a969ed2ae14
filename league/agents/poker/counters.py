"""Counter-strategies: the kinds of poker opponent that they are for, and what each may risk."""

from typing import Any

from pydantic import Field, model_validator

from league.population.named import start_from_the_name
from league_base.settings import Settings

# The risks were chosen in Leduc, to keep each member exploitable by under 150 mbb/hand.
NAMED_KINDS: dict[str, dict[str, float]] = {
    "loose": {"fold_to_call": 0.6, "raise_to_call": 0.3, "risk": 1.2},
    "tight": {"call_to_fold": 0.4, "raise_to_call": 0.3, "risk": 0.8},
    "aggressive": {"fold_to_raise": 0.3, "call_to_raise": 0.4, "risk": 0.5},
    "passive": {"raise_to_call": 0.6, "risk": 1.5},
}
MAX_MEMORY = 1000


class OpponentKind(Settings):
    """It plays as a member's network does without search, but for some shares of its moves."""

    name: str = Field(min_length=1, max_length=40)
    risk: float = Field(
        0.5,
        gt=0,
        le=100,
        description="The most that the member loses in the worst case for each chip it gains.",
    )
    like: int = Field(0, ge=0, description="The trained member whose policy it starts from.")
    fold_to_call: float = Field(0, ge=0, le=1, description="The share of folds that it calls.")
    fold_to_raise: float = Field(0, ge=0, le=1, description="Of the folds left, those it raises.")
    call_to_fold: float = Field(0, ge=0, le=1, description="The share of calls that it folds.")
    call_to_raise: float = Field(0, ge=0, le=1, description="Of the calls and checks left, raised.")
    raise_to_call: float = Field(0, ge=0, le=1, description="The share of raises that it calls.")

    @model_validator(mode="before")
    @classmethod
    def _start_from_the_name(cls, value: Any) -> Any:
        return start_from_the_name(value, NAMED_KINDS, "kind")

    @property
    def chance(self) -> float:
        """With which the member's search takes its opponent to be of this kind."""
        return self.risk / (1 + self.risk)


class CountersConfig(Settings):
    kinds: tuple[OpponentKind, ...] = Field(
        tuple(NAMED_KINDS),
        validate_default=True,
        max_length=16,
        description="In poker, the league has one more member for each. Training is the same.",
    )
    rival_risk: float = Field(
        0.8, ge=0, le=100, description="That of a member for each league joined on; 0 for none."
    )
    odds: float = Field(
        1000,
        gt=1,
        description="A kind must make the opponent's hands so much likelier than sound play does.",
    )
    memory: int = Field(200, ge=1, le=MAX_MEMORY, description="The latest hands that are read.")
