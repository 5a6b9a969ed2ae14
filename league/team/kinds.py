"""The parts of a league that are found by name, ours like anyone else's."""

from league_envs.own.plugins import Kind

RECIPES = Kind(
    "recipe",
    "recipes",
    "league.training.recipe:Recipe",
    {
        "alphazero": "league.recipes.alphazero.recipe:AlphaZero",
        "student-of-games": "league.recipes.student_of_games.recipe:StudentOfGames",
        "holdem": "league.recipes.holdem.recipe:HoldemRecipe",
        "scotland-yard": "league.recipes.scotland_yard.recipe:ScotlandYardRecipe",
    },
)
SELECTORS = Kind(
    "rule",
    "selectors",
    "league.team.selector:Selector",
    {
        "joint": "league.team.joint:Joint",
        "run-off": "league.team.run_off:RunOff",
        "visit": "league.team.rules:Visit",
        "value": "league.team.rules:Value",
        "lcb": "league.team.rules:LowerBound",
        "gap": "league.team.rules:Gap",
    },
)
MATCHMAKERS = Kind(
    "matchmaker",
    "matchmakers",
    "league.team.matchmaker:Matchmaker",
    {
        "psro-nash": "league.team.matchmaker:PsroNash",
        "fictitious": "league.team.matchmaker:Fictitious",
        "uniform": "league.team.matchmaker:Uniform",
        "self-play": "league.team.matchmaker:Mirror",
    },
)
DIVERSITY_FEATURES = Kind(
    "set of diversity features",
    "diversity_features",
    "league.team.diversity_features:DiversityFeatures",
    {},
)
