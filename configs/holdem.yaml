# Heads-up no-limit hold'em on two cores.
game: holdem
minutes: 20
population: {members: 3, memory: 4000, diversity_distance: 0.1, snapshot_share: 0}
network: {width: 192, depth: 3}
search: {method: gtcfr, simulations: 24}
gtcfr: {simulations: 64, tilt: 0.0002, prior_weight: 10}
sound: {expansions_per_update: 1, queries: 1, recursive_queries: 0.8, odd_moves: 0.15}
self_play: {games: 4}
learner: {batch_size: 256, reuse: 48, learning_rate: 0.002, decay_steps: 1000, average_steps: 200}
replay: {capacity: 100000, minimum: 500, window: 0.6}
tracking: {yardstick_seconds: 60}
