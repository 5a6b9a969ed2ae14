# Heads-up no-limit hold'em on two cores, for stacks from 10 to 200 big blinds.
game: holdem
minutes: 45
checkpoint_seconds: 120
population: {members: 1, memory: 4000, diversity_distance: 0.1, snapshot_share: 0}
network: {width: 256, depth: 3, features: 2}
holdem:
  opens: [2.5]
  three_bets: [1.5]
  bets: [0.33, 0.75, 1.5]
  raises: [1]
  max_raises: 3
  groups: 64
  flop_runouts: 1176
  least_stack: 10
search: {method: gtcfr, simulations: 40}
gtcfr: {simulations: 300, tilt: 0.0002}
sound: {queries: 4, odd_moves: 0.1}
self_play: {games: 4}
learner:
  batch_size: 128
  reuse: 24
  learning_rate: 0.002
  decay_steps: 1000
  weight_decay: 0.1
  value_weight: 10
  average_steps: 2000
replay: {capacity: 300000, minimum: 500, window: 0.6}
tracking: {yardstick_seconds: 300}
