"""The config's section `sound`, named after the paper's sound self-play."""

from pydantic import Field

from league_base.settings import Settings


class StudentOfGamesConfig(Settings):
    expansions_per_update: float = Field(
        0.5, ge=1e-4, le=1e3, description="The paper's c, in self-play."
    )
    random_moves: float = Field(
        0.1, ge=0, le=1, description="The paper's ε: the share of moves drawn uniformly."
    )
    odd_moves: float = Field(
        0.0, ge=0, le=1, description="In hold'em, the share of moves that are bets of any size."
    )
    queries: float = Field(
        2.0, ge=0, le=64, description="Leaf queries that a search in play sends to be solved."
    )
    recursive_queries: float = Field(
        0.3, ge=0, lt=1, description="Leaf queries that the search of a query sends on."
    )
    outcome_share: float = Field(
        0.0, ge=0, le=1, description="Moves that are also stored with the game's outcome as value."
    )
