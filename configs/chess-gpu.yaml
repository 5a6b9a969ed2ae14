# Chess with a large ResNet, on one GPU or many. A starting point that follows AlphaZero's and
# Gumbel AlphaZero's settings; it has not been tuned.
game: chess
minutes: 1440
checkpoint_seconds: 600
population:
  members: 10
  diversity_weight: 0.3
  diversity_distance: 0.3
  memory: 2000
  snapshot_share: 0.05
  snapshot_steps: 10000
network:
  body: tower
  width: 256
  depth: 15
  head_width: 256
search:
  simulations: 200
  considered: 16
  value_scale: 0.5
  discount: 1.0
  exploration: 1.5
  prior_temperature: 1.0
self_play:
  games: 256
  plies: 1
  max_plies: 512
  random_plies: 4
  resign_value: 0.9
  td_lambda: 0.95
  deepening_samples: 1000000000
learner:
  tuned_workers: 15
  batch_size: 2048
  reuse: 4
  weight_decay: 0.01
  learning_rate: 0.0005
  decay_steps: 50000
  value_weight: 1
  average_steps: 1000
replay:
  capacity: 10000000
  minimum: 200000
  moves: 64
cluster:
  refresh_seconds: 10
tracking:
  yardstick_seconds: 600
