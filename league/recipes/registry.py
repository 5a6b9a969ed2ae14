"""Finding the recipe for a config or a league."""

from typing import TypeVar

from league.agents.agent import Agent
from league.population.config import LeagueConfig
from league.population.joining import parts_of
from league.population.league import League
from league.population.registries import RECIPES
from league.training.config import TrainConfig
from league.training.recipe import Recipe
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.registry import make_game
from league_envs.own.library import find_entry_point

AnyAgent = TypeVar("AnyAgent", bound=Agent)


def recipe_for(config: TrainConfig) -> Recipe:
    return RECIPES.build(recipe_name(config), config)


def recipe_of(league: League) -> Recipe:
    """For play, so with nothing of the training config but what a league file keeps."""
    return recipe_for(TrainConfig.parse(league.config.league_values()))


def agent_for(league: League) -> Agent:
    return recipe_of(league).agent(league)


def agents_of_parts(league: League, kind: type[AnyAgent]) -> list[AnyAgent]:
    agents = [agent for part in parts_of(league) if isinstance(agent := agent_for(part), kind)]
    if len(agents) < len(league.parts):
        raise InputError("these leagues search in different ways, so they cannot be joined")
    return agents


def named_recipe(game: Game) -> type[Recipe] | None:
    """The one, built in or installed, that has the game's name."""
    is_there = RECIPES.is_builtin(game.name) or find_entry_point(game.name, RECIPES.group)
    return RECIPES.find(game.name) if is_there else None


def recipe_name(config: LeagueConfig) -> str:
    """An installed recipe is written into the config, so only ours need be looked for."""
    if config.recipe:
        return config.recipe
    game = make_game(config.game)
    if RECIPES.is_builtin(game.name) and RECIPES.find(game.name).suits(game):
        return game.name
    return "student-of-games" if config.search.method == "gtcfr" else "alphazero"
