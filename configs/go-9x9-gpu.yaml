# 9×9 Go with a ResNet, sized for minutes on one GPU and 16 cores. It has not been tuned.
game: go:size=9,komi=7.5
minutes: 8
checkpoint_seconds: 120
population: {members: 4, roles: [main, surprise, optimist, pessimist], diversity_weight: 0}
network: {body: tower, width: 128, depth: 6, head_width: 64, features: 1}
search: {simulations: 16, considered: 8, value_scale: 0.5, exploration: 1.25}
self_play:
  games: 256
  plies: 8
  random_plies: 4
  resign_value: 0.9
  td_lambda: 0.9
  deepening_samples: 30000000
learner:
  tuned_workers: 15
  batch_size: 1024
  reuse: 2
  learning_rate: 0.003
  decay_steps: 3000
  weight_decay: 0.05
  value_weight: 3
  average_steps: 200
replay: {capacity: 2000000, minimum: 10000, window: 0.25, moves: null}
cluster: {refresh_seconds: 1}
tracking: {yardstick_seconds: 30}
