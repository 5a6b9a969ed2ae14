# The game of routing.yaml after a highway opens. Nobody has been seen driving here yet.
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
      highway: [highway]
resources:
  ring: {base: [1, 1.5, 5, 2]}
  town: {base: [1, 1, 5, 1.5], per_user: [2, 0, 4, 0.4], crowded_by: ring}
  bridge: {base: [6, 12, 14.2857, 10], per_user: [0.5, 0, 1, 3]}
  valley: {base: [2, 20, 12.5, 15]}
  highway: {base: [3, 25, 20, 11], per_user: [0.5, 0, 1, 2]}
