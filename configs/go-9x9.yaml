# 9×9 Go on a few CPU cores.
game: go:size=9,komi=7.5
minutes: 30
population:
  members: 3
search:
  simulations: 32
  considered: 8
  value_scale: 0.2
self_play:
  games: 128
  random_plies: 4
  resign_value: 0.95
  td_lambda: 0.85
learner:
  learning_rate: 0.002
  value_weight: 2
