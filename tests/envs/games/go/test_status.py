import numpy as np
import pytest

from league_envs import make_game
from league_envs.games.go.status import judge

GAME = make_game("go:size=7,komi=0.5")

# Dead stones are in lower case. GNU Go 3.8 at level 10 gives the same verdicts.
LONE_INVADERS = """
o . . X O . .
. X . X O . x
. . . X O . .
X X X X O O O
. . . X O . .
. X . X O . O
. . . X O . .
"""
ONE_EYE = """
. o o X . . .
o o o X . X .
X X X X . . .
O O O X X X X
. . O O O O X
. O . . . O X
. . . O . O X
"""
THREE_POINT_NAKADE = """
. X . o X . .
o o o o X . X
X X X X X . .
. . X . X X X
X X X X X O O
O O O O O O .
. O . O . O O
"""
SEKI = """
. X X X X . O
O O O O O O O
X X X X X X X
. X . X . X X
X X X X X X X
O O O O O O O
. O . O . O O
"""


def position(diagram):
    marks = np.array([row.split() for row in diagram.strip().splitlines()])[::-1].ravel()
    colours = np.select([np.char.upper(marks) == "X", np.char.upper(marks) == "O"], [0, 1], -1)
    return GAME.board.arrange(colours, 0, GAME.komi), np.char.islower(marks)


@pytest.mark.parametrize(
    ("diagram", "lead"), [(LONE_INVADERS, 6.5), (ONE_EYE, 6.5), (THREE_POINT_NAKADE, 16.5)]
)
def test_dead_stones_and_the_score(diagram, lead):
    state, dead = position(diagram)
    found = judge(GAME, state)
    assert found.dead.tolist() == dead.tolist() and not found.seki.any()
    assert found.lead == lead and found.is_settled


def test_both_sides_of_a_seki_live_and_its_liberties_are_nobodys():
    found = judge(GAME, position(SEKI)[0])
    assert not found.dead.any() and found.is_settled
    assert (found.seki.sum(), (found.owners == 0).sum()) == (12, 2)


def test_an_opening_is_not_settled_and_has_no_dead_stones():
    found = judge(GAME, GAME.replay(None, "C3 E5 C5 E3"))
    assert not found.is_settled and not found.dead.any()
