# Leduc hold'em. builtin:leduc is the result of this preset.
game: leduc
minutes: 5
population: {members: 3, memory: 4000}
network: {width: 128, depth: 3}
search: {method: gtcfr, simulations: 16}
gtcfr: {tilt: 0.003}
sound: {expansions_per_update: 0.2, queries: 5, recursive_queries: 0.5}
self_play: {games: 64}
learner: {batch_size: 512, reuse: 16, learning_rate: 0.004, decay_steps: 500, average_steps: 500}
replay: {capacity: 300000, minimum: 2000}
