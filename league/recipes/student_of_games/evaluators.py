"""The counterfactual network that suits a game, ready for search."""

from league.nets.config import NetworkConfig
from league.nets.counterfactual_inference import CounterfactualEvaluator
from league.nets.weights import Weights
from league.recipes.holdem.inference import HoldemEvaluator
from league.recipes.scotland_yard.inference import ScotlandYardEvaluator
from league.search.gtcfr.evaluator import Evaluator
from league_envs.core.hidden_game import HiddenGame
from league_envs.games.holdem.searched import SearchedHoldem
from league_envs.games.scotland_yard.searched import SearchedScotlandYard


def evaluator_for(
    rules: HiddenGame, config: NetworkConfig, members: int, *networks: Weights
) -> Evaluator:
    if isinstance(rules, SearchedHoldem):
        return HoldemEvaluator(rules, config, members, *networks)
    if isinstance(rules, SearchedScotlandYard):
        return ScotlandYardEvaluator(rules, config, members, *networks)
    return CounterfactualEvaluator(rules, config, members, *networks)
