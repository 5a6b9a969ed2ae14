"""Finding a user's game, and running no code that the user has not named."""

import json
import os
import pickle
import shutil
import subprocess
import sys

import pytest

import league
from league.api.loading import open_league
from league.recipes.presets import read_source, resolve_config
from league.storage.checkpoint import Checkpoint, read_checkpoint
from league.storage.league_file import FORMAT, pack_league
from league_envs import InputError, aec_env, make_game
from support.own_games import EXAMPLES, edited, install, line_of

MARKING = "from pathlib import Path\nPath(__file__).with_name('ran').touch()\nNEIGHBOURS ="


def saved_league(spec, path, recorded=None):
    """`recorded` is what a forger would put in place of the game."""
    path.write_bytes(pack_league(open_league(f"untrained:{spec}")))
    if recorded:
        facts, arrays = FORMAT.read(path)
        facts["config"]["game"] = recorded
        path.write_bytes(FORMAT.pack(facts, arrays))
    return path


def test_a_file_has_one_spec_however_it_is_named_or_saved(tmp_path):
    path = edited(tmp_path, "hex.py")
    game = make_game(f"{path}:Hex:size=4")
    assert game.spec.startswith("hex.py@") and game.spec.endswith(":Hex:size=4")
    assert (game.name, game.num_actions, make_game(game.spec).spec) == ("hex", 16, game.spec)
    assert make_game(f"{path}:size=4").spec == game.spec
    assert make_game(f"{path}:Hex:size=5").spec == make_game(str(path)).spec
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert make_game(f"{path}:Hex:size=4").spec == game.spec


def test_other_commands_take_a_users_game(cli):
    shown = cli("show", f"{EXAMPLES}/hex.py:size=2", "--moves", "a1 b1 a2", "--json").json
    assert (shown["result"], shown["board"]) == (1, "X O\n X .")
    assert cli("solve", f"{EXAMPLES}/hex.py:size=2", "--method", "lp", "--json").json["value"] == 1
    env = aec_env(f"{EXAMPLES}/high_card.py")
    env.reset(seed=0)
    assert env.last()[0]["action_mask"].tolist() == [0, 1, 1, 1, 0, 0]


def test_kuhn_poker_in_plain_python_has_its_published_value(tmp_path):
    path = edited(tmp_path, "high_card.py", "[CHECK, SMALL, BIG]", "[CHECK, SMALL]")
    assert league.solve(f"{path}:cards=3", "lp").value == pytest.approx(-1 / 18)


