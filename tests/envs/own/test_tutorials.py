"""The commands of the pages on users' games and on depth run, each as in a new process."""

import re
from pathlib import Path

import pytest

from support.own_games import EXAMPLES
from test_manual import commands_in

DOCS = EXAMPLES.parent / "docs"
SHORTER = {
    "train": "--set cluster.workers=0 --set max_games=1 --set self_play.games=8",
    "depth": "--games 2",
    "match": "--games 2 --simulations 8",
    "exploit": "--simulations 4",
}


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


@pytest.fixture
def follow(cli, forget, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(EXAMPLES)

    def run(*command):
        forget()
        outcome = cli(*command, *SHORTER.get(command[0], "").split())
        assert (outcome.code, bool(outcome.out)) == (0, True), (command, outcome.err)

    return run


@pytest.mark.slow
def test_the_tutorial_on_a_users_game(follow):
    pytest.importorskip("pyspiel")
    (file := Path("pile.py")).write_text(block("own-game.md", "python"))
    commands = commands_in((DOCS / "own-game.md").read_text())
    assert {"check", "train", "advise"} <= {name for name, *_ in commands}
    for command in commands:
        follow(*command)
    file.write_text(file.read_text() + "# edited\n")
    follow("status", "runs/pile")  # It needs no code.
    follow("advise", "runs/pile", "--trust", "runs/pile/game/pile.py")
    digest = re.search(r"@\w+", Path("runs/pile/config.yaml").read_text())[0]
    follow("train", "runs/pile/config.yaml", "--out", "runs/pile", "--trust", f"pile.py{digest}")


def test_the_page_on_depth(follow):
    for command in commands_in((DOCS / "depth.md").read_text()):
        follow(*command)
    assert block("depth.md", "csv") == (EXAMPLES / "depth-tic-tac-toe.csv").read_text()
    assert block("depth.md", "yaml") == (EXAMPLES / "depth-chess.yaml").read_text()
