# Seven drivers go home in two legs. What do they care about, and what will they do tomorrow?
# The game follows Waugh, Ziebart and Bagnell (2011).
#
#   league infer examples/routing.yaml
#   league infer examples/routing.yaml --transfer examples/routing-highway.yaml
version: 1
features: [time, distance, fuel, stopped]
players:
  - name: driver
    count: 7
    actions:
      ring-bridge: [ring, bridge]
      ring-valley: [ring, valley]
      town-bridge: [town, bridge]
      town-valley: [town, valley]
resources:
  ring: {base: [1, 1.5, 5, 2]}
  # The road through town gives way to the ring road's traffic.
  town: {base: [1, 1, 5, 1.5], per_user: [2, 0, 4, 0.4], crowded_by: ring}
  bridge: {base: [6, 12, 14.2857, 10], per_user: [0.5, 0, 1, 3]}
  valley: {base: [2, 20, 12.5, 15]}
# Drawn from a correlated equilibrium of drivers who mind only the time spent stopped.
observations:
  - [town-valley, town-valley, town-bridge, town-valley, town-valley, town-bridge, town-valley]
  - [ring-valley, town-valley, town-valley, town-bridge, town-valley, town-valley, ring-valley]
  - [town-valley, town-valley, ring-valley, town-bridge, town-valley, town-valley, town-valley]
  - [ring-valley, town-valley, town-valley, ring-valley, ring-bridge, ring-valley, town-valley]
  - [town-valley, town-valley, ring-bridge, town-valley, town-bridge, town-valley, ring-valley]
  - [town-bridge, town-valley, town-valley, town-valley, town-valley, ring-valley, town-bridge]
  - [town-valley, town-valley, ring-valley, town-valley, town-bridge, town-valley, town-valley]
  - [town-valley, town-valley, town-valley, town-valley, town-bridge, town-valley, ring-valley]
  - [ring-bridge, town-valley, ring-valley, ring-valley, ring-valley, ring-valley, ring-bridge]
  - [town-valley, ring-valley, ring-valley, ring-valley, ring-valley, ring-bridge, ring-valley]
  - [ring-valley, town-valley, town-bridge, town-valley, town-valley, ring-valley, town-valley]
  - [town-bridge, town-valley, town-valley, town-bridge, town-valley, town-valley, town-valley]
  - [town-valley, town-valley, town-valley, town-valley, town-valley, ring-valley, town-valley]
  - [ring-valley, town-valley, ring-bridge, town-valley, town-bridge, town-valley, town-valley]
  - [town-valley, town-bridge, town-valley, ring-valley, town-valley, ring-bridge, town-valley]
  - [ring-valley, ring-valley, ring-bridge, town-valley, ring-valley, town-valley, ring-valley]
