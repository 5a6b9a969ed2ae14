"""A role says what a member is for: how it weighs each sample, and what its value learns."""

from typing import Any

from pydantic import Field, model_validator

from league.population.named import start_from_the_name
from league_base.settings import Settings

NAMED_ROLES: dict[str, dict[str, Any]] = {
    "main": {},
    "surprise": {"surprise": 2},
    "optimist": {"optimism": 3, "expectile": 0.8},
    "pessimist": {"expectile": 0.2},
}


class Role(Settings):
    name: str = Field(min_length=1, max_length=40)
    surprise: float = Field(
        0, ge=0, le=4, description="Its policy learns from what main's missed, by KL to this power."
    )
    optimism: float = Field(
        0, ge=0, le=10, description="How sharply it learns only where search beat main's value."
    )
    expectile: float = Field(
        0.5, gt=0, lt=1, description="Any but 0.5 learns this expectile of the near-term value."
    )

    @model_validator(mode="before")
    @classmethod
    def _start_from_the_name(cls, value: Any) -> Any:
        return start_from_the_name(value, NAMED_ROLES, "role")

    @property
    def has_own_policy(self) -> bool:
        return bool(self.surprise or self.optimism)

    @property
    def is_plain(self) -> bool:
        return self.model_copy(update={"name": "main"}).model_dump() == MAIN.model_dump()


MAIN = Role(name="main")
