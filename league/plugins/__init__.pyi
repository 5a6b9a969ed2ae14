from .networks import Network as Network, Prediction as Prediction, TrunkNetwork as TrunkNetwork
from .playing import (
    Agent as Agent,
    Choices as Choices,
    Evaluation as Evaluation,
    ScoringRule as ScoringRule,
    Searchers as Searchers,
    Selection as Selection,
    Selector as Selector,
    Settings as Settings,
    TeamSearch as TeamSearch,
    TreeAgent as TreeAgent,
)
from .training import (
    AlphaZero as AlphaZero,
    DiversityFeatures as DiversityFeatures,
    Matchmaker as Matchmaker,
    Recipe as Recipe,
    Rollout as Rollout,
    SelfPlayDriver as SelfPlayDriver,
    StateFeatures as StateFeatures,
    StudentOfGames as StudentOfGames,
)
