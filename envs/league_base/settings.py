"""The base of every config class: frozen, typed and strict."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from league_base.errors import InputError, suggest


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate users' values, naming each key at fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = [cls._explain(problem) for problem in error.errors()]
            raise InputError("; ".join(problems)) from None

    @classmethod
    def dotted_keys(cls) -> list[str]:
        """Every key, with nested ones dotted."""
        found = []
        for name, field in cls.model_fields.items():
            found.append(name)
            if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
                found += [f"{name}.{key}" for key in field.annotation.dotted_keys()]
        return found

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        key = ".".join(str(part) for part in problem["loc"])
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            misplaced = [
                known for known in cls.dotted_keys() if known.endswith(f".{problem['loc'][-1]}")
            ]
            remedy = (
                f"Did you mean '{misplaced[0]}'?" if misplaced else suggest(key, cls.dotted_keys())
            )
            return f"unknown config key '{key}'. {remedy}"
        if problem["type"] == "missing":
            return f"config key '{key}' is missing"
        return f"config key '{key}' is {problem['input']!r}: {reason}" if key else reason
