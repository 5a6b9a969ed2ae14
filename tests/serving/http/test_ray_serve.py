import json
import subprocess
import sys
from pathlib import Path

import pytest

import league
from league.api.serving import ray_application
from support.processes import LEAGUE, isolated
from support.service import as_json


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


@pytest.mark.filterwarnings("ignore::pydantic.PydanticDeprecatedSince20")  # Ray's own
def test_a_cluster_application_needs_a_token_or_leave_to_go_without(league_file, monkeypatch):
    from ray.serve import Application

    args = {"leagues": [str(league_file("connect-four"))], "queue": 8}
    monkeypatch.delenv("LEAGUE_TOKEN", raising=False)
    with pytest.raises(league.InputError, match="needs a token"):
        ray_application(args)
    assert isinstance(ray_application(args | {"no_token": True}), Application)
    monkeypatch.setenv("LEAGUE_TOKEN", "sesame")
    assert isinstance(ray_application(args), Application)
    with pytest.raises(league.InputError, match="Did you mean 'leagues'"):
        ray_application({"league": "builtin:chess"})


def test_a_plain_install_is_told_of_the_extra(cli, league_file, monkeypatch):
    import ray

    monkeypatch.delattr(ray, "serve", raising=False)
    monkeypatch.setitem(sys.modules, "ray.serve", None)
    refusal = cli("serve", league_file("connect-four"), "--ray", "--port", 0).refusal
    assert "selfplay-league[serve]" in refusal
