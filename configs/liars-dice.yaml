# Liar's Dice, one die each.
game: liars-dice:dice=1,faces=6
population: {members: 3, memory: 4000}
network: {width: 128, depth: 3}
search: {method: gtcfr, simulations: 4}
sound: {expansions_per_update: 0.0625, queries: 3, recursive_queries: 0.5}
self_play: {games: 64}
learner: {batch_size: 256, reuse: 8, learning_rate: 0.003, decay_steps: 1000}
replay: {capacity: 200000, minimum: 2000}
