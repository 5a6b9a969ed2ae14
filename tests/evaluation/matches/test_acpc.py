"""The client at loopback dealers. The full one is refereed by PokerKit, not by our rules."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from league.agents.poker.counter_selector import CounterSelector, Pick
from league.recipes.holdem.players import RandomBettor
from league_envs.games.holdem.cards import format_hand
from support.poker_referee import Hand

HOST = "127.0.0.1"
GAME_FILE = """\
# Short stacks
GAMEDEF
nolimit
numPlayers = 2
numRounds = 4
stack = 400 300
blind = 10 5
firstPlayer = 2 1 1 1
numSuits = 4
numRanks = 13
numHoleCards = 2
numBoardCards = 0 3 1 1
END GAMEDEF
"""


@pytest.fixture
def sit(cli):
    """Run `league acpc` against `dealer(stream)`. Returns its outcome, and what the dealer does."""

    def serve(listener, dealer):
        with listener.accept()[0] as connection, connection.makefile("rwb", 0) as stream:
            connection.settimeout(60)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            assert stream.readline() == b"VERSION:2.0.0\r\n"
            return dealer(stream)

    def run(dealer, player, *options):
        with socket.create_server((HOST, 0)) as listener, ThreadPoolExecutor(1) as pool:
            dealing = pool.submit(serve, listener, dealer)
            options = options if "--game" in options else (*options, "--game", "holdem")
            outcome = cli("acpc", player, HOST, listener.getsockname()[1], *options)
            if not (dealing.done() or outcome.code == 0):  # It may never have connected.
                socket.create_connection(listener.getsockname()).close()
            assert not dealing.exception(), (dealing.exception(), outcome.err)
            return outcome, dealing.result()

    return run


def match_of(hands, stacks=(20000, 20000), blinds=(50, 100)):
    """Against a random opponent. An illegal or unasked answer fails. Returns the winnings."""

    def state_of(hand, number):
        is_shown = hand.actor is None and hand.folder is None
        holes = [hole * (is_shown or seat == number % 2) for seat, hole in enumerate(hand.holes)]
        return f"MATCHSTATE:{number % 2}:{number}:{hand.betting}:{'|'.join(holes)}{hand.board}"

    def deal(stream):
        rng, winnings = np.random.default_rng(0), []
        for number in range(hands):
            hand = Hand(rng, stacks, blinds)
            stream.write(b"# a comment\r\n; another\r\n\r\n")
            while True:
                stream.write(f"{(line := state_of(hand, number))}\r\n".encode())
                if hand.actor != number % 2:
                    if hand.actor is None:
                        break
                    hand.play(hand.random_move(rng))
                    continue
                echo, _, move = stream.readline().decode().rpartition(":")
                assert (echo, move[-2:]) == (line, "\r\n")
                hand.play(move[:-2])
            winnings.append(hand.payoffs[number % 2])
        return winnings

    return deal


def script(*steps):
    """Bytes are sent, and None waits for the client's next line or for it to leave."""

    def deal(stream):
        heard = []
        try:
            for step in steps:
                heard += [stream.readline()] if step is None else []
                stream.write(step or b"")
        except ConnectionError:
            pass
        return heard

    return deal


@pytest.mark.parametrize("player", ["random", "call", "fold"])
def test_a_match_ends_on_the_dealers_total(sit, player):
    outcome, winnings = sit(match_of(40), player, "--seed", 1, "--json")
    result = outcome.json
    assert (result["hands"], result["chips"], result["unscored_hands"]) == (40, sum(winnings), 0)
    assert result["mbb_per_hand"] == pytest.approx(10 * np.mean(winnings))
    margin = 10 * 2.0227 * np.std(winnings, ddof=1) / 40**0.5  # Student's t at 39 degrees
    interval = [result["mbb_per_hand"] + side * margin for side in (-1, 1)]
    assert result["mbb_interval"] == pytest.approx(interval, abs=margin / 1000)


def test_a_league_answers_bets_of_any_size(sit):
    outcome, winnings = sit(
        match_of(4), "untrained:holdem", "--simulations", 4, "--seed", 0, "--json"
    )
    assert (outcome.json["hands"], outcome.json["chips"]) == (4, sum(winnings))


def test_a_league_plays_a_dealers_stacks_if_it_covers_them(sit, cli, tmp_path):
    (path := tmp_path / "short.game").write_text(GAME_FILE)
    options = "builtin:holdem", "--simulations", 4, "--json", "--game", path
    outcome, winnings = sit(match_of(6, (400, 300), (5, 10)), *options)
    assert (outcome.json["hands"], outcome.json["chips"]) == (6, sum(winnings))
    for game, cause in ("stack=600,blinds=1/2", "are 300"), ("blinds=100/100", "proportion"):
        with socket.create_server((HOST, 0)) as unused:
            address = HOST, unused.getsockname()[1], "--timeout", 1
            assert cause in cli("acpc", options[0], *address, "--game", f"holdem:{game}").refusal


def test_the_selector_is_told_each_hand_once_it_is_over_and_only_the_cards_shown(sit, monkeypatch):
    told = []
    monkeypatch.setattr(
        CounterSelector, "choose", lambda _, hands: told.append(hands[-1]) or Pick(1, "")
    )
    lines = b"0:0:f:TdAs|", b"1:1:r20000c///:2d2h|TdAs/2c8c3h/9c/Kh", b"0:2:f:TdAs|"
    steps = (b"MATCHSTATE:%b\r\n" % line for line in lines)
    steps, options = list(steps), ("untrained:holdem", "--simulations", 1, "--json")
    assert "members" not in sit(script(*steps), *options)[0].json and not told
    outcome, _ = sit(script(*steps), *options, "--rule", "adapt")
    assert [hand.shown and format_hand(hand.shown) for hand in told] == [None, "2h2d", None]
    assert outcome.json["members"] == {"0": 1, "loose": 2}


