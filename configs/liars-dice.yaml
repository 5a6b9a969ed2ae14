# Liar's Dice, one die each. For four faces, add --set game=liars-dice:faces=4.
game: liars-dice:dice=1,faces=6
minutes: 5
population: {members: 3, memory: 4000}
network: {width: 128, depth: 3}
search: {method: gtcfr, simulations: 4}
sound: {expansions_per_update: 0.05, queries: 3, recursive_queries: 0.5}
self_play: {games: 64}
learner: {batch_size: 512, reuse: 16, learning_rate: 0.004, decay_steps: 500, average_steps: 500}
replay: {capacity: 300000, minimum: 2000}
