# The scotland-yard preset for a Ray cluster: a larger network that learns on a GPU, and deeper
# searches. Search runs on the workers' CPUs. It has not been tuned.
game: scotland-yard
minutes: 1440
checkpoint_seconds: 600
population: {members: 5, memory: 10000}
network: {width: 256, depth: 4, head_width: 96}
search: {simulations: 16}
gtcfr: {simulations: 64}
sound: {expansions_per_update: 0.25, queries: 0.3, recursive_queries: 0.1}
self_play: {games: 16}
learner: {batch_size: 1024, reuse: 5, learning_rate: 0.001, decay_steps: 20000, average_steps: 1000}
replay: {capacity: 2000000, minimum: 50000}
cluster: {learner_cpus: 2, learner_gpus: 1, patience_seconds: 300}
tracking: {yardstick_seconds: 600}
