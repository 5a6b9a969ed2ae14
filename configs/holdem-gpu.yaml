# The holdem preset for a Ray cluster: a larger network that learns on a GPU, finer groups, more
# sizes and longer searches. Search runs on the workers' CPUs. It has not been tuned.
game: holdem
minutes: 1440
checkpoint_seconds: 600
population: {members: 5, memory: 50000}
network: {width: 768, depth: 5}
holdem: {bets: [0.33, 0.75, 1.5], raises: [0.5, 1], all_in: 6, groups: 128, flop_runouts: 392}
search: {simulations: 200}
gtcfr: {simulations: 500}
sound: {queries: 2, recursive_queries: 0.9}
self_play: {games: 1}
learner: {batch_size: 1024, reuse: 10, learning_rate: 0.0005, decay_steps: 50000, average_steps: 2000}
replay: {capacity: 2000000, minimum: 20000}
cluster: {learner_cpus: 2, learner_gpus: 1, patience_seconds: 300}
tracking: {yardstick_seconds: 600}
