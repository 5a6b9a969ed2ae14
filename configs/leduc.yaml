# Leduc hold'em. builtin:leduc is the result of this preset.
game: leduc
population: {members: 3, memory: 4000}
network: {width: 128, depth: 3}
search: {method: gtcfr, simulations: 12}
sound: {expansions_per_update: 0.2, queries: 6, recursive_queries: 0.5}
self_play: {games: 64}
learner: {batch_size: 256, reuse: 8, learning_rate: 0.003, decay_steps: 1000}
replay: {capacity: 200000, minimum: 2000}
