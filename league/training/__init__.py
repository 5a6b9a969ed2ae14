"""Self-play, replay, the learner, checkpoints and tracking."""
