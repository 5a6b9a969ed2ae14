"""The public names for agents, searches and selector rules."""

from league.agents.advice import Choices
from league.agents.agent import Agent
from league.agents.perfect.agent import SearchAgent
from league.agents.perfect.rules import ScoringRule
from league.agents.perfect.selector import Searchers, Selection, Selector, TeamSearch
from league.recipes.alphazero.searcher import TreeAgent
from league.search.interface import (
    Credit,
    JointSearch,
    Predictor,
    Progress,
    Scope,
    Search,
    Searcher,
)
from league.search.limits import Limits
from league.search.mcts.evaluator import Evaluation
from league.search.roots import Line, Roots
from league.search.stepwise import StepwiseSearcher
from league_base.settings import Settings
