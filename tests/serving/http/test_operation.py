import os
import re
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import httpx
import numpy as np
import pytest

import league
from league.api.serving import open_sources
from league.recipes.presets import resolve_config
from league.storage.league_file import pack_league, read_league
from league.storage.run_folder import RunFolder
from league_base.files import write_atomically
from support.processes import LEAGUE, wait_until
from support.service import as_json, ask, metric

QUESTION = {"moves": "44", "simulations": 100}


def post(client, **changes):
    return client.post("/v1/advice", json=QUESTION | changes)


def waiting(client):
    return metric(client, "league_queue_positions")


def test_a_token_guards_the_api_but_not_the_probes_or_the_page(start):
    client = start(token="sesame")
    for given in (None, "Bearer sesam", "Bearer sesame!", "Basic sesame", "sesame", b"Bearer \xe9"):
        headers = {"Authorization": given} if given else {}
        for path in ("/v1/leagues", "/metrics"):
            assert client.get(path, headers=headers).status_code == 401
        refusal = client.post("/v1/advice", json=QUESTION, headers=headers)
        assert (refusal.status_code, refusal.headers["WWW-Authenticate"]) == (401, "Bearer")
    for path in ("/healthz", "/readyz", "/", "/page/main.js"):
        assert client.get(path).status_code == 200
    assert client.get("/openapi.json").json()["paths"]["/v1/advice"]["post"]["security"]
    client.headers.update({"Authorization": "bearer sesame", "Host": "advice.example"})
    assert post(client).status_code == 200


def test_with_no_token_other_host_names_are_refused(api, start):
    anyone, headers = start(no_token=True), {"Host": "advice.example"}
    assert "--no-token" in api.get("/v1/leagues", headers=headers).json()["detail"]
    assert api.get("/healthz", headers=headers).status_code == 200
    assert anyone.get("/v1/leagues", headers=headers).status_code == 200
    for host in ("localhost:80", "[::1]:8000"):
        assert api.get("/v1/leagues", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", ""], "needs a token"),
        (["--host", "::", "--ray"], "needs a token"),
        (["--token", ""], "not empty"),
        (["--token", "a", "--no-token"], "not both"),
        (["--token-file", "absent"], "absent"),
        (["--replicas", 2], "add --ray"),
        (["--allow-origin", "https://a.example", "--allow-origin", "*"], "'*' is not an origin"),
        (["--queue", 0], "queue is 0"),
        (["--max-seconds", "nan"], "max_seconds is nan"),
        (["--host", "0.0.0.0", "--no-token"], "there is no league"),
        (["--host", "0.0.0.0", "--token", "a"], "there is no league"),
    ],
)
def test_bad_options_are_refused_before_anything_listens(cli, monkeypatch, options, cause):
    monkeypatch.delenv("LEAGUE_TOKEN", raising=False)
    assert cause in cli("serve", "no-such-league", *options).refusal


