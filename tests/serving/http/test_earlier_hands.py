import json

import pytest

import league
from league.client import Client, ServiceError
from support.service import as_json, ask

RAISER = [{"seat": 1, "hand": "Ks", "moves": "rrc/Qh/rrc", "shown": "Js"}] * 30
QUESTION = {"moves": "r", "hand": "Qs", "seed": 1, "simulations": 6}


def test_http_the_command_and_python_pick_the_same_counter(api, cli, league_file, tmp_path):
    team = league.load(league_file("leduc"))
    expected = as_json(team.advise(**QUESTION, earlier=RAISER))
    assert expected["member"] == team.counters["aggressive"]
    (path := tmp_path / "hands.jsonl").write_text("\n".join(map(json.dumps, RAISER)) + "\n\n")
    options = [part for key, value in QUESTION.items() for part in (f"--{key}", value)]
    assert (
        cli("advise", league_file("leduc"), *options, "--earlier", path, "--json").json == expected
    )
    for more in {}, {"session": "table"}:
        assert (
            ask(api, league="leduc", earlier=RAISER, **QUESTION, **more).items() >= expected.items()
        )
    assert ask(api, league="leduc", session="table", **QUESTION)["member"] == 0


def test_the_client_sends_earlier_hands_and_hears_what_is_wrong_with_them(api):
    client = Client(api.url, "leduc")
    (facts,) = (facts for facts in client.leagues() if facts.name == "leduc")
    assert client.advise(**QUESTION, earlier=RAISER).member == facts.counters["aggressive"]
    for earlier, message in ([RAISER[0] | {"moves": "r"}], "is not over"), (RAISER * 34, "1,000"):
        with pytest.raises(ServiceError, match=message) as refusal:
            client.advise(**QUESTION, earlier=earlier)
        assert refusal.value.status == 422


def test_the_rule_adapt_is_taken_only_where_there_are_counters(api):
    reply = ask(api, league="leduc", rule="adapt", earlier=RAISER, **QUESTION)
    assert "'aggressive'" in reply["reason"]
    assert api.post("/v1/advice", json={"league": "dice", "rule": "adapt"}).status_code == 422
