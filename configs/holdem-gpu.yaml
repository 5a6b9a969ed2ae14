# The holdem preset for a Ray cluster: a larger network that learns on a GPU, finer groups, more
# sizes and longer searches. Search runs on the workers' CPUs. It has not been tuned.
game: holdem
minutes: 1440
checkpoint_seconds: 600
population: {members: 1, memory: 50000, snapshot_share: 0}
network: {width: 768, depth: 5, features: 2}
holdem:
  opens: [2, 2.5]
  three_bets: [1, 1.5]
  bets: [0.33, 0.75, 1.5]
  raises: [0.5, 1]
  groups: 128
  flop_runouts: 1176
  least_stack: 10
search: {simulations: 80}
gtcfr: {simulations: 300}
sound: {queries: 4, odd_moves: 0.1}
self_play: {games: 2}
learner: {batch_size: 1024, reuse: 10, learning_rate: 0.0005, decay_steps: 50000, average_steps: 2000}
replay: {capacity: 2000000, minimum: 20000}
cluster: {learner_cpus: 2, learner_gpus: 1, patience_seconds: 300}
tracking: {yardstick_seconds: 600}