@pytest.mark.parametrize(
    ("old", "new", "rest", "message"),
    [
        ("", "", ":Hexx", "has no game 'Hexx'. Choose from: Hex"),
        ("", "", ":NEIGHBOURS", "is not a subclass of"),
        ("", "", ":Hex:size=big", "option size=big of hex"),
        ("", "", ":Hex:sise=3", "Did you mean 'size'?"),
        ("(Rules):", ":", "", "defines no subclass"),
        ("def payoff", "def pay", "", "Hex must define payoff"),
        ("values = range(3)", "values = 3", "", "Hex.values: set it to a range"),
        ("values = range(3)", "values = range(10**9)", "", "past the limit of 100,000"),
        (" = self.max_plies", "", "", "Hex.max_plies: it is None"),
        ("def start(self):", "def start(self)", "", "line 17: SyntaxError"),
        ("NEIGHBOURS =", "import no_such\nN =", "", "line 5, in <module>: ModuleNotFoundError"),
        ("NEIGHBOURS =", "raise SystemExit(3)\nN =", "", "line 5, in <module>: SystemExit"),
        ("class Hex", "class A(Rules): ...\nclass Hex", "", "defines A, Hex; name one"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(old, new, rest, message, tmp_path, cli):
    assert message in cli("show", f"{edited(tmp_path, 'hex.py', old, new)}{rest}").refusal


def test_a_missing_file_is_named(cli, tmp_path):
    assert f"no Python file at {tmp_path}/no.py" in cli("check", f"{tmp_path}/no.py:No").refusal


def test_an_exception_shows_its_file_and_line_in_a_helper_too(tmp_path, cli):
    (helper := tmp_path / "hex_helper.py").write_text("def mark(mover):\n    return 1 // 0\n")
    new = "from hex_helper import mark\n        cells[move] = mark(mover)"
    path = edited(tmp_path, "hex.py", "cells[move] = mover + 1", new)
    message = cli("show", path, "--moves", "a1").refusal
    assert f"{helper}, line 2, in mark: ZeroDivisionError" in message
    assert f"called from {path}, line {line_of(path, 'mark(mover)')}, in step" in message
    before = make_game(str(path)).spec
    helper.write_text("def mark(mover):\n    return mover + 1\n")
    assert cli("show", path, "--moves", "a1", "--json").json["game"] != before


def test_a_file_may_share_a_name_with_a_module_or_a_game(tmp_path):
    game = make_game(str(edited(tmp_path, "hex.py", "class Hex", "class Go", name="json.py")))
    assert (game.name, sys.modules["json"]) == ("own-go", json)
    assert resolve_config({"game": game.spec}).search.simulations == 32


def test_a_config_finds_the_file_beside_it(tmp_path):
    path = edited(tmp_path, "hex.py")
    (tmp_path / "hex.yaml").write_text("game: hex.py:Hex:size=3\n")
    assert (
        resolve_config(read_source(tmp_path / "hex.yaml")).game == make_game(f"{path}:size=3").spec
    )


def test_a_league_runs_its_file_only_when_trusted(tmp_path, cli, forget, monkeypatch):
    path = edited(tmp_path, "hex.py", "NEIGHBOURS =", MARKING)
    file = saved_league(f"{path}:size=3", tmp_path / "team.safetensors")
    assert str(tmp_path).encode() not in file.read_bytes()
    ask = "advise", file, "--simulations", 5, "--json"
    monkeypatch.chdir(tmp_path)
    forget()
    assert "--trust PATH/hex.py" in cli(*ask).refusal
    moves = {cli(*ask, "--trust", path).json["move"]}
    forget()
    monkeypatch.setenv("LEAGUE_TRUST", f"{EXAMPLES / 'high_card.py'}{os.pathsep}{path}")
    assert moves == {cli(*ask).json["move"]}


def test_a_changed_file_is_refused_until_it_is_vouched_for(tmp_path, cli, forget):
    path = edited(tmp_path, "hex.py")
    file = saved_league(f"{path}:size=3", tmp_path / "team.safetensors")
    ask = "advise", file, "--simulations", 5, "--json"
    path.write_text(path.read_text().replace("ord('a')", "ord('p')"))
    forget()
    message = cli(*ask, f"--trust={path}").refusal
    assert f"{path} has changed" in message
    assert cli(*ask, "--trust", message.split()[-1]).json["move"][0] in "pqr"


@pytest.mark.parametrize("form", ["{}:Hex", "{}", "{}@0123456789ab:Hex", "chess:/../..{}:Hex"])
def test_a_forged_league_runs_nothing(form, tmp_path, cli):
    path = edited(tmp_path, "hex.py", "NEIGHBOURS =", MARKING)
    file = saved_league("tic-tac-toe", tmp_path / "team.safetensors", form.format(path))
    assert cli("advise", file).refusal
    assert not (tmp_path / "ran").exists()


def test_a_forged_run_or_checkpoint_runs_nothing(tmp_path, cli, fixtures):
    values = {"game": f"{edited(tmp_path, 'hex.py', 'NEIGHBOURS =', MARKING)}:Hex"}
    run = shutil.copytree(fixtures / "runs/tic-tac-toe-v1", tmp_path / "run")
    identity = json.loads((run / "run.json").read_text())
    identity["config"] |= values
    (run / "run.json").write_text(json.dumps(identity))
    assert "may not name a path" in cli("train", "tic-tac-toe", "--out", run).refusal
    (run / "forged").write_bytes(Checkpoint({"config": values, "game_version": 1}, {}).pack())
    with pytest.raises(InputError, match="may not name a path"):
        read_checkpoint(run / "forged")
    assert not (tmp_path / "ran").exists()


def test_an_entry_point_is_a_game_by_name(tmp_path, monkeypatch, cli):
    edited(tmp_path, "hex.py", "NEIGHBOURS =", MARKING, name="listed_hex.py")
    install(tmp_path, "listed-hex", "listed_hex:Hex")
    monkeypatch.syspath_prepend(tmp_path)
    assert "listed-hex" in [game["name"] for game in cli("games", "--json").json["games"]]
    assert not (tmp_path / "ran").exists()
    assert cli("check", "Listed_Hex:size=3", "--json").json["game"] == "listed-hex:size=3"
    assert "Did you mean 'listed-hex'?" in cli("show", "listed-hx").refusal


def test_a_pickled_config_or_game_carries_its_code(tmp_path, monkeypatch):
    (package := tmp_path / "sent_games").mkdir()
    (package / "size.txt").write_text("3")
    (package / "__init__.py").write_text(
        "from pathlib import Path\nSIZE = int(Path(__file__).with_name('size.txt').read_text())\n"
    )
    edited(package, "hex.py", "= 5)", "= __import__('sent_games').SIZE)")
    install(tmp_path, "sent-hex", "sent_games.hex:Hex")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "sent_helper.py").write_text("SIZE = 2\n")
    path = edited(
        tmp_path,
        "hex.py",
        "self.size = size",
        "from sent_helper import SIZE as size; self.size = size",
    )
    parcel = pickle.dumps((resolve_config({"game": "sent-hex"}), make_game(str(path))))
    for file in [path, tmp_path / "sent_helper.py", *package.glob("*.*")]:
        file.unlink()
    receiver = (
        "import pickle, sys, league_envs; config, game = pickle.load(sys.stdin.buffer); "
        "print(league_envs.make_game(config.game).num_actions, game.num_actions)"
    )
    done = subprocess.run([sys.executable, "-c", receiver], input=parcel, capture_output=True)
    assert done.stdout.split() == [b"9", b"4"], done.stderr.decode()


def test_the_recorded_form_stays_readable(fixtures, tmp_path, cli, forget):
    folder = fixtures / "own-game"
    (tmp_path / "pile.py").write_bytes((folder / "pile.py.txt").read_bytes())
    forget()
    advice = cli("advise", folder / "league.safetensors", "--trust", tmp_path / "pile.py", "--json")
    assert (advice.json["move"], advice.json["proven"]) == ("1", True)  # It leaves a multiple of 3.
