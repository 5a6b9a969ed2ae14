# Scotland Yard on the 11-station glasses map.
game: scotland-yard:map=glasses
minutes: 3
population: {members: 3, memory: 4000}
network: {width: 64, depth: 3}
search: {method: gtcfr, simulations: 16}
gtcfr: {prior_weight: 4}
sound: {expansions_per_update: 0.5, queries: 1, recursive_queries: 0.5}
self_play: {games: 64}
learner: {batch_size: 256, reuse: 12, learning_rate: 0.004, decay_steps: 1000}
replay: {capacity: 200000, minimum: 2000}
