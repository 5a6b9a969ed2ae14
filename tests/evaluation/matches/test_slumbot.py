"""The client at a stand-in on the loopback, which PokerKit referees. No test meets Slumbot."""

import itertools
import json
import re
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest

from league.evaluation.matches.slumbot import connection
from league.evaluation.matches.slumbot.notation import acpc_betting
from league.recipes.holdem.players import PassivePlayer, RandomBettor
from league_envs import make_game
from support.poker_referee import Hand

HOST = "127.0.0.1"
OPENED = {"action": "b200", "client_pos": 0, "hole_cards": ["Ac", "9d"], "board": [], "token": "t"}


class StandIn:
    """Slumbot's API as its sample client describes it. The token changes with every reply."""

    def __init__(self, needs_login=False):
        self.rng, self.token = np.random.default_rng(0), "unknown" if needs_login else None
        self.winnings, self.endings, self.moves = [], [], []

    def __call__(self, route, body):
        if route == "login":
            if body != {"username": "ann", "password": "sesame"}:
                return {"error_msg": "Bad password"}
            return self.signed({})
        assert body.get("token") == self.token
        if route == "new_hand":
            self.hand, self.action, self.seat = Hand(self.rng), "", len(self.winnings) % 2
        else:
            self.moves.append(body["incr"])
            self.play(body["incr"])
        hand, state = self.hand, self.hand.state
        while hand.actor == 1 - self.seat:
            move = hand.random_move(self.rng)
            if move[0] == "r":
                move = f"b{int(move[1:]) - self.earlier()}"
            self.play("k" if move == "c" and not state.checking_or_calling_amount else move)
        own, other, board = hand.holes[self.seat], hand.holes[1 - self.seat], hand.board
        reply = {"action": self.action, "client_pos": self.seat}
        reply |= {"hole_cards": cards(own), "board": cards(board)}
        if hand.actor is None:
            self.winnings.append(hand.payoffs[self.seat])
            self.endings.append(self.action)
            reply |= {"winnings": self.winnings[-1], "bot_hole_cards": cards(other)}
            reply |= {"baseline_winnings": 7}
        return self.signed(reply)

    def signed(self, reply):
        self.token = str(self.rng.random())
        return reply | {"token": self.token}

    def earlier(self):
        state, seat = self.hand.state, self.hand.actor
        return 20000 - state.stacks[seat] - state.bets[seat]

    def play(self, move):
        hand, streets = self.hand, self.hand.betting.count("/")
        assert move != ("k" if hand.state.checking_or_calling_amount else "c")
        hand.play(
            f"r{int(move[1:]) + self.earlier()}" if move[0] == "b" else move.replace("k", "c")
        )
        self.action += move + "/" * (hand.betting.count("/") - streets)


def cards(text):
    return re.findall("[^/].", text)


@pytest.fixture(autouse=True)
def stay_on_the_loopback(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(connection, "_PAUSES", (0,) * 4)
    for name in "SLUMBOT_USERNAME", "SLUMBOT_PASSWORD":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def meet(cli):
    """Run `league slumbot` at `answer(route, body)`: a reply, a status and its bytes, or None to
    hang up. `meet.links` has the client's end of each connection."""

    def run(answer, player, *options, scheme="http"):
        class Handler(BaseHTTPRequestHandler):
            protocol_version, wbufsize = "HTTP/1.1", -1

            def do_POST(self):
                run.links.add(self.client_address)
                assert self.headers["Content-Type"] == "application/json"
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = answer(self.path.removeprefix("/api/"), body)
                if reply is None:
                    self.close_connection = True
                    return
                status, content = (200, json.dumps(reply)) if isinstance(reply, dict) else reply
                self.send_response(status)
                self.send_header("Location", "/moved")
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content.encode())

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer((HOST, 0), Handler) as server:
            Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
            try:
                url = f"{scheme}://{HOST}:{server.server_port}/api/"
                return cli("slumbot", player, "--url", url, *options)
            finally:
                server.shutdown()

    run.links = set()
    return run


