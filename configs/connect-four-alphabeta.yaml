# Connect Four by alpha-beta search over an accumulator network.
game: connect-four
recipe: alphabeta
minutes: 5
self_play:
  random_plies: 14
