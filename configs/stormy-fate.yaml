# Stormy Fate.
game: stormy-fate
minutes: 1
population: {members: 3}
network: {width: 64, depth: 2}
search: {method: gtcfr, simulations: 2}
sound: {expansions_per_update: 0.03125}
self_play: {games: 128}
learner: {batch_size: 256, learning_rate: 0.003, decay_steps: 1000}
replay: {capacity: 50000, minimum: 1000}
