game: connect-four
population:
  members: 4
  roles: [main, surprise, optimist, pessimist]
  diversity_weight: 0.5
  diversity_distance: 0.45
  calibration_positions: 1000
network: {width: 256, draws: true}
search: {simulations: 28, prior_temperature: 1.3, unvisited_penalty: 0.05, value_scale: 0.15}
play:
  exploration: 1.5
  prior_temperature: 1.3
  unvisited_penalty: 0.05
  visits_per_leaf: 24
  team_at_leaves: false
self_play:
  games: 512
  plies: 12
  random_plies: 20
  restart_share: 0.25
  td_lambda: 0.88
  deepening_samples: 6000000
learner:
  batch_size: 1024
  learning_rate: 0.006
  decay_steps: 2000
  reuse: 2
  weight_decay: 0.2
  decay_fades: true
  value_weight: 3
  average_steps: 50000
replay: {capacity: 1500000}
cluster: {refresh_seconds: 1}
