import json
import socket
import sys

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from league.serving.http import guard
from league.serving.http.settings import MAX_BODY_BYTES

C4, CHESS, LEDUC = ({"league": name} for name in ("connect-four", "chess", "leduc"))
SHUFFLE = ["g1f3", "g8f6", "f3g1", "f6g8"]
FUZZING = {"deadline": None, "derandomize": True, "database": None}
FUZZING["suppress_health_check"] = list(HealthCheck)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (CHESS | {"position": "8/8/8/8/8/8/8/K7 w"}, 422, "exactly one king"),
        ({"league": "go", "position": "(;SZ[9]AB[aa]AW[ab][ba])"}, 422, "no liberty"),
        (C4 | {"position": "4453"}, 422, "no position notation"),
        (C4 | {"moves": "4444444"}, 422, "move 7, '4', is illegal"),
        (CHESS | {"moves": ["e4", "e5", "Ke3"]}, 422, "White's move 2, 'Ke3', is illegal"),
        (C4 | {"moves": "1212121"}, 422, "the game is over"),
        (C4 | {"allowed": ["9"]}, 422, "the allowed move '9' is illegal"),
        (C4 | {"allowed": []}, 422, "no move is allowed"),
        (C4 | {"hand": "Ks"}, 422, "hides nothing"),
        (C4 | {"member": 5}, 422, "no member 5"),
        (C4 | {"rule": "lbc"}, 422, "Did you mean 'lcb'"),
        (C4 | {"simulation": 5}, 422, "unknown field 'simulation'. Did you mean 'simulations'"),
        (LEDUC | {"earlier": [{"sean": 0}]}, 422, "'earlier.0.sean'. Did you mean 'seat'"),
        (C4 | {"simulations": 0}, 422, "simulations: input should be greater than or equal to 1"),
        (C4 | {"simulations": True}, 422, "simulations: input should be a valid integer"),
        (C4 | {"moves": {"a": 1}}, 422, "moves must be a string, or a list of moves"),
        (C4 | {"simulations": 10**400}, 422, "limit of 100,000"),
        (C4 | {"seconds": 11}, 422, "limit of 10"),
        (LEDUC, 422, "depends on the mover's hand"),
        (LEDUC | {"moves": "cc/Ks/", "hand": "Ks"}, 422, "clashes with the board"),
        (LEDUC | {"moves": "cc", "hand": "Ks"}, 422, "chance moves next"),
        (LEDUC | {"hand": "Ks", "simulations": 5001}, 422, "limit of 5,000"),
        (CHESS | {"moves": SHUFFLE * 501}, 422, "moves is too long: the limit is 2,000 items"),
        (CHESS | {"moves": " ".join(SHUFFLE * 501)}, 422, "2,004 moves; the limit is 2,000"),
        (CHESS | {"position": "8" * 20_001}, 422, "the limit is 20,000 characters"),
        ({}, 422, "set `league` to one of: connect-four, tic-tac-toe"),
        ({"league": "draughts"}, 404, "no league is named 'draughts'"),
        (b'{"moves": "44"', 400, "malformed JSON: Expecting ',' delimiter at character 14"),
        (b'{"moves": "\xff"}', 400, "malformed JSON"),
        pytest.param(b"[" * 100_000, 400, "malformed JSON", id="deep"),
        (b'{"seconds": NaN}', 422, "seconds: input should be a finite number"),
        (b'{"moves": "\\ud800"}', 422, "moves"),
        (b'{"\\ud800": 1}', 422, "unicode"),
        (b"[]", 422, "must be a JSON object"),
        (b"", 422, "must be a JSON object"),
        pytest.param(b" " * (8 << 20), 413, "the limit is 262,144 bytes", id="large"),
    ],
)
def test_a_bad_request_is_told_the_cause(api, body, status, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = api.post("/v1/advice", content=content)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), (
        response.text
    )


def test_a_body_of_unstated_length_is_limited_too(api):
    response = api.post("/v1/advice", content=iter([b" " * MAX_BODY_BYTES, b"{}"]))
    assert response.status_code == 413


