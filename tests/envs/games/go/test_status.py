import numpy as np
import pytest

from league_envs import make_game
from league_envs.games.go.rulesets import CHINESE, JAPANESE, TROMP_TAYLOR
from league_envs.games.go.status import judge
from support.go import random_game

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
BULKY_FIVE = "XX.oX.X XXooXX. .ooXXXX ooXXXXX XXXXXXX OOOOOOO .O.O.O."
BENT_FOUR = "XX.oX.. XoooX.X .oXXX.. ooX.XXX XXXXXOO OOOOOO. .O.O.OO"
ONE_EYE_BEATS_NONE = ".O.xO.O OO.xOO. xxxxOOO OOOOOOO XXXXXXX XXXXXXX .X.X.XX"

# Here the stones in lower case are in seki, as GNU Go agrees.
SEKIS = {
    "four in an eye": ".xxxx.o ooooooo XXXXXXX .X.X.XX XXXXXXX OOOOOOO .O.O.OO",
    "three in an eye": ".xxx.oX ooooooX XXXXXXX .X.X.XX XXXXXXX OOOOOOO .O.O.OO",
    "bent three in an eye": "Xo.xooX XooxxoX XXoo.oX .XXoooX X.XXXXX XXXOOOO OOOO.O.",
    "no eyes": "Ox.oX.X Ox.oXX. OxxoXXX OOOXXXX .O.OXXX OOOOXXX OOOOXXX",
    "no eyes, three liberties": "Ox.oX.X Ox.oXX. Ox.oXXX OxxoXXX OOOXXX. .O.OXXX OOOOXXX",
    "no eyes, thin walls": ".Ox.oX. .Ox.oX. .OxxoX. .OOOXX. ..OX... .OOX.X. ..OX...",
    "no eyes, in the centre": "OOOOXXX .OxxoX. OOx.oXX .Ox.oX. OOxooXX OOOXXX. .OOOXXX",
    "an eye each": ".x.o.oX xxxoooX OOOXXXX .OOX.XX OOOXXXX .OOX.XX OOOXXXX",
    "an eye each, in the corner": ".xo.oX. xx.ooXX ooooXX. XXXXXXX OOOOOOO ....... .O.O.O.",
}
UNFINISHED_SEKIS = {
    "outside liberties": "O.x.o.X OOx.oXX .OxxoX. OOOOXXX .OOOXX. OOOOXXX OOOOXXX",
    "three in an eye": ".xxx.o. oooooo. XXXXXXX .X.X.XX XXXXXXX OOOOOOO .O.O.OO",
    "large eyes": "..x.o.. xxxxooo OOOOXXX .O.OX.X OOOOXXX OOOOX.X OOOOXXX",
}


def position(diagram, rules=CHINESE, turns=0, mover=0):
    """The state, and which of its stones are in lower case."""
    grid = np.array(list("".join(diagram.split()))).reshape(7, 7)[::-1]
    marks = np.rot90(grid, turns).ravel()
    colours = np.array(["XO".find(mark.upper()) for mark in marks])
    state = GAME.board.with_rules(GAME.board.arrange(colours, mover, GAME.komi), rules)
    return state, np.char.islower(marks)


def count(state, game=GAME):
    return judge(game.board.layout, state)


@pytest.mark.parametrize(
    ("diagram", "lead"),
    [
        (LONE_INVADERS, 6.5),
        (ONE_EYE, 6.5),
        (THREE_POINT_NAKADE, 16.5),
        (BULKY_FIVE, 20.5),
        (BENT_FOUR, 16.5),
        (ONE_EYE_BEATS_NONE, -7.5),
    ],
)
def test_dead_stones_and_the_score(diagram, lead):
    state, dead = position(diagram)
    found = count(state)
    assert found.dead.tolist() == dead.tolist() and not found.seki.any()
    assert found.lead == lead and found.is_countable


@pytest.mark.parametrize("name", SEKIS)
def test_both_sides_of_a_seki_live(name):
    for turns in range(4):
        state, in_seki = position(SEKIS[name], turns=turns)
        found, is_stone = count(state), GAME.board.colours(state) >= 0
        assert not found.dead.any() and (found.seki & is_stone).tolist() == in_seki.tolist()


@pytest.mark.parametrize("name", UNFINISHED_SEKIS)
def test_a_seki_lives_with_liberties_to_spare(name):
    for turns in range(4):
        assert not count(position(UNFINISHED_SEKIS[name], turns=turns)[0]).dead.any()


def test_territory_counts_prisoners_and_no_eye_of_a_seki():
    assert count(position(SEKIS["an eye each"], JAPANESE)[0]).scores == [2, 2]
    assert count(position(LONE_INVADERS, JAPANESE)[0]).scores == [16 + 1, 11 + 1]
    state = GAME.replay("(;RU[Japanese]KM[0.5])", "A2 A1 B1 pass pass")
    assert count(state).scores == [47 + 1, 0]
    assert count(GAME.parse_position(GAME.format_position(state))).lead == 47.5


@pytest.mark.parametrize("rules", [CHINESE, JAPANESE, TROMP_TAYLOR])
def test_the_payoff_and_the_scores_name_the_counts_winner_wherever_a_game_stops(rules):
    for seed in range(40):
        state = GAME.board.with_rules(GAME.initial()[0], rules, handicap=seed % 3)
        for move in random_game(GAME, seed, limit=10 + 2 * seed)[1]:
            state = GAME.board.place(state, GAME.player(state[None])[0] % 2, move)
        state = GAME.board.resume(state, seed % 2)
        while GAME.player(state[None])[0] >= 0:
            state = GAME.after(state, GAME.pass_action)
        found = count(state)
        assert found.lead == found.scores[0] - found.scores[1] - GAME.komi
        assert GAME.payoff(state[None])[0] == np.sign(found.lead)


def test_self_play_keeps_every_stone_alive_whatever_a_book_says():
    text = GAME.format_position(position(ONE_EYE)[0])
    results = [
        game.payoff(game.replay(text, "pass pass")[None])[0]
        for game in (GAME, GAME.for_self_play())
    ]
    assert results == [1, -1]
    assert (GAME.for_self_play().replay() == GAME.initial()[0]).all()


@pytest.mark.parametrize("moves", ["", "D4", "C3 E5 C5 E3"])
def test_an_opening_has_no_count(moves):
    states, branches = GAME.history(None, moves)
    facts = GAME.view_details(states, branches, wants_count=True)["count"]
    assert (facts["areas"], facts["lead"], facts["dead"]) == (None, None, 0)
    assert GAME.view(states[-1])["lead"] is None
