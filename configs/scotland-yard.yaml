# Scotland Yard at full size, on the generated city, on two cores.
game: scotland-yard
minutes: 8
population: {members: 3, memory: 1000, snapshot_share: 0}
network: {width: 64, depth: 2, head_width: 32}
search: {method: gtcfr, simulations: 1}
gtcfr: {simulations: 1, expansions_per_update: 0.125, prior_weight: 0, gadget_share: 0.1, tilt: 0.0005, exploration: 0.2, belief_tolerance: 0.05}
sound: {expansions_per_update: 0.17, random_moves: 0.01, queries: 0.1, recursive_queries: 0}
self_play: {games: 64, td_lambda: 0.99}
learner: {batch_size: 128, reuse: 6, learning_rate: 0.004, decay_steps: 1000, average_steps: 100}
replay: {capacity: 100000, minimum: 2000}
tracking: {yardstick_seconds: 60}
