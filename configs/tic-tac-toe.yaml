game: tic-tac-toe
minutes: 1
network: {width: 64, head_width: 32}
search: {simulations: 16}
self_play: {games: 128, random_plies: 4, deepening_samples: 3000000}
learner: {batch_size: 256, learning_rate: 0.005, decay_fades: true, average_steps: 50000}
replay: {capacity: 50000, minimum: 1000}
