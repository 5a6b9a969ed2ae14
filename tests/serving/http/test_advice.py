import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import chess
import numpy as np
import pytest

import league
from league.population.specialists import Specialists, Specialty, opening_key
from league.recipes.registry import agent_for
from league.search.mcts.tree import NO_NODE
from league.search.roots import Roots
from league.storage.league_file import pack_league, read_league
from league_envs import make_game
from league_envs.core.game import PAD
from support.leagues import random_states
from support.processes import wait_until
from support.service import as_json, ask, metric

QUESTIONS = [
    ("connect-four", {"moves": "4453", "simulations": 600}),
    ("connect-four", {"moves": "4453", "rule": "lcb", "simulations": 200}),
    ("tic-tac-toe", {"moves": "51", "member": 2, "simulations": 600}),
    ("chess", {"position": "4k3/8/8/8/8/8/4P3/4K2R w K -", "moves": "O-O Kd7", "simulations": 90}),
    ("go", {"moves": "E5 C3", "simulations": 90}),
    ("leduc", {"moves": "rc/r", "board": "Qh", "hand": "Ks", "seed": 3, "simulations": 12}),
    ("dice", {"moves": "1-2", "hand": "5", "seed": 1, "threshold": 0.1, "simulations": 12}),
    ("yard", {"moves": "taxi 2 10", "hand": "7", "seed": 2, "simulations": 12}),
]


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_http_the_command_and_python_agree(api, cli, league_file, name, question):
    expected = as_json(league.load(league_file(name)).advise(**question))
    options = [part for key, value in question.items() for part in (f"--{key}", value)]
    assert cli("advise", league_file(name), *options, "--json").json == expected
    assert ask(api, league=name, **question).items() >= expected.items()


@pytest.mark.parametrize(
    ("name", "questions"),
    [
        (
            "connect-four",
            [{"moves": f"{a}4{b}"} for a in "1357" for b in "246"]
            + [{"moves": "44", "allowed": "127"}, {"moves": "112233"}],
        ),
        (
            "leduc",
            [
                {"moves": moves, "hand": hand, "seed": seed, "simulations": 8}
                for seed, moves in enumerate(["", "c", "cr", "rc/Qh/", "cc/Js/r"])
                for hand in ("Jh", "Ks")
            ],
        ),
    ],
)
def test_concurrent_requests_share_a_search_that_changes_no_answer(
    api, hold, league_file, name, questions
):
    questions = [{"simulations": 600} | question for question in questions]
    alone = [as_json(league.load(league_file(name)).advise(**question)) for question in questions]
    searches = hold(api, name)
    with ThreadPoolExecutor(len(questions) + 2) as pool:
        pool.submit(ask, api, league=name, **questions[0])
        wait_until(lambda: searches.batches)
        replies = [pool.submit(ask, api, league=name, **question) for question in questions]
        bad = pool.submit(
            api.post, "/v1/advice", json=questions[0] | {"league": name, "moves": "8"}
        )
        waiting = len(questions) + 1
        wait_until(lambda: metric(api, "league_queue_positions", league=name) == waiting)
        searches.release()
    assert searches.batches == [1, len(questions)]
    assert bad.result().status_code == 422
    for reply, expected in zip(replies, alone, strict=True):
        assert reply.result().items() >= expected.items()


def test_a_batch_answers_in_order_and_a_bad_entry_fails_alone(api):
    requests = [
        {"league": "connect-four", "moves": [1, 1, 2, 2, 3, 3]},
        {"league": "tic-tac-toe", "moves": "55"},
        {"league": "tic-tac-toe", "moves": "1425", "simulations": 100},
        {"league": "draughts"},
        {"league": "connect-four", "moves": "44", "rule": "gap"},
    ]
    results = ask(api, "advice/batch", requests=requests)["results"]
    assert [result.get("status") for result in results] == [None, 422, None, 404, None]
    assert "move 2, '5'" in results[1]["detail"]
    assert (results[0]["move"], results[2]["move"]) == ("4", "3")
    assert results[4] == ask(api, **requests[4])


def test_the_reply_says_who_chose_why_and_for_whom(api):
    reply = ask(api, league="chess", moves=["f3", "e5", "g4"], allowed="Qh4 a6")
    assert (reply["move"], reply["value"], reply["proven"]) == ("d8h4", 1, True)
    assert (reply["player"], reply["point_of_view"]) == (1, "Black")
    assert reply["reason"].startswith(f"One tree heard all {len(reply['members'])} members")
    assert (reply["mate"], reply["candidates"][0]["san"]) == (1, "Qh4#")
    facts = {found["name"]: found for found in api.get("/v1/leagues").json()["leagues"]}["chess"]
    assert (reply["league"], reply["version"]) == ("chess", facts["version"])
    assert len(reply["members"]) == facts["members"]
    alone = ask(api, league="go", member=1, simulations=5)
    assert alone["reason"] == f"Member 1 ({alone['members'][0]['role']}) searched alone."
    mixed = ask(api, league="leduc", hand="Ks", simulations=5)
    assert mixed["reason"] == f"Member {mixed['member']} was chosen by the lcb rule."


def test_an_opening_specialist_is_named_as_the_reason(api, start, league_file, tmp_path):
    plain, path = read_league(league_file("connect-four")), tmp_path / "book.safetensors"
    centre = Specialty(opening_key(plain.game, plain.game.replay(None, "44")), "centre", 2, (3, 1))
    path.write_bytes(pack_league(replace(plain, specialists=Specialists((centre,)))))
    client = start(path)
    inside, outside = ask(client, moves="441"), ask(client, moves="141")
    assert (inside["rule"], inside["member"], outside["rule"]) == ("opening", 1, "joint")
    assert (
        inside["reason"] == f"{plain.name_of(1).capitalize()} is the specialist for this opening."
    )
    assert inside["version"] != ask(api, league="connect-four")["version"]


