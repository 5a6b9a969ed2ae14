"""What a run folder needs to know of a run's config."""

from pydantic import Field

from league.population.config import LeagueConfig
from league_base.settings import Settings

# These say where and how long to train, not what: they may change when a run resumes.
OPERATING_KEYS = {
    "play",
    "device",
    "minutes",
    "max_games",
    "max_steps",
    "max_simulations",
    "checkpoint_seconds",
    "cluster",
    "retention",
    "tracking",
}
# These change what is learned from here on, but leave the stored state valid, so they may too.
_ADJUSTABLE = (
    "learner.",
    "self_play.",
    "replay.minimum",
    "replay.max_staleness",
    "search.simulations",
    "alphabeta.",
)


def is_adjustable(key: str) -> bool:
    """The file of games has to hold all of a run's games or none."""
    return key.startswith(_ADJUSTABLE) and key != "self_play.records"


class RetentionConfig(Settings):
    checkpoints: int = Field(2, ge=2, le=1000, description="The newest ones, which are kept.")
    league_games: int | None = Field(
        None, ge=1, description="Every so many games, a copy of the league is kept for good."
    )
    series: int = Field(
        10, ge=0, le=64, description="Leagues kept along the training time, for `league rate RUN`."
    )


class RunConfig(LeagueConfig):
    retention: RetentionConfig = RetentionConfig()
