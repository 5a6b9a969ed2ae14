"""What the recipes for perfect information share."""

from pathlib import Path
from typing import TYPE_CHECKING

from league.training.config import TrainConfig
from league.training.recipe import Recipe

if TYPE_CHECKING:
    from league.evaluation.books import Opening


class OpenRecipe(Recipe):
    has_elo = True

    def __init__(self, config: TrainConfig) -> None:
        super().__init__(config)
        self.book: list[Opening] = []  # Read once, and sent to the workers with the recipe.
        if config.self_play.book:
            from league.evaluation.books import read_book

            self.book = read_book(self.game, Path(config.self_play.book).expanduser())
