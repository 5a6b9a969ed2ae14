"""`league exploit STRATEGY`"""

import json
import shutil

import pytest

import league
from support.solvers import SAVED

STORED = json.loads((SAVED / "strategy-v1.json").read_text())
KUHN = STORED["strategy"]


def test_the_stored_kuhn_equilibrium_is_unexploitable(cli):
    result = cli("exploit", SAVED / "strategy-v1.json", "--json").json
    assert result["exploitability"] == pytest.approx(0, abs=1e-9)
    assert (result["value"], result["exact"]) == (pytest.approx(-1 / 18), True)


@pytest.mark.parametrize("game", ["transit:width=2", "leduc:ranks=2", SAVED / "penalty.nfg"])
def test_a_saved_strategy_measures_as_it_did(game, cli, tmp_path):
    solved = cli("solve", game, "--iterations", 9, "--out", tmp_path / "s.json", "--json").json
    measured = cli("exploit", tmp_path / "s.json", "--json").json
    assert measured["exploitability"] == pytest.approx(solved["exploitability"])


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        (
            {"strategy": {k: KUHN[k] for k in list(KUHN)[:6]}},
            [],
            "incomplete: it lacks 6 of the 12",
        ),
        ({}, ["--game", "leduc"], "for another game: kuhn, not leduc"),
        ({"game": "leduc"}, [], "for another game"),
        ({"game": None}, [], "give --game"),
        ({"game": "my_game.py:Game"}, [], "never runs code"),
        ({"version": 2}, [], "upgrade league"),
        ({"version": "new"}, [], "'new' as its version"),
        ({"strategy": []}, [], "not a strategy file"),
        ({"strategy": KUHN | {"J": {"c": 0.5}}}, [], "add up to 0.5"),
        ({"strategy": KUHN | {"J": {"c": 2, "r": -1}}}, [], "not a probability"),
        ({"strategy": KUHN | {"J": {"c": float("nan")}}}, [], "not a probability"),
        ({"strategy": KUHN | {"J": {"f": 1}}}, [], "no action 'f'"),
    ],
)
def test_a_strategy_that_does_not_fit_is_refused(changes, options, message, cli, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(STORED | changes))
    assert message in cli("exploit", tmp_path / "s.json", *options).refusal


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(STORED | {"version": "1"}).encode(),
        json.dumps(STORED | {"version": 1.0, "game": " Kuhn"}).encode("utf-16"),
        f"```json\r\n{json.dumps(STORED)}\r\n```\r\n".encode("utf-8-sig"),
    ],
    ids=["text version", "utf-16", "fenced"],
)
def test_a_strategy_as_people_save_it(content, tmp_path):
    (tmp_path / "s.json").write_bytes(content)
    assert league.assess(tmp_path / "s.json").value == pytest.approx(-1 / 18)


def test_a_file_cut_in_half_is_refused(cli, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(STORED)[:200])
    assert "not a readable strategy file" in cli("exploit", tmp_path / "s.json").refusal


def test_a_strategy_follows_its_game_file_and_notices_an_edit(tmp_path):
    folder = tmp_path / "before"
    folder.mkdir()
    league.solve(shutil.copy(SAVED / "penalty.csv", folder), "lp").save(folder / "s.json")
    folder = folder.rename(tmp_path / "after")
    assert league.assess(folder / "s.json").exploitability < 1e-9
    (folder / "penalty.csv").write_text((SAVED / "penalty.csv").read_text().replace("0.9", "0.8"))
    with pytest.raises(league.InputError, match="for another game"):
        league.assess(folder / "s.json")


def test_any_strategy_can_be_rounded(cli, tmp_path):
    league.solve("stormy-fate", "lp").save(tmp_path / "raw.json")
    options = ["--purify", "--out", tmp_path / "pure.json", "--json"]
    result = cli("exploit", tmp_path / "raw.json", *options).json
    assert result["guarantees"] == pytest.approx([-1, 4])
    assert result["raw"]["exploitability"] == pytest.approx(0, abs=1e-9)
    assert result["against_equilibrium"] == pytest.approx(0, abs=1e-9)
    assert league.assess(tmp_path / "pure.json").strategy["storm"] == {"land": 1, "sea": 0}
    kept = cli("exploit", tmp_path / "raw.json", "--threshold", 0.3, "--json").json
    assert kept["exploitability"] == pytest.approx(0, abs=1e-9)
