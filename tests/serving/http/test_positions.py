import chess
import pytest

from support.service import ask

RUY_LOPEZ = ["e2e4", "e7e5", "g1f3", "b8c6", "f1b5"]
ENDING = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"


def describe(api, league, **body):
    return ask(api, "position", league=league, **body)


def test_legal_moves_the_turn_and_the_result(api):
    fen = "rnbqkbnr/ppp2ppp/8/3Pp3/8/8/PPPP1PPP/RNBQKBNR w KQkq e6"
    facts = describe(api, "chess", position=fen)
    assert (len(facts["legal_moves"]), facts["player"], facts["result"]) == (31, 0, None)
    assert "d5e6" in facts["legal_moves"]
    assert facts["view"]["rows"][3] == "...Pp..."
    ended = describe(api, "connect-four", moves="71212151")
    assert (ended["finished"], ended["result"], ended["legal_moves"]) == (True, -1, [])
    assert ended["view"]["rows"][-1] == "OX..X.X"
    assert describe(api, "go", moves="A1 J9")["view"]["rows"][::8] == ["........O", "X........"]


@pytest.mark.parametrize(
    ("text", "position", "moves"),
    [
        ("1. e4 e5 2. Nf3 Nc6 3. Bb5 1/2-1/2", None, RUY_LOPEZ),
        ("e2e4, e7e5, g1f3, b8c6, f1b5", None, RUY_LOPEZ),
        ("1.e4 {the best of moves} e5 ; a note\n2.Nf3 (2.f4) Nc6 3.Bb5!", None, RUY_LOPEZ),
        ('\ufeff[Event "a/b/c"]\r\n\r\n1. e4 e5 2. Nf3\r\nNc6 3. Bb5 *\r\n', None, RUY_LOPEZ),
        (f'My game\n[FEN "{ENDING}"]\n\n1. e4 *\n\n[Event "?"]\n\n1. d4 *', ENDING, ["e2e4"]),
        (f"  {ENDING}\n", ENDING, []),
        (f"FEN: {ENDING}", ENDING, []),
        (f"position fen {ENDING} moves e2e4", ENDING, ["e2e4"]),
        ("position startpos moves e2e4", chess.STARTING_FEN, ["e2e4"]),
    ],
)
def test_pasted_chess_is_read_in_any_usual_form(api, text, position, moves):
    facts = describe(api, "chess", text=text)
    assert (facts["position"], facts["moves"]) == (position, moves)


def test_pasted_go_and_columns(api):
    sgf = describe(api, "go", text="(;SZ[9];B[ee];W[cg])")
    assert sgf["view"] == describe(api, "go", text="e5 c3")["view"]
    assert describe(api, "connect-four", text="4, 4\n53")["moves"] == list("4453")


def test_hidden_games_list_hands_chance_and_secret_moves(api):
    assert describe(api, "leduc", moves="cc/Qh/")["hands"] == ["Js", "Jh", "Qs", "Ks", "Kh"]
    assert describe(api, "leduc", moves="cc/r", board="Qh")["moves"] == ["c", "c", "Qh", "r"]
    chance = describe(api, "leduc", moves="cc")
    assert (chance["player"], chance["probabilities"]) == ("chance", pytest.approx([1 / 6] * 6))
    assert describe(api, "yard")["legal_moves"] == ["taxi"]
    own = describe(api, "yard", hand=6)
    assert own["legal_moves"] == ["taxi-5", "taxi-7"]
    assert own["secret_moves"] == {"taxi-5": "taxi", "taxi-7": "taxi"}


def test_a_deal_plays_a_hand_by_the_rules(api):
    results = set()
    for deal in range(20):
        facts = describe(api, "leduc", deal=deal, moves="rccc")
        board, hands = facts["moves"][2], facts["dealt"]
        assert len({board, *hands}) == 3
        assert describe(api, "leduc", deal=deal)["dealt"] == hands
        first, second = ((hand[0] == board[0], "JQK".index(hand[0])) for hand in hands)
        assert facts["result"] == 3 * ((first > second) - (first < second))
        results.add(facts["result"])
    assert results >= {3, -3}


def test_a_deal_keeps_a_secret_move_out_of_the_public_history(api):
    facts = describe(api, "yard", deal=0, moves=["taxi-7"])
    assert (facts["moves"], facts["dealt"][0], facts["player"]) == (["taxi"], "7", 1)


def test_a_showdown_takes_the_other_hand(api):
    showdown = {"league": "leduc", "moves": "rc/Qh/cc", "seat": 1, "hand": "Ks"}
    results = [
        ask(api, "position", shown=s, **showdown)["result"] for s in (None, "qs", "Js", "Kh")
    ]
    assert results == [None, 3, -3, 0]
    refusal = api.post("/v1/position", json=showdown | {"shown": "Ks"})
    assert "'Ks' cannot be held beside Ks" in refusal.json()["detail"]