def in_turn(*replies):
    stream = iter(replies)
    return lambda *_: next(stream)


@pytest.mark.parametrize(
    ("action", "betting"),
    [
        ("b200c/kk/kk/kb200", "r200c/cc/cc/cr400"),
        ("ck/kk/b100b19900c/", "cc/cc/r200r20000c/"),
        ("b250b750c/b500c/kb1000f", "r250r750c/r1250c/cr2250f"),
        ("b20000c///", "r20000c///"),
    ],
)
def test_a_bet_is_for_the_street(action, betting):
    assert acpc_betting(make_game("holdem"), action) == betting


def test_every_kind_of_move_is_legal_and_the_chips_agree(meet):
    result = meet(table := StandIn(), "random", "--hands", 60, "--seed", 0, "--json").json
    assert (result["hands"], result["chips"]) == (60, sum(table.winnings))
    assert result["mbb_per_hand"] == pytest.approx(10 * np.mean(table.winnings))
    assert result["mbb_interval"][0] < result["mbb_per_hand"] < result["mbb_interval"][1]
    assert (result["baseline_chips"], result["unscored_hands"], len(meet.links)) == (420, 0, 1)
    assert {move[0] for move in table.moves} == set("kcfb")
    assert any(ending.endswith("c///") for ending in table.endings)


def test_a_league_plays(meet):
    outcome = meet(table := StandIn(), "builtin:holdem", "--hands", 4, "--simulations", 2)
    assert f"played 4 hands of holdem, for {sum(table.winnings):+,} chips" in outcome.out


def test_a_player_hears_of_slumbots_cards_only_after_a_showdown(meet, monkeypatch):
    heard, table = [], StandIn()
    monkeypatch.setattr(RandomBettor, "review", lambda _, hands: heard.extend(hands))
    assert meet(table, "random", "--hands", 12, "--seed", 0).code == 0
    folds = [ending.endswith("f") for ending in table.endings]
    assert [hand.shown is None for hand in heard] == folds and len(set(folds)) == 2


def test_the_login_comes_from_the_environment_and_is_never_shown(meet, monkeypatch):
    monkeypatch.setenv("SLUMBOT_USERNAME", "ann")
    assert "SLUMBOT_PASSWORD" in meet(StandIn(), "call").refusal
    monkeypatch.setenv("SLUMBOT_PASSWORD", "barley")
    refusal = meet(StandIn(), "call").refusal
    assert "Bad password" in refusal and "barley" not in refusal
    monkeypatch.setenv("SLUMBOT_PASSWORD", "sesame")
    assert meet(StandIn(needs_login=True), "call", "--hands", 2, "--json").json["hands"] == 2


@pytest.mark.parametrize("host", ["slumbot.invalid", "localhost.invalid", "127.0.0.1.invalid"])
def test_a_password_is_not_sent_in_the_clear(cli, monkeypatch, host):
    monkeypatch.setattr(connection.Connection, "_post", lambda *_: pytest.fail("It was sent."))
    refusal = cli("slumbot", "call", "--url", f"http://ann:sesame@{host}/api").refusal
    assert "https://" in refusal and "sesame" not in refusal
    monkeypatch.setenv("SLUMBOT_USERNAME", "ann")
    monkeypatch.setenv("SLUMBOT_PASSWORD", "sesame")
    assert "unencrypted" in cli("slumbot", "call", "--url", f"HTTP://{host}/api").refusal


def test_it_pauses_when_asked_to_and_keeps_the_result_so_far(meet, monkeypatch):
    monkeypatch.setattr(connection, "_PAUSES", (0, 0))
    busy, won = (429, ""), OPENED | {"action": "f", "winnings": 50}
    refusal = meet(in_turn(busy, busy, won, busy, busy, busy), "call").refusal
    assert "status 429" in refusal and "hands finished: 1, for +50 chips" in refusal


