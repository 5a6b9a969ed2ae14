"""The public names for agents, searches and selector rules."""

from league.agents.agent import Agent
from league.agents.perfect.rules import ScoringRule
from league.agents.perfect.selector import Choices, Searchers, Selection, Selector, TeamSearch
from league.agents.perfect.tree_agent import TreeAgent
from league.search.mcts.evaluator import Evaluation
from league_base.settings import Settings
