"""What to solve with, and when to stop."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from league_base.errors import suggest
from league_base.settings import Settings

CFR_METHODS = ("cfr", "cfr+", "dcfr", "pcfr+", "pdcfr+")
SAMPLING_METHODS = ("mccfr-outcome", "mccfr-external", "mccfr-chance")
DEFAULT_ITERATIONS = {
    **dict.fromkeys(CFR_METHODS, 10_000),
    **dict.fromkeys(SAMPLING_METHODS, 1_000_000),
    "egt": 10_000,
    "rcfr": 1_000,
    "lp": 1,
}
DEFAULT_SECONDS = 60.0


class SolveConfig(Settings):
    method: str = "dcfr"
    iterations: int | None = Field(None, ge=1, le=10**15)  # in all, over every resume
    seconds: float | None = Field(None, gt=0)  # of this call
    target: float | None = Field(None, gt=0)  # exploitability
    seed: int = Field(0, ge=0)
    abstraction: str | None = None
    leaves: int | None = Field(None, ge=2, le=10**7)
    memory: float | None = Field(None, gt=0)  # GB

    @field_validator("method", mode="before")
    @classmethod
    def _is_known(cls, method: Any) -> str:
        name = str(method).strip().lower().replace("_", "-").replace("-plus", "+")
        if name not in DEFAULT_ITERATIONS:
            raise ValueError(f"there is no such method. {suggest(name, DEFAULT_ITERATIONS)}")
        return name

    @model_validator(mode="after")
    def _fits_the_method(self) -> Self:
        if self.leaves and self.method != "rcfr":
            raise ValueError("leaves are for the regression tree of --method rcfr")
        if self.abstraction is not None and self.method in (*SAMPLING_METHODS, "rcfr"):
            raise ValueError(f"{self.method} takes no abstraction; use --method dcfr")
        return self

    def limits(self) -> tuple[int | None, float | None]:
        """Iterations and seconds. Defaults apply only if no way to stop was given."""
        if self.iterations or self.seconds or self.target:
            return self.iterations, self.seconds
        return DEFAULT_ITERATIONS[self.method], DEFAULT_SECONDS
