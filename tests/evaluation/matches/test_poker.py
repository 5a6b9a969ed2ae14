import json
import re
from collections import Counter

import numpy as np
import pytest

import league
from league.evaluation.matches.live import LiveGame
from league.evaluation.matches.openings import START
from league.evaluation.matches.person import Session
from league.recipes.holdem.players import PassivePlayer, RandomBettor
from league_envs import make_game

HOLDEM = make_game("holdem")


def test_both_hands_of_a_pair_get_the_same_cards_whatever_the_betting(tmp_path):
    league.match("random", "call", games=60, out=(path := tmp_path / "hands.jsonl"))
    hands = sorted(map(json.loads, path.read_text().splitlines()), key=lambda h: int(h["Round"]))
    full_boards = 0
    for pair in zip(hands[::2], hands[1::2], strict=True):
        assert len({(hand["FirstHand"], hand["SecondHand"]) for hand in pair}) == 1
        short, long = sorted(re.findall("(?<![0-9r])[2-9TJQKA][cdhs]", h["moves"]) for h in pair)
        assert long[: len(short)] == short
        full_boards += len(short) == 5 and pair[0]["moves"] != pair[1]["moves"]
    assert full_boards > 10
    assert len({hand["FirstHand"] for hand in hands}) > 25


def test_duplicate_hands_cancel_luck_and_are_counted_in_milli_big_blinds(cli):
    mirror = league.match("call", "call", games=20)
    assert (mirror["mbb_per_hand"], mirror["mbb_interval"]) == (0, [0, 0])
    result = league.match("random", "fold", game="holdem:stack=400,blinds=2/4", games=20)
    chips = np.array([result["payoff"], *result["payoff_interval"]])
    assert [result["mbb_per_hand"], *result["mbb_interval"]] == pytest.approx(250 * chips)
    assert "mbb/hand (95%: " in cli("match", "fold", "call", "--games", 4).out
    assert "mbb_per_hand" not in league.match("call", "fold", game="leduc", games=4)


@pytest.mark.parametrize(("spec", "bet"), [("holdem", "r300"), ("leduc", "r"), ("kuhn", "r")])
def test_call_never_folds_and_fold_never_pays(spec, bet):
    game = make_game(spec)
    unraised, raised = (LiveGame(game, 0, START, [0]) for _ in range(2))
    unraised.play(unraised.parse_action("c"))
    raised.play(raised.parse_action(bet))
    for name, moves in ("call", "cc"), ("fold", "cf"):
        actions = PassivePlayer(game, name).choose([unraised.turn(), raised.turn()])
        assert "".join(map(raised.name_of, actions)) == moves


def test_random_draws_the_kind_of_move_and_then_the_size():
    live = LiveGame(HOLDEM, 0, START, [0])
    moves = list(
        map(live.name_of, RandomBettor(np.random.default_rng(0)).choose([live.turn()] * 3000))
    )
    assert Counter(move[0] for move in moves) == pytest.approx(dict.fromkeys("fcr", 1000), abs=100)
    sizes = [int(move[1:]) for move in moves if move[0] == "r"]
    assert np.quantile(sizes, [0, 0.5, 1]) == pytest.approx([200, 10100, 20000], abs=1200)


def test_a_baseline_refuses_another_game_or_a_setting_that_it_lacks(cli):
    assert "plays poker" in cli("match", "call", "random", "--game", "tic-tac-toe").refusal
    no_budget = "--game", "kuhn", "--set-a", "simulations=0"
    assert "mcts takes 1 to" in cli("match", "mcts", "random", *no_budget).refusal
    assert "no setting 'member'" in cli("match", "mcts", "random", "--set-a", "member=0").refusal
    assert "seconds is a number" in cli("match", "mcts", "random", "--set-a", "seconds=nan").refusal


def test_mcts_plays_scotland_yard_with_its_own_settings():
    settings = {"settings_a": {"simulations": 50}, "settings_b": {"seconds": 0.001}}
    result = league.match("mcts", "mcts", game="scotland-yard:map=glasses", games=2, **settings)
    assert (result["a"], result["b"]) == ("mcts simulations=50", "mcts seconds=0.001")
    assert result["wins"] + result["losses"] == 2


def test_a_person_is_shown_the_raises_as_a_run():
    said, typed = [], iter(["moves", "r199", "f"])
    session = Session(HOLDEM, PassivePlayer(HOLDEM, "call"), 1, lambda _: next(typed), said.append)
    assert session.play(START, 0).payoff == 50
    assert "f c r200..r20000" in said
    assert max(map(len, said)) < 300
