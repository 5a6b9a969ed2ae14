"""The public names for recipes, matchmakers and diversity features."""

from league.population.diversity_features import DiversityFeatures, StateFeatures
from league.population.matchmaker import Matchmaker
from league.recipes.alphazero.recipe import AlphaZero
from league.recipes.student_of_games.recipe import StudentOfGames
from league.training.driver import SelfPlayDriver
from league.training.recipe import Recipe
from league.training.rollouts import Rollout
