# Chess by tree search, on a few CPU cores.
game: chess
minutes: 60
population:
  members: 4
  roles: [main, surprise, optimist, pessimist]
  diversity_weight: 0.1
  diversity_distance: 0.4
  memory: 1000
  snapshot_share: 0
  calibration_positions: 1500
network:
  width: 256
  head_width: 64
  draws: true
search:
  simulations: 24
  considered: 8
  value_scale: 1.0
  discount: 0.997
  exploration: 1.25
  prior_temperature: 1.2
play:
  exploration: 1.1
  prior_temperature: 1.8
  root_temperature: 1.3
  team_temperature: 1.0
self_play:
  games: 256
  max_plies: 240
  random_plies: 8
  restart_share: 0.25
  resign_value: 0.85
  td_lambda: 0.9
  deepening_samples: 3000000
learner:
  reuse: 3
  learning_rate: 0.006
  decay_steps: 3000
  weight_decay: 0.25
  decay_fades: true
  value_weight: 8
  average_steps: 50000
replay:
  capacity: 1500000
  window: 0.35
  moves: 40