def test_a_port_in_use_is_named(cli, league_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = cli("serve", league_file("tic-tac-toe"), "--port", port).refusal
    assert f"127.0.0.1:{port} (Address already in use)" in refusal


def test_leagues_get_distinct_names(start, league_file):
    path = league_file("connect-four")
    client = start([path, str(path), f"new={path}", "untrained:tic-tac-toe"])
    names = [facts["name"] for facts in client.get("/v1/leagues").json()["leagues"]]
    assert names == ["connect-four", "connect-four-2", "new", "tic-tac-toe"]
    assert ask(client, league="untrained:tic-tac-toe")["league"] == "tic-tac-toe"
    with pytest.raises(league.InputError, match="two leagues are named 'a'"):
        open_sources([f"a={path}", f"A={path}"])


def test_it_is_ready_only_once_warm_and_an_early_request_waits(start):
    is_warm = threading.Event()
    client = start(
        prepare=lambda service: setattr(service, "warm_up", is_warm.wait),
        is_awaited=False,
        wait_seconds=0.01,
    )
    with ThreadPoolExecutor() as pool:
        early = pool.submit(post, client)
        wait_until(lambda: waiting(client))
        health, readiness = client.get("/healthz"), client.get("/readyz")
        is_warm.set()
    assert (health.status_code, readiness.status_code) == (200, 503)
    assert early.result().status_code == client.get("/readyz").status_code == 200


def test_a_full_queue_answers_429_and_health_goes_on(start, hold):
    client = start(queue=3)
    searches = hold(client)
    with ThreadPoolExecutor(4) as pool:
        admitted = [pool.submit(post, client) for _ in range(4)]
        wait_until(lambda: waiting(client) == 3)
        batch = client.post("/v1/advice/batch", json={"requests": [QUESTION]})
        refusal, health = post(client), client.get("/healthz")
        searches.release()
    assert (refusal.status_code, batch.status_code, health.status_code) == (429, 429, 200)
    assert int(refusal.headers["Retry-After"]) >= 1
    assert [reply.result().status_code for reply in admitted] == [200] * 4
    assert metric(client, "league_requests_total", route="/v1/advice", status="200") == 4
    assert metric(client, "league_requests_total", status="429") == 2
    assert metric(client, "league_batch_positions_count") == 2


def test_a_long_search_delays_no_quick_one_and_a_long_wait_gets_503(start, hold):
    client = start(wait_seconds=0.05)
    searches = hold(client, only=lambda queries: queries[0].limits.is_timed)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(post, client, seconds=1)
        wait_until(lambda: searches.batches)
        quick, refusal = post(client), post(client, seconds=1)
        searches.release()
    assert [r.status_code for r in (quick, refusal, slow.result())] == [200, 503, 200]
    assert int(refusal.headers["Retry-After"]) >= 1
    assert (waiting(client), searches.batches) == (0, [1])


def test_a_search_that_fails_stops_no_later_one(start, monkeypatch):
    client = start()
    with monkeypatch.context() as patch:
        patch.setattr(client.service.catalog.find(None).current.agent, "decide", None)
        assert (
            client.post("/v1/advice", json={}, headers={"Connection": "close"}).status_code == 500
        )
    assert post(client).status_code == 200


def test_while_it_drains_new_requests_get_503_and_queued_ones_their_answers(start, hold):
    client = start()
    searches = hold(client)
    with ThreadPoolExecutor() as pool:
        admitted = [pool.submit(post, client) for _ in range(3)]
        wait_until(lambda: waiting(client) == 2)
        client.service.is_draining = True
        late, readiness = post(client), client.get("/readyz")
        searches.release()
    assert (late.status_code, late.headers["Retry-After"]) == (503, "1")
    assert (readiness.status_code, readiness.json()) == (503, {"status": "draining"})
    assert [reply.result().status_code for reply in admitted] == [200] * 3


def test_the_command_answers_what_it_has_accepted_and_exits_0_on_sigterm(league_file, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfsesame\r\n")
    command = [*LEAGUE, "serve", league_file("connect-four"), "--port", "0"]
    command += ["--token-file", tmp_path / "token", "--max-simulations", "150000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+", process.stderr.readline())[0]
            assert process.stderr.readline() == "Ready.\n"
            client = httpx.Client(base_url=url, timeout=120, trust_env=False)
            assert post(client).status_code == 401
            client.headers["Authorization"] = "Bearer sesame"
            with closing(client), ThreadPoolExecutor() as pool:
                long = {"simulations": 150_000, "rule": "visit"}
                admitted = [pool.submit(post, client, **long) for _ in range(2)]
                wait_until(lambda: waiting(client) or admitted[0].done())
                process.send_signal(signal.SIGTERM)
                assert [reply.result().status_code for reply in admitted] == [200, 200]
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()


@pytest.fixture
def run(tmp_path, league_file):
    folder = RunFolder(tmp_path / "run")
    with folder.claim(resolve_config({"game": "connect-four"}), None):
        folder.league_path.write_bytes(league_file("connect-four").read_bytes())
    return folder


def trained(path, steps):
    first, rng = read_league(path), np.random.default_rng(steps)
    weights = {name: w + rng.normal(0, 0.05, w.shape) for name, w in first.weights.items()}
    return replace(first, weights=weights, learner_steps=steps)


def test_a_reload_ends_the_sessions_of_that_league_alone(start, run, league_file):
    client = start({"moving": run.path, "still": league_file("connect-four")}, follow_seconds=0.01)
    question = {"moves": "44", "simulations": 200}

    def is_remembered(name):
        kept = ask(client, league=name, session="mine", **question)
        return kept != ask(client, league=name, **question)

    assert not is_remembered("moving") and not is_remembered("still")
    write_atomically(run.league_path, pack_league(trained(run.league_path, 1)))
    wait_until(lambda: metric(client, "league_reloads_total", outcome="loaded"), seconds=60)
    assert not is_remembered("moving") and is_remembered("still")


def test_it_follows_a_run_without_dropping_or_mixing_an_answer(start, run):
    client, replies, expected = start(run.path, follow_seconds=0.01), [], {}
    is_done = threading.Event()

    def keep_asking():
        while not is_done.wait(0.005):
            replies.append(ask(client, **QUESTION))

    def steps_of(reply):
        return int(reply["version"].split("-")[0])

    with ThreadPoolExecutor() as pool:
        askers = [pool.submit(keep_asking) for _ in range(3)]
        try:
            for steps in range(4):
                if steps:
                    write_atomically(run.league_path, pack_league(trained(run.league_path, steps)))
                expected[steps] = as_json(league.load(run.path).advise(**QUESTION))
                wait_until(lambda n=steps: replies and steps_of(replies[-1]) == n, seconds=60)
        finally:
            is_done.set()
    assert [asker.result() for asker in askers] == [None] * 3
    assert len({advice["value"] for advice in expected.values()}) == 4
    assert all(reply.items() >= expected[steps_of(reply)].items() for reply in replies)


def test_a_damaged_checkpoint_leaves_the_old_one_serving(start, run, league_file):
    client = start(run.path, follow_seconds=0.01)
    before, new = ask(client, **QUESTION), trained(run.league_path, 7)
    good = pack_league(new)
    faults = [
        good[: len(good) // 2],
        good[:-9] + bytes([good[-9] ^ 1]) + good[-8:],
        b"",
        pack_league(replace(new, weights={name: w * np.nan for name, w in new.weights.items()})),
        pack_league(replace(new, weights={name: w[:1] for name, w in new.weights.items()})),
        league_file("tic-tac-toe").read_bytes(),
    ]
    for count, content in enumerate(faults, start=1):
        write_atomically(run.league_path, content)
        wait_until(lambda n=count: metric(client, "league_reloads_total", outcome="refused") == n)
        assert ask(client, **QUESTION) == before
        assert client.get("/readyz").status_code == 200
    assert client.get("/v1/leagues").json()["leagues"][0]["stale"]
    os.remove(run.league_path)
    assert ask(client, **QUESTION) == before
    write_atomically(run.league_path, good)
    wait_until(lambda: ask(client, **QUESTION)["version"].startswith("7-"))
    assert not client.get("/v1/leagues").json()["leagues"][0]["stale"]
