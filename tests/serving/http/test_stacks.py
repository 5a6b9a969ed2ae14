"""Hold'em at any stack, and its chart."""

import pytest

from league.agents.requests import MoveRequest
from league.client import Client, ServiceError
from league.mlflow_flavor import LeagueModel
from league.serving.http.schemas import AdviceReply
from league.storage.league_file import pack_league
from support.service import as_json, ask

QUESTION = {"moves": "r250", "hand": "AsKd", "simulations": 4, "seed": 1}


@pytest.fixture(scope="module")
def holdem(serve):
    with serve("untrained:holdem", follow_seconds=0) as client:
        yield client


@pytest.fixture(scope="module")
def agent(holdem):
    return holdem.service.catalog.find(None).current.agent


def test_no_batch_or_session_mixes_stacks(holdem, agent):
    requests = [QUESTION | {"stack": stack, "chart": True} for stack in (12.5, None, 40, 12.5)]
    expected = [as_json(agent.advise(MoveRequest(**request))) for request in requests]
    assert [advice["stack"] for advice in expected] == [12.5, 200, 40, 12.5]
    assert len({advice["value"] for advice in expected}) == 3
    batch = ask(holdem, "advice/batch", requests=requests)["results"]
    kept = [ask(holdem, session="table", **request) for request in requests]
    for reply, advice in zip(batch + kept, 2 * expected, strict=True):
        assert reply.items() >= advice.items()
    assert AdviceReply.__dataclass_fields__.keys() == batch[0].keys()


def test_positions_deals_and_records_are_those_of_the_stack(holdem):
    facts = ask(holdem, "position", stack=12.5, moves="r250", details=True)
    assert facts["legal_moves"] == ["f", "c", *(f"r{total}" for total in range(400, 1251))]
    assert (facts["stack"], facts["view"]["stacks"]) == (12.5, [1250, 1250])
    dealt = [ask(holdem, "position", stack=stack, deal=1, moves="r1000c") for stack in (10, None)]
    assert [(each["stack"], each["finished"]) for each in dealt] == [(10, True), (200, False)]
    assert abs(dealt[0]["result"]) == 1000
    record = ask(holdem, "record/read", stack=10, text="r1000c")["record"]
    assert record["nodes"][1]["label"] == "all in for 10 bb"


@pytest.mark.parametrize(
    "route", ["advice", "advice/stream", "position", "record/read", "analysis"]
)
def test_a_stack_that_the_league_does_not_play_is_refused(holdem, api, route):
    body = {"text": "c"} if route == "record/read" else {}
    for stack in 0, -20, 9.5, 201, 1e300, "50":
        refusal = holdem.post(f"/v1/{route}", json=body | {"stack": stack})
        assert refusal.status_code == 422 and "stack" in refusal.json()["detail"]
    refusal = api.post(f"/v1/{route}", json=body | {"league": "leduc", "stack": 50})
    assert "a stack is for hold'em" in refusal.json()["detail"]


def test_the_client_asks_for_a_stack_and_a_chart(holdem, api):
    client = Client(holdem.url)
    (facts,) = client.leagues()
    assert (facts.stack, facts.stacks, facts.big_blind) == (200, (10, 200), 100)
    assert {facts.stacks for facts in Client(api.url).leagues()} == {None}
    advice = client.advise("r250", stack=20, chart=True, simulations=4)
    assert (advice.stack, advice.pot, advice.big_blind) == (20, 3.5, 100)
    assert {c.move: c.label for c in advice.candidates} == advice.chart["actions"]
    assert advice.chart["actions"]["c"] == "call 1.5 bb"
    assert (
        client.advise("r250", stack=20, chart=True, simulations=4, hand="AKs").chart == advice.chart
    )
    assert client.position("r250", stack=20).legal_moves[-1] == "r2000"
    with pytest.raises(ServiceError, match="r2001"):
        client.advise("r2001", stack=20, hand="AKs")


def test_the_mlflow_model_takes_a_stack_and_a_chart(agent, tmp_path):
    (path := tmp_path / "league.safetensors").write_bytes(pack_league(agent.league))
    found = LeagueModel(str(path)).predict([QUESTION | {"stack": "20"}], {"chart": True})
    assert found == [agent.advise(MoveRequest(**QUESTION, stack=20, chart=True)).to_dict()]
