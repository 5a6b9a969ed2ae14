import pytest

from league_envs import make_game


@pytest.mark.parametrize(
    ("options", "moves", "said"),
    [
        (
            "stack=10000",
            "r250c/Qh9s4d/r415r1000r10000c",
            "raise to 2.5 bb, call 1.5 bb, Qh, 9s, 4d, bet 1.65 bb (33% pot), raise to 7.5 bb, "
            "all in for 97.5 bb, call 90 bb (all in)",
        ),
        (
            "stack=1000",
            "cc/Qh9s4d/cr300f",
            "call 0.5 bb, check, Qh, 9s, 4d, check, bet 2 bb (100% pot), fold",
        ),
        ("stack=730/2500", "r2000c", "raise to 20 bb, call 6.3 bb (all in)"),
        ("stack=90000,blinds=500/1000", "r2001", "raise to 2.001 bb"),
    ],
)
def test_moves_are_said_in_big_blinds_with_this_streets_amounts(options, moves, said):
    game = make_game(f"holdem:{options}")
    assert ", ".join(game.move_labels(*game.history(None, moves))) == said
