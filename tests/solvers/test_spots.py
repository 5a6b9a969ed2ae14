import json
import re

import numpy as np
import pytest

import league
from league.solvers.io.strategy_file import StrategyFile
from league.solvers.spot import solution as spot_solution
from league_envs.games.holdem.cards import CLASS_NAMES, NAMES
from support.spots import SlowSpot

RIVER = "AsKd7h4c2s"
SOLVE = "solve", "holdem", "--board"
POLARISED = {"board": "Ks9d7h4c2s", "oop": "KK,65s", "ip": "QQ", "pot": 1000, "raises": "none"}


def assert_measured_as_by_the_twin(solution, slow, pot):
    table = solution.strategy
    assert {name: list(row) for name, row in table.items()} == slow.states()
    low, high = -slow.best_response(1, table), slow.best_response(0, table)
    assert solution.guarantees == pytest.approx((low, high), abs=1e-5 * pot)
    assert solution.exploitability == pytest.approx((high - low) / 2, abs=1e-5 * pot)
    assert solution.value == pytest.approx(slow.value(table), abs=1e-5 * pot)


def test_a_small_river_spot_matches_the_lp():
    ranges = "KK+,AKs,A5s:0.5,65s,QJs:0.3", "77,AK:0.7,KQs,QJs,5h3h"
    sizes = {"bets": [0.5, 1], "raises": [1, "allin"], "max_raises": 2}
    slow = SlowSpot(RIVER, *ranges, 1000, 9000, **sizes)
    solution = league.solve_spot(RIVER, *ranges, pot=1000, stack=9000, **sizes, target="0.002%")
    assert solution.exploitability <= 0.02
    assert solution.value == pytest.approx(slow.lp_value(), abs=0.04)
    assert_measured_as_by_the_twin(solution, slow, 1000)


def test_a_small_turn_spot_matches_the_lp():
    ranges, sizes = ("QsQh,QhQd,Ad5d", "7c7d,6h5h:0.5,QdQc"), {"bets": [1], "raises": [1]}
    given = {"pot": 1000, "stack": 2500, "max_raises": 1, **sizes}
    slow = SlowSpot("AsKs7h4h", *ranges, **given)
    solution = league.solve_spot("AsKs7h4h", *ranges, **given, target=1)
    assert solution.value == pytest.approx(slow.lp_value(), abs=2)
    assert_measured_as_by_the_twin(solution, slow, 1000)


@pytest.mark.parametrize(
    ("board", "rivers"), [("AsKs7h4h", 35), ("AsKs7s4s", 22), ("7s7h4s4h", 24)]
)
def test_rivers_that_are_alike_are_solved_once(board, rivers):
    ranges = "QQ,AKs,65s", "77,A5s:0.5,QJs"
    given = {"pot": 1000, "stack": 2500, "bets": [1], "raises": [1], "max_raises": 0}
    solution = league.solve_spot(board, *ranges, **given, iterations=15)
    assert len(solution._solver.rivers) == rivers
    assert_measured_as_by_the_twin(solution, SlowSpot(board, *ranges, **given), 1000)


@pytest.mark.parametrize("seed", range(8))
def test_random_spots_are_measured_as_by_the_twin(seed):
    rng = np.random.default_rng(seed)
    board, count = "".join(rng.choice(NAMES, 5 - (seed < 1), replace=False)), 2 + 4 * seed
    ranges = [
        ",".join(f"{name}:{rng.uniform(0.1, 1)}" for name in rng.choice(CLASS_NAMES, count))
        for _ in range(2)
    ]
    pot, stack = 2 * int(rng.integers(100, 600)), int(rng.choice([60, 450, 3000]))
    sizes = {"bets": [0.05, 0.7], "raises": [0.1, "allin"], "max_raises": seed % 3}
    solution = league.solve_spot(board, *ranges, pot=pot, stack=stack, **sizes, iterations=7)
    assert solution.iterations == 7
    assert_measured_as_by_the_twin(solution, SlowSpot(board, *ranges, pot, stack, **sizes), pot)


