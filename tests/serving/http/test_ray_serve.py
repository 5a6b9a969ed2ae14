import json
import subprocess
import sys
from pathlib import Path

import pytest

import league
from processes import LEAGUE, isolated
from service_support import as_json


@pytest.mark.slow
def test_ray_serve_gives_the_same_advice_and_listens_on_loopback_alone(league_file):
    path, client = league_file("connect-four"), Path(__file__).with_name("ray_client.py")
    expected = as_json(league.load(path).advise("4453"))
    command = isolated(sys.executable, client, *LEAGUE, "serve", path, "--ray", "--replicas", 2)
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["advice"].items() >= expected.items()
    assert report["statuses"] == [401, 422, 200, 200]
    assert {address.removeprefix("::ffff:") for address in report["listeners"]} == {"127.0.0.1"}
    assert (report["replicas"], report["code"]) == (2, 0)


def test_a_plain_install_is_told_of_the_extra(cli, league_file, monkeypatch):
    import ray

    monkeypatch.delattr(ray, "serve", raising=False)
    monkeypatch.setitem(sys.modules, "ray.serve", None)
    refusal = cli("serve", league_file("connect-four"), "--ray", "--port", 0).refusal
    assert "selfplay-league[serve]" in refusal