def test_the_dealers_game_file_sets_the_stacks_and_blinds(sit, tmp_path):
    (path := tmp_path / "short.GAME").write_text(GAME_FILE.upper(), "utf-8-sig", newline="\r\n")
    outcome, winnings = sit(match_of(30, (400, 300), (5, 10)), "random", "--game", path)
    assert (
        f"30 hands of holdem:stack=400/300,blinds=5/10, for {sum(winnings):+,} chips" in outcome.out
    )
    assert "mbb/hand (95%: " in outcome.out


def test_lines_may_be_split_or_repeated_and_a_hand_left_unshown(sit):
    dealer = script(
        *(b"MATCHSTATE:1:0:", b":|TdAs\r", b"\nMATCHSTATE:1:0::|TdAs\r\n", None),
        *(b"MATCHSTATE:0:1::2c2d|\nMATCHSTATE:0:1:f:2c2d|\n",),
    )
    outcome, heard = sit(dealer, "call", "--json")
    assert heard == [b"MATCHSTATE:1:0::|TdAs:c\r\n"]
    assert [outcome.json[key] for key in ("hands", "chips", "unscored_hands")] == [1, 50, 1]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "hung up before any hand was scored"),
        (
            [b"MATCHSTATE:0:0:f:TdAs|\r\nMATCHSTATE:1:1::|TdAs\r\n", None],
            "in the middle of hand 1; its log says why. If a time limit ran out, lower "
            "--simulations (hands finished: 1, for +50 chips)",
        ),
        ([b"MATCHSTATE:0:0:r3"], "hung up within its line 1"),
        (
            [b"#\r\nHTTP/1.1 400 \x1b[2J\xff\r\n"],
            r"line 2, 'HTTP/1.1 400 \x1b[2J\xff': it is not a",
        ),
        ([b"MATCHSTATE:2:0::||TdAs\r\n"], "not a state of heads-up hold'em"),
        ([b"MATCHSTATE:0:0::|TdAs\r\n"], "not a state of heads-up hold'em"),
        ([b"MATCHSTATE:0:0:r:TdAs|\r\n"], "the dealer's game is limit"),
        ([b"MATCHSTATE:0:0:cc/:TdAs|/2cTd3h\r\n"], "Td, is a duplicate of card 1"),
        ([b"M" * 70_000, None], "passes the limit of 65,536 bytes"),
        ([b"MATCHSTATE:0:0:r4:TdAs|\r\n"], "stacks or blinds seem to differ"),
        ([b"MATCHSTATE:0:0:r400c///:TdAs|2d2h/2c8c3h/9c/Kh\r\n"], "seem to differ"),
        ([b"MATCHSTATE:0:0:r20000c/:TdAs|/2c8c3h\r\n"], "seem to differ"),
        ([b"MATCHSTATE:1:0::|TdAs\r\n", None, b"MATCHSTATE:1:0:r200:|TdAs\r\n"], "go on from c."),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_faulty_dealer_gets_a_clear_error(sit, steps, message):
    assert message in sit(script(*steps), "call")[0].refusal


def test_no_raise_is_sent_past_the_dealers_cap_on_actions(sit, monkeypatch):
    monkeypatch.setattr(RandomBettor, "_draw", lambda self, actions: actions[-1])
    war = [f"r{100 * n}" for n in range(2, 65)]
    lines = f"1:0:{''.join(war[:62])}:|TdAs", f"0:1:{''.join(war)}:TdAs|"
    steps = [step for line in lines for step in (f"MATCHSTATE:{line}\r\n".encode(), None)]
    heard = sit(script(*steps), "random")[1]
    assert [line.rpartition(b":")[2] for line in heard] == [b"r20000\r\n", b"c\r\n"]


def test_comments_do_not_put_off_the_timeout(sit):
    def chatter(stream):
        with pytest.raises(ConnectionError):
            for _ in range(3000):
                stream.write(b"# still here\r\n")
                time.sleep(0.01)

    assert "sent no state for 0.1 s" in sit(chatter, "call", "--timeout", 0.1)[0].refusal


def test_bad_arguments_and_a_refused_connection(cli, tmp_path):
    with socket.socket() as unheard:
        unheard.bind((HOST, 0))  # Ours, but not listening
        address = HOST, unheard.getsockname()[1]
        for player in "call", "builtin:holdem":
            assert "never states its stacks or blinds" in cli("acpc", player, *address).refusal
        refusal = cli("acpc", "call", *address, "--game", "holdem").refusal
        assert "Connection refused. Start the dealer" in refusal
        assert "hold'em only" in cli("acpc", "call", *address, "--game", "leduc").refusal
        for line, other, message in [
            ("nolimit", "limit", "no line 'nolimit'"),
            ("numPlayers = 2", "numPlayers = 3", "line 4: heads-up hold'em needs numPlayers = 2"),
            ("400 300", "400 lots", "line 6: stack needs a whole number"),
            ("10 5", "5 10", "line 7: the big blind comes first"),
            ("END", "maxRaises = 3 4 4 4\nEND", "line 13: raises cannot be capped"),
        ]:
            (path := tmp_path / "other.game").write_text(GAME_FILE.replace(line, other))
            assert message in cli("acpc", "call", *address, "--game", path).refusal
    assert "a port from 1 to 65535" in cli("acpc", "call", HOST, 0).refusal
    assert "Missing argument 'PORT'" in cli("acpc", "call", HOST).refusal
