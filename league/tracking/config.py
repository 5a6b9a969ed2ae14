"""Where a run is tracked."""

from pydantic import Field

from league_base.settings import Settings


class TrackingConfig(Settings):
    uri: str | None = Field(
        None, description="By default MLFLOW_TRACKING_URI, or else SQLite in the run folder."
    )
    experiment: str = Field("league", min_length=1, description="MLflow's experiment.")
    name: str | None = Field(None, min_length=1, description="The run's; by default its folder's.")
    tags: dict[str, str] = Field({}, description="Tags for the run, as in tracking.tags.study=a.")
    yardstick_seconds: float = Field(15.0, gt=0, description="Between measures of strength.")
