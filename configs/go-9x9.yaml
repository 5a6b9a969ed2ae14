# 9×9 Go on a few CPU cores.
game: go:size=9,komi=7.5
minutes: 30
population:
  members: 4
  roles: [main, surprise, optimist, pessimist]
  diversity_weight: 0.1
  diversity_distance: 0.12
  snapshot_share: 0
  calibration_positions: 1500
network:
  width: 128
  head_width: 64
  features: 2
search:
  simulations: 16
  considered: 8
  value_scale: 0.5
  exploration: 1.25
play:
  exploration: 0.8
  prior_temperature: 1.3
  team_temperature: 1.0
self_play:
  games: 192
  random_plies: 4
  restart_share: 0.25
  resign_value: 0.9
  td_lambda: 0.9
  deepening_samples: 3000000
learner:
  reuse: 3
  learning_rate: 0.006
  decay_steps: 3000
  embedding_share: 0.3
  weight_decay: 0.25
  decay_fades: true
  value_weight: 6
  average_steps: 50000
replay:
  capacity: 1200000
  moves: 32
