"""What a run folder needs to know of a run's config."""

from pydantic import Field

from league.team.config import LeagueConfig
from league_envs._util.settings import Settings

# These say where and how long to train, not what: they may change when a run resumes.
OPERATING_KEYS = {
    "play",
    "device",
    "minutes",
    "max_games",
    "checkpoint_seconds",
    "cluster",
    "retention",
    "tracking",
}


class RetentionConfig(Settings):
    checkpoints: int = Field(2, ge=2, le=1000, description="The newest ones, which are kept.")
    league_games: int | None = Field(
        None, ge=1, description="Every so many games, a copy of the league is kept for good."
    )


class RunConfig(LeagueConfig):
    retention: RetentionConfig = RetentionConfig()
