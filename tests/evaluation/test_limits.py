"""Input past a stated limit is refused by that limit, before memory is taken."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from league_base.files import read_bytes
from league_envs import InputError
from league_envs.games.chess import pgn


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_under_a_cap_of_4_gb_and_60_s_each_limit_refuses(tmp_path):
    script = Path(__file__).with_name("past_limits_script.py")
    done = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, (refusal, megabytes) in json.loads(done.stdout).items():
        assert "limit of" in refusal and megabytes < 400, (name, refusal, megabytes)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_may_be_just_as_large_as_its_limit(tmp_path, pack):
    (tmp_path / "a").write_bytes(pack(b"1" * (2 << 20)))
    assert len(read_bytes(tmp_path / "a", 2)) == 2 << 20
    (tmp_path / "a").write_bytes(pack(b"1" * (2 << 20) + b"1"))
    with pytest.raises(InputError, match="limit of 2 MB"):
        read_bytes(tmp_path / "a", 2)


def test_a_games_tags_count_towards_its_limit():
    tags = (f'[Tag{number} "{"x" * 1000}"]' for number in range(2000))
    with pytest.raises(InputError, match="limit of"):
        list(pgn.read_games(enumerate(tags)))
