"""Plain rules that play, draw and discard cards, against a walk of the rules themselves."""

import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import league
from league_envs import CHANCE, TERMINAL, make_game
from league_envs.core.table import open_table, sample_rows

TRICKS = Path(__file__).parents[3] / "examples" / "tricks.py"
DRAWING = '''
from league_envs import CHANCE, TERMINAL, HiddenRules

class Drawing(HiddenRules):
    """Player 0 draws one of its stock's two cards face down, and plays it after 1 has guessed."""
    values, num_actions, max_plies = range(3), 2, 3
    hands = ["01", "10"]  # The stock's order.

    def start(self):
        return 2, 2, 2
    def player(self, state):
        return [CHANCE, 1, 0][state.index(2)] if 2 in state else TERMINAL
    def legal(self, state):
        return [0, 1]
    def playable(self, state, hand):
        return [0, 1] if state[1] == 2 else [int(self.hands[hand][state[0]])]
    def step(self, state, move):
        at = state.index(2)
        return *state[:at], move, *state[at + 1 :]
    def payoff(self, state, first, second):
        return -1 if state[1] == state[2] else 1
'''


def value_of_random_play(rules, state, hands):
    if (mover := rules.player(state)) == TERMINAL:
        return rules.payoff(state, *hands)
    assert mover != CHANCE
    values = []
    for move in rules.playable(state, hands[mover]):
        after = list(hands)
        after[mover] = rules.hand_after(state, hands[mover], move)
        values.append(
            value_of_random_play(rules, rules.step(state, rules.shown(state, move)), after)
        )
    return np.mean(values)


def test_dealt_games_pay_what_the_rules_themselves_give_random_play():
    rules = runpy.run_path(str(TRICKS))["Tricks"]()
    deals = product(*(np.flatnonzero(rules.prior(player)) for player in range(2)))
    values = [value_of_random_play(rules, rules.start(), d) for d in deals if rules.can_coexist(*d)]
    table = open_table(make_game(str(TRICKS)), 10_000, rng := np.random.default_rng(0))
    while len(rows := np.flatnonzero(table.player() >= 0)):
        table.play(sample_rows(table.action_mask()[rows], rng), rows)
    assert table.payoff().mean() == pytest.approx(np.mean(values), abs=4 * 3 / 100)


def test_a_discard_is_secret_and_a_played_card_rules_hands_out():
    game = make_game(str(TRICKS))
    assert list(game.legal_moves(game.initial()[0])) == ["discard"]
    state = game.replay(None, "discard Kh Js")
    hands = [game.format_private(0, h) for h in np.flatnonzero(game.possible(state[None])[0, 0])]
    assert {"JsQs-Jh", "JsKs-Qs"} <= set(hands)
    assert not any("h" in hand[:4] or "Kh" in hand for hand in hands)  # It did not follow suit.


def test_a_card_drawn_face_down_cannot_be_guessed(tmp_path):
    (file := tmp_path / "drawing.py").write_text(DRAWING)
    assert league.check(str(file))["passed"]
    assert league.solve(str(file)).value == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return following or held", "return following", "playable"),
        ("HANDS.index((HANDS[hand][0], move))", "0", "must remember every card"),
    ],
)
def test_faulty_card_rules_are_named(tmp_path, cli, old, new, message):
    (file := tmp_path / "faulty.py").write_text(TRICKS.read_text().replace(old, new))
    outcome = cli("check", file)
    assert outcome.code != 0
    assert message in outcome.out + outcome.err


@pytest.mark.slow
def test_the_example_passes_check_trains_and_becomes_less_exploitable(tmp_path):
    assert league.check(str(TRICKS))["passed"]
    small = {
        "cluster.workers": 0,
        "population.members": 1,
        "network.width": 64,
        "search.simulations": 4,
        "self_play": {"games": 32},
        "learner": {"reuse": 32, "batch_size": 128},
        "replay.minimum": 300,
        "tracking.yardstick_seconds": 1000,
        "max_steps": 250,
    }
    seen = []
    league.train(str(TRICKS), tmp_path, overrides=small, progress=seen.append)
    before, after = (progress.strength["exploitability"] for progress in seen)
    assert after < before / 2
