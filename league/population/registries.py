"""The parts of a league that are found by name, ours like anyone else's."""

from league_envs.own.plugins import Kind

RECIPES = Kind(
    "recipe",
    "recipes",
    "league.training.recipe:Recipe",
    {
        "alphazero": "league.recipes.alphazero.recipe:AlphaZero",
        "alphabeta": "league.recipes.alphabeta.recipe:AlphaBeta",
        "student-of-games": "league.recipes.student_of_games.recipe:StudentOfGames",
        "holdem": "league.recipes.holdem.recipe:HoldemRecipe",
        "scotland-yard": "league.recipes.scotland_yard.recipe:ScotlandYardRecipe",
    },
)
SELECTORS = Kind(
    "rule",
    "selectors",
    "league.agents.perfect.selector:Selector",
    {
        "joint": "league.agents.perfect.joint:Joint",
        "visit": "league.agents.perfect.rules:Visit",
        "value": "league.agents.perfect.rules:Value",
        "lcb": "league.agents.perfect.rules:LowerBound",
        "gap": "league.agents.perfect.rules:Gap",
    },
)
SEARCHERS = Kind("searcher", "searchers", "league.search.interface:Searcher", {})
OWN_SEARCHER = "own"  # Stands for the one that the league's recipe gives it.
MATCHMAKERS = Kind(
    "matchmaker",
    "matchmakers",
    "league.population.matchmaker:Matchmaker",
    {
        "psro-nash": "league.population.matchmaker:PsroNash",
        "fictitious": "league.population.matchmaker:Fictitious",
        "uniform": "league.population.matchmaker:Uniform",
        "self-play": "league.population.matchmaker:Mirror",
    },
)
DIVERSITY_FEATURES = Kind(
    "set of diversity features",
    "diversity_features",
    "league.population.diversity_features:DiversityFeatures",
    {},
)
