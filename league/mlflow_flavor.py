"""What `mlflow.pyfunc.load_model` makes of a logged league."""

from collections.abc import Mapping
from typing import Any

from league.api.play.loaded_league import load


class LeagueModel:
    def __init__(self, path: str) -> None:
        self.league = load(path)

    def predict(self, model_input: Any, params: Mapping[str, Any] | None = None) -> list[dict]:
        """Advice for each row: a mapping of `advise`'s arguments, or a data frame's row."""
        if hasattr(model_input, "to_dict"):
            model_input = [row.dropna().to_dict() for _, row in model_input.iterrows()]
        rows = [model_input] if isinstance(model_input, Mapping) else model_input
        return [self.league.advise(**{**(params or {}), **row}).to_dict() for row in rows]


def _load_pyfunc(path: str) -> LeagueModel:
    return LeagueModel(path)
