# Chess by alpha-beta search over an accumulator network. It keeps gaining for hours.
game: chess
recipe: alphabeta
minutes: 60
checkpoint_seconds: 120
population:
  members: 4
  roles: [main, surprise, optimist, pessimist]
  diversity_weight: 0.1
  diversity_distance: 0.4
  snapshot_share: 0
network:
  width: 256
search:
  simulations: 10
  discount: 0.998
self_play:
  games: 48
  plies: 32
  max_plies: 160
  random_plies: 10
  resign_value: 0.65
  td_lambda: 0.85
learner:
  batch_size: 1024
  reuse: 10
  learning_rate: 0.004
  decay_steps: 600
  weight_decay: 9
  decay_fades: true
  role_weight: 0.1
  average_steps: 10000
replay:
  capacity: 12000000
  minimum: 8000
  window: 0.5
alphabeta:
  sharpness: 1.75
