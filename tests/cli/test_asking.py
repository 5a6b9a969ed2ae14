"""`advise`, `puzzles`, `show` and `games`, on the shipped Connect Four league."""

import os
import subprocess
import sys

import pytest

import league
from league.population.registries import SELECTORS
from league.recipes.presets import builtin_path

TEAM = "builtin:connect-four"


@pytest.mark.parametrize("rule", SELECTORS.builtin)
@pytest.mark.parametrize(("moves", "move"), [("112233", "4"), ("11223", "4"), ("7112233", "4")])
def test_every_rule_wins_and_blocks(cli, rule, moves, move):
    advice = cli("advise", TEAM, "--moves", moves, "--rule", rule, "--json").json
    assert advice["move"] == advice["candidates"][0]["move"] == move
    assert advice["members"][advice["member"]]["move"] == move
    assert sum(c["probability"] for c in advice["candidates"]) == pytest.approx(1, abs=1e-5)


def test_the_shipped_league_opens_with_the_only_winning_move():
    assert league.load(TEAM).advise().move == "4"


def test_values_are_for_the_side_to_move():
    team = league.load(TEAM)
    assert [team.advise(moves).value for moves in ("112233", "7112233", "33445")] == [1, 1, -1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--moves", "4444444"], "move 7, '4', is illegal"),
        (["--moves", "1212121"], "the game is over"),
        (["--rule", "lbc"], "Did you mean 'lcb'"),
        (["--member", 99], "no member 99"),
        (["--simulations", 0], "simulations is 0"),
        (["--position", "x"], "give the moves"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(cli, arguments, message):
    assert message in cli("advise", TEAM, *arguments).refusal


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:-9] + bytes(9 * [85]), lambda b: b""]
)
def test_a_damaged_league_is_refused_and_left_as_it_is(cli, tmp_path, damage):
    file, content = tmp_path / "team.safetensors", damage(builtin_path("connect-four").read_bytes())
    file.write_bytes(content)
    assert f"{file} is damaged" in cli("advise", file).refusal
    assert file.read_bytes() == content


def test_the_shipped_league_is_far_above_chance_on_pons_positions(cli, public_data):
    file = public_data / "connect-four/Test_L1_R2.per_move.txt"
    scores = cli("puzzles", TEAM, file, "--limit", 200, "--simulations", 200, "--json").json
    solved = scores["solved"]
    assert (scores["puzzles"], scores["skipped"]) == (200, [])
    assert min(solved["selector"], solved["single"], solved["homogeneous"]) > 0.9 > solved["chance"]
    assert solved["any_member"] >= max(solved["members"])


def test_show_describes_a_position(cli):
    shown = cli("show", "connect-four", "--moves", "444444", "--perft", 2, "--json").json
    assert (shown["legal_moves"], shown["player"], shown["perft"]) == (list("123567"), 0, 36)
    assert "connect-four" in cli("games").out


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "league", *arguments]
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}, done.stdout


def test_help_loads_nothing_heavy():
    assert not imported_by("--help")[0] & {"numpy", "pydantic"}


def test_advice_compiles_nothing_the_second_time_and_needs_no_torch():
    league.load(TEAM).advise("4453")
    modules, log = imported_by("advise", TEAM, "--moves", "4453")
    assert not modules & {"torch", "ray", "mlflow"}
    assert "data loaded" in log
    assert "data saved" not in log
