"""What the writer of users' files replaces, and what it never does."""

import os
import resource

import pytest

from league_base.errors import InputError
from league_base.outputs import STAMP, Writer


def write(path, text=f"{STAMP}\nours", command="solve", **options):
    Writer(command, **options).claim(path).write(text)


def test_only_the_same_commands_unedited_output_is_replaced(tmp_path):
    write(path := tmp_path / "new" / "out")
    write(path, f"{STAMP}\nagain")
    ours = path.read_text()
    assert ours.endswith("again")
    with pytest.raises(InputError, match="--force"):
        write(path, command="exploit")
    for text in (ours + " with my notes", "about selfplay-league", STAMP, ""):
        path.write_text(text)
        with pytest.raises(InputError, match="--force"):
            write(path)
        assert path.read_text() == text
    write(path, "forced", force=True)
    assert path.read_text() == "forced"
    assert os.listdir(path.parent) == ["out"]


def test_force_replaces_no_input_however_it_is_spelt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (game := tmp_path / "my game.py").write_text("mine")
    (tmp_path / "soft").symlink_to(game)
    (tmp_path / "hard").hardlink_to(game)
    (tmp_path / "here").symlink_to(tmp_path)
    for given in (game, "soft", "my game.py:Hex", "yard:map=my game.py,n=2", "uci:hard -v"):
        for out in ("my game.py", "soft", "hard", "here/hard", "~/soft", "absent/../hard"):
            with pytest.raises(InputError, match="is an input"):
                write(out, inputs=[given], force=True)
    assert game.read_text() == "mine"


def test_two_outputs_cannot_share_a_file(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "out")
    writer = Writer("solve", force=True)
    writer.claim(tmp_path / "out")
    for name in ("out", "link", "out/plot.png"):
        with pytest.raises(InputError, match="two outputs"):
            writer.claim(tmp_path / name)


def test_a_file_keeps_its_mode_and_its_link_and_may_be_read_only(tmp_path):
    write(path := tmp_path / "out")
    (link := tmp_path / "link").symlink_to(path)
    path.chmod(0o600)
    write(link, "second")
    assert link.is_symlink() and path.read_text() == "second"
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o400)
    with pytest.raises(InputError, match="read-only"):
        write(path, force=True)


@pytest.mark.parametrize("name", [".", "pipe", "file/out", "x" * 300, "loop", "s3://bucket/out"])
def test_what_cannot_be_written_is_refused_before_the_work(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    os.symlink("loop", "loop")
    (tmp_path / "file").touch()
    with pytest.raises(InputError):
        Writer("solve", force=True).claim(name)
    assert sorted(os.listdir()) == ["file", "loop", "pipe"]


@pytest.mark.parametrize("existed", [False, True])
def test_a_file_that_changes_during_the_work_stays_and_so_does_the_work(existed, tmp_path):
    path = tmp_path / "out.json"
    if existed:
        write(path)
    output = Writer("solve", force=True).claim(path)
    path.write_text("theirs")
    with pytest.raises(InputError, match=r"changed during the work.*out-2\.json"):
        output.write("ours")
    assert [path.read_text(), (tmp_path / "out-2.json").read_text()] == ["theirs", "ours"]


def test_records_go_on_beside_a_file_that_someone_else_has_written(tmp_path):
    (path := tmp_path / "games.pgn").write_text("old")
    output = Writer("match", force=True).claim(path)
    assert path.read_text() == "old"
    output.append("1")
    output.append("2")
    assert path.read_text() == "12"
    path.write_text("theirs")
    output.append("3")
    output.append("4")
    assert [path.read_text(), (tmp_path / "games-2.pgn").read_text()] == ["theirs", "34"]


def test_a_full_disk_leaves_the_file_as_it_was(tmp_path):
    output = Writer("match").claim(path := tmp_path / "games.pgn")
    output.append("whole")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 24, before[1]))
    try:
        for add in (output.write, output.append):
            with pytest.raises(InputError, match="cannot write"):
                add("x" * (1 << 25))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert path.read_text() == "whole" and os.listdir(tmp_path) == ["games.pgn"]
