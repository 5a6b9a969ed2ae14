"""What a request gets when it names no budget, and what it is told when a limit ends its search."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import league
from support.processes import wait_until
from support.service import as_json, ask, metric


def facts_of(client):
    return client.get("/v1/leagues").json()["leagues"][0]


def test_one_request_gets_a_persons_budget_and_a_batch_its_own(start):
    client, advice = (
        start("builtin:chess", default_simulations=None),
        league.load("builtin:chess").advise("e4"),
    )
    facts = facts_of(client)
    assert as_json(advice).items() <= ask(client, moves="e4").items()
    assert facts["max_simulations"] > facts["default_simulations"] == advice.simulations
    (result,) = ask(client, "advice/batch", requests=[{"moves": "e4"}])["results"]
    assert result["simulations"] == facts["batch_simulations"] < advice.simulations / 4


def test_the_operator_lowers_every_default(start):
    client = start(default_simulations=40)
    (result,) = ask(client, "advice/batch", requests=[{}])["results"]
    replies = ask(client), result, ask(client, "analysis", moves="445")
    assert [reply["simulations"] for reply in replies] == [40] * 3
    assert ask(client, simulations=900)["simulations"] == 900


def test_default_requests_delay_no_quick_one_and_are_refused_before_they_would_time_out(
    start, hold
):
    client = start(default_simulations=None, wait_seconds=60)
    held = hold(client, only=lambda jobs: jobs[0].limits.simulations > 600)
    with ThreadPoolExecutor() as pool:
        admitted = [pool.submit(ask, client, moves="112233") for _ in range(3)]
        wait_until(
            lambda: (
                held.batches and sum(held.batches) + metric(client, "league_queue_positions") == 3
            )
        )
        assert ask(client, simulations=600)["simulations"] == 600
        admitted += [pool.submit(ask, client, moves="112233") for _ in range(2)]
        wait_until(lambda: sum(held.batches) + metric(client, "league_queue_positions") == 5)
        client.service.settings.__dict__["wait_seconds"] = 0.5  # Less than two of them take.
        assert client.post("/v1/advice", json={}).status_code == 429
        held.release()
    assert {reply.result()["move"] for reply in admitted} == {"4"}


def test_a_timed_search_says_that_the_cap_ended_it(start):
    client = start(max_simulations=500)
    reply = ask(client, seconds=10)
    assert reply["ended_by"] == "simulations" and "cap of 500" in reply["reason"]
    assert ask(client)["ended_by"] is None


def test_a_restricted_search_does_not_spoil_its_sessions_next_answer(start):
    client = start("builtin:chess")
    question = {"moves": "e4 d5 exd5 Qxd5 Nc3", "session": "mine"}
    assert ask(client, **question, allowed=["a6"], simulations=5000)["move"] == "a7a6"
    assert ask(client, **question)["move"].startswith("d5")


def test_a_long_games_review_is_fitted_to_the_limit(start):
    client = start(default_simulations=None, max_simulations=100)
    reply = ask(client, "analysis", moves="12345671234567765432")
    assert reply["simulations"] * 20 == facts_of(client)["max_analysis_simulations"]


def test_at_a_level_the_members_shares_are_for_the_move_played(start):
    client, moves = start("builtin:chess-alphazero"), set()
    for seed in range(6):
        reply = ask(client, level=3, seed=seed)
        alone = ask(client, allowed=[reply["move"]], simulations=20)
        shares = [[member["score"] for member in r["members"]] for r in (reply, alone)]
        assert shares[0] == pytest.approx(shares[1]) and max(shares[0]) < 1
        moves.add(reply["move"])
    assert len(moves) > 1