def test_a_river_card_may_leave_a_player_no_hand():
    given = {"pot": 200, "stack": 900, "bets": [1], "raises": [], "max_raises": 0}
    solution = league.solve_spot("Ks9s7h4c", "AsQs", "KhKd", **given | {"raises": 1}, iterations=5)
    assert_measured_as_by_the_twin(solution, SlowSpot("Ks9s7h4c", "AsQs", "KhKd", **given), 200)
    assert solution.chart("cc/As")["play"] is None


@pytest.mark.parametrize("size", [0.5, 1])
def test_nuts_or_air_gives_the_textbook_frequencies(size):
    """Three nut hands and four of air, against a bluff-catcher."""
    solution = league.solve_spot(**POLARISED, bets=size, iterations=2000)
    bet, bluffs = f"r{500 + int(1000 * size)}", 3 * size / (1 + size)
    cells = {cell["hand"]: cell for row in solution.chart()["grid"] for cell in row}
    assert (cells["KK"]["combos"], cells["65s"]["combos"], cells["AA"]["play"]) == (3, 4, None)
    assert cells["KK"]["play"][bet] == pytest.approx(1, abs=0.002)
    assert cells["65s"]["play"][bet] == pytest.approx(bluffs / 4, abs=0.002)
    assert solution.chart(bet)["play"]["c"] == pytest.approx(1 / (1 + size), abs=0.002)
    assert solution.summary()["pot_share"] == pytest.approx((3 + bluffs) / 7, abs=1e-4)


def test_a_chart_weighs_hands_by_their_play_so_far():
    solution = league.solve_spot("AsKs7h4h", "QQ:0.5,AK", "77,A5s", bets=1, iterations=20)
    chart, table = solution.chart("check r3000 call 2d"), solution.strategy
    queens = [name for name in table if re.fullmatch("Q.Q.", name)]
    reach = [0.5 * table[hand]["c"] * table[f"{hand}:cr3000"]["c"] for hand in queens]
    checks = [table[f"{hand}:cr3000c/2d"]["c"] for hand in queens]
    assert (chart["moves"], chart["player"], chart["pot"]) == ("cr3000c/2d", "oop", 6000)
    assert chart["actions"] == {"c": "check", "r9000": "bet 6000 (100%)"}
    assert chart["grid"][2][2]["combos"] == pytest.approx(sum(reach), rel=1e-3)
    assert chart["grid"][2][2]["play"]["c"] == pytest.approx(np.average(checks, 0, reach), abs=1e-3)


def test_a_board_alone_solves_to_half_a_percent(cli):
    result = cli(*SOLVE, RIVER, "--json").json
    assert 0 < result["exploitability"] <= 0.005 * result["spot"]["pot"]
    assert result["stopped_by"] == "target"
    grid = result["chart"]["grid"]
    assert [grid[0][1]["hand"], grid[1][0]["hand"], grid[12][12]["hand"]] == ["AKs", "AKo", "22"]
    assert sum(cell["combos"] for row in grid for cell in row) == 1081


def test_the_chart_reads_with_and_without_colour(cli, monkeypatch):
    spot = *SOLVE, "Ks9d7h4c2s", "--range", "KK,65s", "--range", "QQ", "--bets", "100%"
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    plain = cli(*spot, "--raises", "none", "--target", "0.01%").out
    assert re.search(r"^K +\. +11111 +\.", plain, re.M) and " ccc11 " in plain
    assert "bet 2000 (100%)" in plain and "\033" not in plain
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    coloured = cli(*spot).out
    assert "\033[" in coloured and " 65s " in re.sub("\033.*?m", "", coloured)


def test_the_least_bet_is_the_big_blind(cli):
    def bets(game, pot):
        given = "--board", RIVER, "--range", "QQ+", "--pot", pot, "--bets", "0.1,1/5,1", "--json"
        return list(cli("solve", game, *given).json["chart"]["actions"].values())[1:]

    assert bets("holdem", 400) == ["bet 100 (25%)", "bet 400 (100%)"]
    assert bets("holdem:blinds=25/50,stack=500", 400)[::2] == ["bet 50 (12%)", "bet 300 (all-in)"]
    assert bets("holdem", 100) == ["bet 10 (10%)", "bet 20 (20%)", "bet 100 (100%)"]


