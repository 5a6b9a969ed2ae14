name: chess, by an expert
lookahead: 10
phases:
  - {phase: opening, turns: 7, memorised: yes}
  - {phase: middlegame, turns: 28, moves: 50, legitimate: 6}
  - {phase: endgame, turns: 5, moves: 20, legitimate: 3}