def test_a_body_that_never_arrives_is_given_up(api, monkeypatch):
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.05)
    with socket.create_connection((api.base_url.host, api.base_url.port), 30) as connection:
        connection.sendall(
            b"POST /v1/advice HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_json_is_read_however_it_is_labelled_or_saved(api):
    body = '\ufeff{"league": "Connect-Four",\r\n "moves": 112233, "hand": null}'.encode()
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert api.post("/v1/advice", content=body, headers=form).json()["move"] == "4"


@pytest.mark.parametrize(
    ("requests", "cause"),
    [
        ([C4] * 65, "requests is too long: the limit is 64 items"),
        ([C4 | {"simulations": 100_000}] * 5, "add up to 5.0 times"),
        ([C4 | {"seconds": 9}] * 5, "add up to 4.5 times"),
        ([C4, C4 | {"member": -1}], "requests.1.member"),
    ],
)
def test_a_batch_has_limits(api, requests, cause):
    response = api.post("/v1/advice/batch", json={"requests": requests})
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_request_cannot_name_a_file_or_a_command(api, league_file, tmp_path):
    secret, made = tmp_path / "position.txt", tmp_path / "made"
    secret.write_text("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1")
    names = [league_file("chess"), secret, f"@{secret}", f"uci:touch {made}", "untrained:kuhn"]
    touched, is_watching = [], True

    def watch(event, arguments):
        is_command = event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")
        if is_watching and (is_command or (event == "open" and str(tmp_path) in str(arguments[0]))):
            touched.append((event, arguments))

    sys.addaudithook(watch)
    try:
        for name in map(str, names):
            assert api.post("/v1/advice", json={"league": name}).status_code == 404
            for field in ("position", "moves", "rule", "allowed", "hand", "board"):
                assert api.post("/v1/advice", json=CHESS | {field: name}).status_code == 422
            assert api.post("/v1/position", json=CHESS | {"text": name}).status_code == 422
        for path in ("/page/%2e%2e%2fapp.py", "/page/%2e%2e", f"/page/{secret}"):
            assert api.get(path).status_code == 404
    finally:
        is_watching = False
    assert not touched


@pytest.mark.parametrize("name", ["connect-four", "leduc"])
def test_schemathesis_finds_no_server_error(start, league_file, name):
    client = start(league_file(name), max_simulations=6, max_seconds=0.01)
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    checks = [not_a_server_error, status_code_conformance, content_type_conformance]
    checks.append(response_schema_conformance)
    statuses = set()
    for operation in (found.ok() for found in schema.get_all_operations()):
        modes = schemathesis.GenerationMode if operation.method.upper() == "POST" else []
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])

        @settings(max_examples=25, **FUZZING)
        @given(cases if modes else operation.as_strategy())
        def check(case):
            statuses.add(case.call_and_validate(base_url=client.url, checks=checks).status_code)

        check()
    assert statuses >= {200, 404, 422}


PIECES = [
    *(
        "e4",
        "e2e4",
        "O-O",
        "0000",
        "--",
        "1.",
        "{",
        "}",
        "(",
        ")",
        ";",
        "/",
        " ",
        "\n",
        "\0",
        "٣",
        "²",
    ),
    *(
        "4k3/8/8/8/8/8/8/4K2R",
        " w",
        " b",
        " K",
        " - ",
        "e3",
        "99999999999",
        '[FEN "',
        '"]',
        "moves",
    ),
    *(
        "(;",
        "SZ[",
        "KM[",
        "HA[",
        "AB[",
        "PL[",
        ";B[",
        "aa",
        ":",
        "zz",
        "]",
        "nan",
        "9",
        "-1",
        "1e999",
    ),
    *("pass", "E5", "r", "c", "f", "Ks", "1-2", "liar", "taxi", "-5", "4", "1"),
]
notation = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@settings(max_examples=300, **FUZZING)
@given(
    st.sampled_from(["chess", "go", "connect-four", "leduc", "dice", "yard"]),
    st.dictionaries(
        st.sampled_from(["position", "moves", "hand", "board", "allowed", "text"]),
        notation,
        min_size=1,
        max_size=2,
    ),
)
def test_scraps_of_notation_cause_no_server_error(api, name, fields):
    route, extra = ("position", {}) if "text" in fields else ("advice", {"simulations": 3})
    response = api.post(f"/v1/{route}", json={"league": name, **fields, **extra})
    assert response.status_code in (200, 422)


def test_an_unknown_field_gets_the_fields_of_its_own_route(start):
    client = start()
    single, batch, inner = (
        client.post(route, json=body).json()["detail"]
        for route, body in (
            ("/v1/advice", {"request": []}),
            ("/v1/advice/batch", {"requests": [{}], "simulation": 1}),
            ("/v1/advice/batch", {"requests": [{"simulation": 1}]}),
        )
    )
    assert "requests" not in single and "simulations" not in batch
    assert "Did you mean 'simulations'" in inner
