"""No request can hold the service."""

import json
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from league.serving.http import server
from support.processes import LEAGUE, wait_until
from support.service import ask, metric

RAISES = "".join(f"r{100 * total}" for total in range(2, 152))  # 150, each the least allowed
EXPENSIVE = {"moves": RAISES, "hand": "AsKd", "simulations": 256}
PLAIN = {"hand": "AsKd", "simulations": 2}


@pytest.fixture(scope="module")
def holdem(serve):
    with serve("builtin:holdem", max_seconds=600) as client:
        yield client


@contextmanager
def sent(client, content):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60) as connection:
        connection.sendall(content)
        yield connection


def posting(route, body):
    content = json.dumps(body)
    head = f"POST /v1/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(content)}"
    return f"{head}\r\n\r\n{content}".encode()


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("advice", EXPENSIVE),
        ("advice", EXPENSIVE | {"simulations": None}),
        ("advice/stream", EXPENSIVE),
        ("advice/batch", {"requests": [EXPENSIVE]}),
    ],
)
def test_an_expensive_request_holds_up_no_plain_one_and_ends_with_its_client(holdem, route, body):
    left = metric(holdem, "league_requests_total", status="499")
    with sent(holdem, posting(route, body)), sent(holdem, posting(route, body)):
        wait_until(lambda: metric(holdem, "league_queue_positions", lane="slow") == 1)
        assert ask(holdem, **PLAIN)["move"]
    wait_until(lambda: holdem.service.is_idle, seconds=5)  # The searches would take minutes.
    wait_until(lambda: metric(holdem, "league_requests_total", status="499") == left + 2)
    assert ask(holdem, **PLAIN, seconds=0.01)["move"]


def test_work_is_given_up_at_its_limit_whatever_its_budget(start):
    client = start(max_seconds=0.5, max_simulations=2_000_000)
    refusal = client.post("/v1/advice", json={"moves": "44", "simulations": 2_000_000})
    assert refusal.status_code == 422 and "limit of 2 s" in refusal.json()["detail"]
    events = client.post("/v1/advice/stream", json={"simulations": 2_000_000}).text
    assert events.startswith("event: progress") and 'event: error\ndata: {"status":422' in events
    assert ask(client)["move"]


def test_stalled_headers_are_timed_out_but_a_kept_connection_is_not(api, monkeypatch):
    monkeypatch.setattr(server, "HEADER_SECONDS", 0.3)
    whole = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with sent(api, whole) as kept, sent(api, whole) as relapsed:
        assert b"200" in kept.recv(4096) and b"200" in relapsed.recv(4096)
        time.sleep(0.1)
        relapsed.sendall(whole[:-4])
        with sent(api, b"") as silent, sent(api, whole[:-4]) as stalled:
            for connection in (silent, stalled, relapsed):
                connection.makefile("rb").read()  # It would time out if left open.
        kept.sendall(whole)
        wait_until(lambda: b"HTTP/1.1 200" in kept.recv(4096))


def test_sigterm_ends_the_server_within_its_bound():
    command = [*LEAGUE, "serve", "builtin:holdem", "--port", "0", "--max-seconds", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+", process.stderr.readline())[0]
            assert process.stderr.readline() == "Ready.\n"
            client = httpx.Client(base_url=url, timeout=120, trust_env=False)
            with client, ThreadPoolExecutor(6) as pool, sent(client, b"POST /v1/advice HT"):
                requests = [EXPENSIVE | {"simulations": 256 + number} for number in range(6)]
                replies = [pool.submit(client.post, "/v1/advice", json=r) for r in requests]
                wait_until(lambda: metric(client, "league_queue_positions") >= 4)
                process.send_signal(signal.SIGTERM)
                assert process.wait(2 * 1 + 5) == 0
            assert {503} <= {reply.result().status_code for reply in replies} <= {422, 503}
            assert process.stderr.read() == ""
        finally:
            process.kill()
