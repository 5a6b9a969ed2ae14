# Chess on a few CPU cores. builtin:chess is the result of this preset.
game: chess
minutes: 60
population:
  members: 3
network:
  width: 128
  head_width: 64
search:
  simulations: 32
  considered: 8
  value_scale: 0.5
  discount: 0.995
self_play:
  games: 128
  max_plies: 240
  random_plies: 4
  resign_value: 0.8
  td_lambda: 0.8
learner:
  learning_rate: 0.003
  value_weight: 8
replay:
  moves: 56
