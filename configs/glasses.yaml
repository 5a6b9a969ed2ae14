# Scotland Yard on the 11-station glasses map.
game: scotland-yard:map=glasses
population: {members: 3, memory: 4000}
network: {width: 64, depth: 3}
search: {method: gtcfr, simulations: 16}
sound: {expansions_per_update: 0.5, queries: 1, recursive_queries: 0.5}
self_play: {games: 64}
learner: {batch_size: 256, reuse: 8, learning_rate: 0.003, decay_steps: 1000}
replay: {capacity: 200000, minimum: 2000}
