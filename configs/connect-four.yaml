game: connect-four
search: {simulations: 24}
self_play: {games: 512, plies: 8, random_plies: 20, td_lambda: 0.9}
learner: {batch_size: 1024, learning_rate: 0.006, reuse: 2}
replay: {capacity: 2000000}