@pytest.mark.parametrize("fault", [(500, "<html>"), (502, ""), (503, '{"error_msg": "x"}'), None])
def test_a_request_that_fails_in_passing_costs_no_hand(meet, fault):
    table, turns = StandIn(), itertools.cycle([True, True, False, False])
    flaky = lambda *request: fault if next(turns) else table(*request)  # noqa: E731
    result = meet(flaky, "random", "--hands", 8, "--seed", 0, "--json").json
    assert (result["hands"], result["chips"], result["unscored_hands"]) == (
        8,
        sum(table.winnings),
        0,
    )


@pytest.mark.parametrize("keeps_token", [True, False])
def test_a_hand_whose_move_arrived_twice_is_not_scored(meet, keeps_token):
    """The reply to every ninth move is lost, after the move is made."""
    table, clean, spoilt, moves = StandIn(), [], [], itertools.count(1)
    if keeps_token:
        table.signed = lambda reply: reply

    def answer(route, body):
        if route == "new_hand":
            spoilt.append(False)
            table.token = table.token if "token" in body else None
        is_free = route == "act" and not table.hand.state.checking_or_calling_amount
        is_illegal = route == "act" and (table.hand.actor is None or body["incr"] != "ck"[is_free])
        if body.get("token") != table.token or is_illegal:
            return 400, '{"error_msg": "Refused"}'
        reply = table(route, body)
        if route == "act" and next(moves) % 9 == 0:
            spoilt[-1] = True
            return None
        clean.extend([reply["winnings"]] if "winnings" in reply and not spoilt[-1] else [])
        return reply

    result = meet(answer, "call", "--hands", 30, "--json").json
    assert (result["hands"], result["chips"]) == (len(clean), sum(clean))
    assert (len(clean), result["unscored_hands"]) == (30, sum(spoilt)) and sum(spoilt) > 3


def test_an_interrupt_keeps_the_result_so_far(meet, monkeypatch):
    table = StandIn()

    def interrupt(_, turns):
        if table.winnings:
            raise KeyboardInterrupt
        return [turns[0].actions[0]]

    monkeypatch.setattr(PassivePlayer, "choose", interrupt)
    assert meet(table, "fold", "--json").json["hands"] == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, "<html>"), "did not answer as Slumbot does (Invalid JSON"),
        ((500, "<html>"), "status 500"),
        ((302, ""), "status 302"),
        ((400, '{"error_msg": "Illegal call"}'), "refused: 'Illegal call'"),
        ((200, " " * 70_000), "limit of 65,536 bytes"),
        (OPENED | {"client_pos": 2}, "client_pos"),
        (OPENED | {"winnings": 20_001}, "winnings"),
        (OPENED | {"action": "r200"}, "not betting"),
        (OPENED | {"action": "b150"}, "r200..r20000"),
        (OPENED | {"action": "b200c/"}, "not this player's turn"),
        (OPENED | {"hole_cards": ["Ac"]}, "two cards"),
        (OPENED | {"action": "ck/", "board": ["Ac", "2d", "3d"]}, "duplicate"),
        (OPENED, "should go on from r200c"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_is_named(meet, reply, cause):
    assert cause in meet(lambda *_: reply, "call").refusal


def test_bad_input_is_refused_before_any_request(meet):
    asked = []
    for arguments, cause in [
        (("builtin:leduc",), "not leduc"),
        (("call", "--hands", 0), "give 1 to"),
        (("call", "--timeout", 0), "timeout"),
    ]:
        assert cause in meet(lambda *request: asked.append(request), *arguments).refusal
    assert "must start with http" in meet(StandIn(), "call", scheme="ftp").refusal
    assert not asked


def test_a_silent_server_is_given_up(cli):
    with socket.create_server((HOST, 0)) as silent:
        url = f"http://{HOST}:{silent.getsockname()[1]}"
        assert "timed out" in cli("slumbot", "call", "--url", url, "--timeout", 0.05).refusal
