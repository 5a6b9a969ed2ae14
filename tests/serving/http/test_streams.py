"""Streams, sessions, levels and analysis over HTTP, mostly through the Python client."""

import pytest

from league.agents.perfect import agent as search_agent
from league.client import Client, ServiceError
from league.serving.http import sessions
from support.records import LICHESS
from support.service import ask


@pytest.mark.parametrize("rule", ["joint", "lcb"])
def test_a_stream_deepens_and_ends_with_the_plain_answer(api, monkeypatch, rule):
    monkeypatch.setattr(search_agent, "_REPORT_SECONDS", 0)
    client, question = Client(api.url, "connect-four"), {"simulations": 6000, "rule": rule}
    *early, last = client.stream("4453", **question)
    spent = [advice.simulations for advice in early]
    assert len(set(spent)) > 2 and spent == sorted(spent)
    assert (
        last.model_dump(exclude={"written_lines"}) == client.advise("4453", **question).model_dump()
    )


def test_a_stream_writes_chess_lines_in_san(api):
    (*_, last) = Client(api.url, "chess").stream("f3 e5 g4", allowed=["d8h4"])
    assert (last.candidates[0].san, last.mate, last.written_lines) == ("Qh4#", 1, {"d8h4": ""})
    (*_, last) = Client(api.url, "chess").stream("e4", allowed=["e5"], simulations=50)
    assert last.written_lines["e7e5"].startswith("2. ")


def test_the_client_is_told_the_cause(api, start):
    with pytest.raises(ServiceError, match="'9', is illegal") as refusal:
        list(Client(api.url, "connect-four").stream("49"))
    assert refusal.value.status == 422
    guarded = start(token="sesame")
    with pytest.raises(ServiceError, match="needs a token"):
        Client(guarded.url).leagues()
    client = Client(guarded.url + "/", token="sesame")
    assert [facts.game for facts in client.leagues()] == ["connect-four"]
    assert client.position("1212121").result == 1


def visits(reply):
    return sum(candidate["visits"] for candidate in reply["candidates"])


def test_only_a_session_keeps_its_tree_and_memory_is_bounded(start, monkeypatch):
    client = start()
    alone = ask(client, moves="44")
    assert ask(client, moves="44", session="mine") == alone
    line = ["4", "4", *alone["candidates"][0]["line"][:2]]
    fresh = ask(client, moves=line)
    assert visits(ask(client, moves=line, session="mine")) > visits(fresh)
    assert ask(client, moves=line, session="another") == ask(client, moves=line) == fresh
    assert ask(client, moves="17", session="mine") == ask(client, moves="17")
    monkeypatch.setattr(sessions, "MAX_BYTES", most := 1 << 20)
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 4)
    client = start()
    for number in range(12):
        ask(client, moves=line, session=f"user {number}")
        assert 0 < client.service.sessions.bytes_used <= most
    assert ask(client, moves=line, session="user 0") == fresh


def test_a_hidden_games_session_changes_no_answer_and_saves_searches(api):
    search = api.service.catalog.find("leduc").current.agent.search
    costs = []
    for moves in ("r", "rrc/Qh/r", "rrc/Qh/rr"):
        question = {"league": "leduc", "moves": moves, "hand": "Ks", "seed": 1, "simulations": 4}
        counts = [search.spent["searches"]]
        replies = []
        for session in ("mine", None):
            replies.append(ask(api, **question, session=session))
            counts.append(search.spent["searches"])
        assert replies[0] == replies[1]
        costs.append((counts[1] - counts[0], counts[2] - counts[1]))
    assert costs[1][0] < costs[1][1]


def test_levels_and_search_settings_are_checked(api):
    client = Client(api.url, "connect-four")
    assert len({client.advise("112233", level=1, seed=seed).move for seed in range(30)}) > 4
    assert client.advise("112233", level=10).move == "4"
    assert client.advise("44", search={"exploration": 9}) != client.advise("44")
    for wrong in ({"level": 11}, {"search": {"style": 1}}, {"search": {"exploration": 1e9}}):
        with pytest.raises(ServiceError, match=next(iter(wrong))):
            client.advise(**wrong)


def test_analysis_is_the_commands_and_has_limits(api, cli, league_file, tmp_path):
    (tmp_path / "game.pgn").write_text(LICHESS)
    command = ["analyse", league_file("chess"), tmp_path / "game.pgn", "--simulations", 30]
    served = ask(api, "analysis", league="chess", text=LICHESS, simulations=30)
    assert served.items() >= cli(*command, "--json").json.items()
    assert Client(api.url, "connect-four").analyse("1122335").moves[-1].best == "4"
    for body, cause in (
        ({"league": "chess", "text": LICHESS, "simulations": 50_000}, "13 moves at 50,000"),
        ({"league": "chess", "text": "e4", "moves": "e4"}, "either"),
        ({"league": "chess"}, "no moves"),
        ({"league": "chess", "moves": "e4", "rule": "evil.py:Rule"}, "unknown rule"),
        ({"league": "leduc", "moves": "rc"}, "hides information"),
    ):
        refusal = api.post("/v1/analysis", json=body)
        assert refusal.status_code == 422 and cause in refusal.json()["detail"]


def test_the_replies_keep_every_key_and_type_of_the_first_release(api):
    text, number, whole, some = str, float, int, type(None)
    advice = ask(api, league="chess", moves="e4", simulations=30)
    position = ask(api, "position", league="leduc", moves="r")
    for reply, kinds in (
        (advice, {"move": text, "member": whole, "value": number, "player": whole, "rule": text}),
        (advice, {"simulations": whole, "proven": bool, "belief": some, "strategy": some}),
        (advice, {"point_of_view": text, "reason": text, "league": text, "version": text}),
        (advice, {"warnings": list, "candidates": list, "members": list}),
        (advice["candidates"][-1], {"move": text, "probability": number, "value": number}),
        (advice["candidates"][-1], {"line": list}),
        (advice["members"][0], {"member": whole, "move": text, "value": number}),
        (position, {"league": text, "position": some, "moves": list, "current": some}),
        (position, {"board": text, "view": dict, "player": whole, "finished": bool}),
        (position, {"result": some, "legal_moves": list, "probabilities": some, "hands": list}),
        (position, {"secret_moves": dict, "dealt": some, "warnings": list}),
    ):
        assert {key: type(reply[key]) for key in kinds} == kinds