def test_a_dropped_part_of_a_fen_is_reported_to_its_sender(api):
    fen = "rnbqkbnr/ppp2ppp/3p4/8/3pP3/5N2/PPP2PPP/RNBQKB1R w KQkq d3 1 3"
    (warning,) = ask(api, league="chess", position=fen, simulations=9)["warnings"]
    assert "en passant square d3" in warning
    assert ask(api, league="chess", simulations=9)["warnings"] == []


def test_allowed_moves_rule_out_even_a_win(api):
    reply = ask(api, league="connect-four", moves="112233", allowed=["6", 7])
    moves = [entry["move"] for entry in (reply, *reply["candidates"], *reply["members"])]
    assert set(moves) <= {"6", "7"}


def test_allowed_moves_renormalise_a_mixed_strategy(api):
    question = {"league": "leduc", "moves": "r", "hand": "Qs", "simulations": 12, "member": 0}
    free = {c["move"]: c["probability"] for c in ask(api, **question)["candidates"]}
    reply = ask(api, **question, allowed=["fold", "call"])
    assert {c["move"]: c["probability"] for c in reply["candidates"]} == pytest.approx(
        {move: free[move] / (free["f"] + free["c"]) for move in "fc"}
    )


def test_the_strategy_is_what_each_hand_would_be_advised(api):
    question = {"league": "leduc", "moves": "cc/Qh/", "simulations": 8, "threshold": 0.2}
    strategy = ask(api, **question, hand="Js", strategy=True)["strategy"]
    assert list(strategy) == ["Js", "Jh", "Qs", "Ks", "Kh"]
    for hand, shares in strategy.items():
        candidates = ask(api, **question, hand=hand)["candidates"]
        assert shares == {c["move"]: c["probability"] for c in candidates}


@pytest.mark.parametrize("question", [{"league": "go"}, {"league": "leduc", "hand": "Ks"}])
def test_a_budget_in_time_ends_the_search_as_does_one_in_simulations(api, question):
    instant = ask(api, **question, seconds=1e-6)
    assert 0 < instant["simulations"] <= 5
    began = time.monotonic()
    assert 5 < ask(api, **question, seconds=10, simulations=60)["simulations"] <= 60
    assert time.monotonic() - began < 10


def test_lines_are_legal(api):
    game = make_game("chess")
    for candidate in ask(api, league="chess", moves="e4", rule="visit")["candidates"]:
        assert candidate["line"][0] == candidate["move"]
        game.replay(None, ["e4", *candidate["line"]])


def slow_line(search, tree, slot):
    edge = search._edges[search._nodes[tree]["first"] + slot]
    line = [int(edge["action"])]
    while edge["child"] != NO_NODE:
        node = search._nodes[edge["child"]]
        own = search._edges[node["first"] : node["first"] + max(0, node["count"])][None]
        if node["player"] < 0 or not own["visits"].any():
            break
        values = own["value"] * (1 - 2 * node["player"])
        below = Roots(
            own["action"], ~own["banned"], own["prior"], own["visits"], values, own["proof"]
        )
        by_visits = own["visits"] + 0.25 * values.astype(float) + 1e-4 * own["prior"]
        edge = own[0, below.ranking(by_visits).argmax()]
        line.append(int(edge["action"]))
    return line


@pytest.mark.parametrize(("name", "plies"), [("connect-four", 16), ("tic-tac-toe", 3)])
def test_lines_follow_proofs_and_visits(league_file, name, plies):
    team = agent_for(league.load(league_file(name))._league)
    team_search = team.begin_search(random_states(team.game, 20, plies), member=0)
    team_search.think(500)
    trees, slots = np.nonzero(team_search.search.roots().is_allowed)
    lines = [line[line != PAD].tolist() for line in team_search.search.lines(trees, slots)]
    assert lines == [
        slow_line(team_search.search.forest, *at) for at in zip(trees, slots, strict=True)
    ]
    assert max(map(len, lines)) > 4


def test_the_large_games_are_served_within_their_own_limits(start, fixtures):
    files = {
        name: fixtures / f"leagues/{name}-v1.safetensors" for name in ("holdem", "scotland-yard")
    }
    client = start([f"{name}={path}" for name, path in files.items()])

    def ask(**request):
        return client.post("/v1/advice", json={"simulations": 2, "strategy": True} | request)

    poker = ask(league="holdem", moves="r300c/r777", board="Qh9s4d", hand="QsJs").json()
    assert len(poker["strategy"]) == 49 * 48 // 2 and poker["belief"] is None
    chase = ask(league="scotland-yard", moves="taxi").json()
    assert sum(chase["belief"].values()) == pytest.approx(1)
    refused = ask(league="scotland-yard", moves="taxi", simulations=513)
    assert refused.status_code == 422 and "512" in refused.json()["detail"]


def test_lines_come_in_san_too(api):
    board = chess.Board("r3k2r/1P6/1n3n2/8/8/1N3N2/8/R3K2R b KQkq - 0 12")
    start = {"league": "chess", "position": board.fen(), "simulations": 200}
    advice, review = ask(api, **start), ask(api, "analysis", moves=["Kf7"], **start)
    lines = [*advice["candidates"], *review["moves"]]
    assert max(len(found["line"]) for found in lines) > 2
    for found in lines:
        played = board.copy()
        assert found["san_line"] == [
            played.san_and_push(played.parse_uci(m)) for m in found["line"]
        ]
    assert ask(api, league="connect-four", simulations=4)["candidates"][0]["san_line"] is None
