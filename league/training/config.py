"""Everything that a training run can be told."""

from typing import Literal, Self

from pydantic import Field, model_validator

from league.storage.config import RunConfig
from league.tracking.config import TrackingConfig
from league_base.settings import Settings


class SelfPlayConfig(Settings):
    games: int = Field(256, ge=1, le=65_536, description="Live games in each worker.")
    plies: int = Field(8, ge=1, le=1000, description="Played between two reports to the learner.")
    random_plies: int = Field(
        8, ge=0, le=1000, description="A game opens with 0 to this many random moves."
    )
    book: str | None = Field(None, description="A file of openings or positions to start from.")
    book_share: float = Field(1.0, ge=0, le=1, description="Games that start from the book.")
    book_to_end: bool = Field(
        False, description="Games from the book never resign, and are learned from their outcome."
    )
    restart_share: float = Field(
        0.0, ge=0, le=0.9, description="Games that start where a search overturned the network."
    )
    max_plies: int = Field(
        512, ge=1, le=20_000, description="A longer game is cut, and valued by its last search."
    )
    resign_value: float | None = Field(
        None, gt=0, le=1, description="Four games in five are cut once a value passes this."
    )
    td_lambda: float = Field(
        0.8, ge=0, le=1, description="Value targets: 0 is the search's value, 1 the outcome."
    )
    quick_share: float = Field(
        0.0, ge=0, lt=1, description="Moves searched at a quarter of the budget, and not learned."
    )
    deepening_samples: int | None = Field(
        None, ge=1, description="search.simulations is multiplied by √(1 + samples / this)."
    )
    records: bool = Field(False, description="Write the games to the run folder.")


class LearnerConfig(Settings):
    batch_size: int = Field(512, ge=1, le=65_536, description="Samples in a step.")
    reuse: float = Field(4.0, gt=0, le=1000, description="Samples trained on per sample played.")
    learning_rate: float = Field(2e-3, gt=0, description="AdamW's, at the start.")
    decay_steps: int = Field(
        5000, ge=1, description="The rate is divided by √(1 + steps / decay_steps)."
    )
    embedding_share: float = Field(
        1.0, gt=0, le=1, description="Of the rate, for a first layer that sums many patterns."
    )
    warm_up_steps: int = Field(20, ge=1, description="Over which the rate rises from nothing.")
    earlier_steps: int = Field(
        0, ge=0, description="A parent's, from which the rate's decay and the average count on."
    )
    weight_decay: float = Field(0.01, ge=0, description="AdamW's.")
    decay_fades: bool = Field(
        False, description="Weight decay falls as the rate does, so that it eases as data grows."
    )
    value_weight: float = Field(1.0, ge=0, description="The value loss against the policy loss.")
    role_weight: float = Field(0.5, ge=0, description="The other roles' mean loss against main's.")
    average_steps: int = Field(
        200, ge=1, description="The league plays with its weights averaged over so many steps."
    )
    tuned_workers: int = Field(
        2, ge=1, description="With more workers than this, the keys that you leave out are scaled."
    )


class ReplayConfig(Settings):
    capacity: int = Field(500_000, ge=1, le=10**9, description="The most samples kept.")
    minimum: int = Field(4000, ge=1, description="Learning starts with this many.")
    window: float = Field(
        0.4, gt=0, le=1, description="Only this newest share of all samples ever played is drawn."
    )
    moves: int | None = Field(
        None, ge=2, description="A sample keeps at most this many moves, the likeliest."
    )
    max_staleness: int = Field(
        10_000, ge=1, description="Play from weights so many steps old is dropped, and counted."
    )


class ClusterConfig(Settings):
    workers: int | None = Field(
        None, ge=0, le=10_000, description="By default one per CPU; 0 trains without Ray."
    )
    min_workers: int | None = Field(
        None, ge=1, le=10_000, description="Room for so many is enough; by default all `workers`."
    )
    worker_cpus: float = Field(1.0, ge=0, description="Reserved for each self-play actor.")
    worker_gpus: float = Field(0.0, ge=0, description="Likewise. Fractions share a GPU.")
    learners: int = Field(1, ge=1, le=256, description="Replicas, which share out each batch.")
    learner_cpus: float = Field(
        0.0, ge=0, description="Its threads; with 0 it shares the workers'."
    )
    learner_gpus: float | None = Field(
        None, ge=0, description="By default one GPU or a share of it, if there is one."
    )
    inference: Literal["auto", "actor", "worker"] = Field(
        "auto", description="Who runs the network in self-play: an actor for each GPU, or workers."
    )
    inference_batch: int = Field(1024, ge=1, le=65_536, description="That actor's largest batch.")
    wait_seconds: float = Field(30.0, ge=0, description="For room in the cluster, at the start.")
    patience_seconds: float = Field(
        60.0, ge=1, description="An actor silent for so long, and 10 times its usual, is replaced."
    )
    refresh_seconds: float | None = Field(
        None, gt=0, description="Between versions of the weights; by default 0.2, or 1 per 50 MB."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.workers == 0 and self.learners > 1:
            raise ValueError("several learners need Ray, which workers=0 turns off")
        if self.workers and self.min_workers and self.min_workers > self.workers:
            raise ValueError("min_workers must not be above workers")
        if self.inference == "actor" and (self.workers == 0 or self.worker_gpus):
            raise ValueError("inference=actor needs Ray, and workers with no GPUs of their own")
        if any(gpus and gpus > 1 for gpus in (self.worker_gpus, self.learner_gpus)):
            raise ValueError("an actor uses one GPU at most; raise workers or learners instead")
        return self


class TrainConfig(RunConfig):
    seed: int = Field(0, ge=0, lt=2**63, description="Without Ray, it fixes the whole run.")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="auto prefers CUDA.")
    minutes: float = Field(10.0, gt=0, description="This invocation's time, after start-up.")
    max_games: int | None = Field(None, ge=1, description="Stop at this total over all resumes.")
    max_steps: int | None = Field(None, ge=0, description="Likewise, in learner steps.")
    max_simulations: int | None = Field(None, ge=1, description="Likewise, in simulations.")
    checkpoint_seconds: float = Field(45.0, gt=0, description="Between checkpoints.")
    self_play: SelfPlayConfig = SelfPlayConfig()
    learner: LearnerConfig = LearnerConfig()
    replay: ReplayConfig = ReplayConfig()
    cluster: ClusterConfig = ClusterConfig()
    tracking: TrackingConfig = TrackingConfig()