def test_the_strategy_file(cli, fixtures, tmp_path):
    path, stored = tmp_path / "spot.json", fixtures / "solvers" / "spot-v1.json"
    league.solve_spot(**POLARISED, bets=1, iterations=2000, out=path)
    new, old = StrategyFile.read(path), StrategyFile.read(stored)
    assert json.loads(path.read_text())["version"] == 1
    assert new.spot.keys() >= old.spot.keys() and new.strategy.keys() == old.strategy.keys()
    assert new.strategy["6c5c"] == pytest.approx(old.strategy["6c5c"], abs=0.01)
    assert "one spot of hold'em" in cli("exploit", stored).refusal


def test_a_large_file_holds_the_turn_alone_and_says_so(cli, tmp_path, monkeypatch):
    spot = *SOLVE, "AsKd7h4c", "--range", "QQ+", "--iterations", 1, "--out", tmp_path / "turn.json"
    monkeypatch.setattr(spot_solution, "MAX_STATES", 1000)
    assert "turn's decisions only" in cli(*spot).out
    saved = StrategyFile.read(tmp_path / "turn.json")
    assert saved.spot["rounds"] == ["turn"] and not any("/" in name for name in saved.strategy)
    monkeypatch.setattr(spot_solution, "MAX_STATES", 10)
    assert "too many to list" in cli(*spot).refusal


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ip QQ+,AKs,AZs", "item 3 of the ip range, 'AZs'"),
        ("--board AsKd7hAs", "card 4 of the board 'AsKd7hAs', As, is a duplicate of card 1"),
        ("--board AsKd7h", "has 3 cards"),
        ("--oop AsAh", "every hand in the oop range"),
        ("--oop QsQh --ip QsJs", "cannot be dealt together"),
        ("--range AA --ip KK", "give --range once"),
        ("--pot 0", "--pot is 0"),
        ("--pot 301", "is odd"),
        ("--pot 40000", "give --stack"),
        ("--stack -5", "--stack is -5"),
        ("--bets 0.5,50", "item 2 of --bets, '50'"),
        ("--raises nan", "item 1 of --raises"),
        ("--bets 1,2,3,4,5,6,7,8,9", "1 to 8 sizes"),
        ("--max-raises -1", "--max-raises is -1"),
        ("--target lots", "--target is 'lots'"),
        ("--target 1e-9", "of at least"),
        ("--moves cr2500", "move 2 of --moves, 'r2500', is not among"),
        ("--moves cc", "nothing is left to decide"),
        ("--moves ccc", "after the hand is over"),
        ("--board AsKd7h4c --moves cc", "add the river card"),
        ("--board AsKd7h4c --moves ccc", "give its card first"),
        ("--board AsKd7h4c --moves cc/Kd", "'Kd', is a duplicate"),
        ("--board AsKd7h4c --memory 0.01", "GB of memory"),
        ("--method lp", "--method does not apply"),
        ("--purify", "--purify does not apply"),
        ("--checkpoint run.bin", "--checkpoint does not apply"),
    ],
)
def test_bad_input_is_refused_by_name(cli, options, message):
    assert message in cli(*SOLVE, RIVER, *options.split()).refusal


def test_spots_and_whole_games_are_kept_apart(cli):
    assert "--board AsKd" in cli("solve", "holdem").refusal
    assert "--pot is for a spot of holdem" in cli("solve", "kuhn", "--pot", 4).refusal
    short = "solve", "holdem:blinds=5/10", "--board", RIVER, "--pot", 10
    assert "two big blinds" in cli(*short).refusal


def test_the_chart_counts_hands_by_their_typed_weights():
    spot = league.solve_spot("2s3d7h8c9s", "AA:0.5,KK:0.25", "QQ", iterations=1)
    grid = spot.chart()["grid"]
    assert (grid[0][0]["combos"], grid[1][1]["combos"]) == (3, 1.5)
