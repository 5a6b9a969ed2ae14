"""Records as trees. python-chess and sgfmill say what the files hold."""

import base64
import io

import chess.pgn
import pytest
from sgfmill import sgf

from league.serving.http.settings import MAX_FILE_BYTES
from league_base.outputs import STAMP
from support.records import FINISHED_SGF, LICHESS
from support.service import ask

STUDY = """[Event "Lesson"]
[MyTag "a \\"b\\""]

{ Before all. } 1. e4! { One. } { Two. } ( { Or else } 1. d4 $14 d5 ( 1... Nf6 2. c4?! ) 2. c4 )
( 1. Nf3 ) 1... e5 $10 ; To the line's end.
2. Nf3 -- 3. Nxe5 { Last. } 1/2-1/2"""
LESSON = (
    "(;GM[1]SZ[9]KM[6.5]PB[黒]BR[3k]GN[A \\] name]AB[cc][gg]C[Start]LB[dd:a]"
    "(;W[ee]C[One\nline more]TR[cc]WL[30](;B[ec]TE[1];W[dg])(;B[ce]BM[2]))"
    "(;W[cg];B[gc])(;AW[aa];B[bb]C[Set up])(;W[cc]C[Taken]))"
)
MARKED = {"mark": "blunder", "value": -0.5, "best_value": 0.1}


def read(api, league, text, **more):
    return ask(api, "record/read", league=league, text=text, **more)


def write(api, league, record):
    return ask(api, "record/write", league=league, record=record)["text"]


def exported(text):
    game = chess.pgn.read_game(io.StringIO(text))
    assert not game.errors
    return " ".join(str(game).split())


def nested(node):
    return node.get_raw_property_map(), [nested(child) for child in node]


@pytest.mark.parametrize("text", [LICHESS, STUDY], ids=["lichess", "study"])
def test_a_pgn_comes_back_with_all_its_notes(api, text):
    saved = write(api, "chess", read(api, "chess", text)["record"])
    expected = text.replace("; To the line's end.", "{ To the line's end. }")
    assert exported(saved).replace("} { ", "") == exported(expected).replace("} { ", "")


@pytest.mark.parametrize("text", [FINISHED_SGF, LESSON], ids=["finished", "lesson"])
def test_an_sgf_comes_back_with_all_its_properties(api, text):
    saved = write(api, "go", read(api, "go", text)["record"]).replace("[tt]", "[]")
    before = sgf.Sgf_game.from_bytes(text.encode(), "UTF-8").root
    assert nested(sgf.Sgf_game.from_string(saved).root) == nested(before)


def test_what_cannot_be_played_is_kept_and_said(api):
    reply = read(api, "chess", "1. e4 e5 (1... c5 2. Ke3 {Odd} d6) 2. Nf3 +- *")
    assert "White's move 2 of a variation, 'Ke3', is illegal" in reply["warnings"][0]
    assert "( 1... c5 { (Ke3 ( Odd ) d6) } ) 2. Nf3 $18" in write(api, "chess", reply["record"])
    reply = read(api, "go", LESSON)
    assert len(reply["warnings"]) == 2 and len(reply["record"]["nodes"][0]["unplayable"]) == 2
    alone = write(api, "go", reply["record"] | {"nodes": reply["record"]["nodes"][:1]})
    assert len(read(api, "go", alone)["record"]["nodes"]) == 1 and "Set up" in alone


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("(;B[ee];W[cc])", ["E5", "C7"]),
        ("(;SZ[9];B[ee];W[cc];W[gg];C[Note];B[gc])", ["E5", "C7", "pass", "G3", "G7"]),
        ("(;SZ[9];B[ee];W[];B[]C[Note];W[cc])", ["E5", "C7"]),
        ("(;SZ[9];B[cc];B[gg]C[Note];W[ee])", ["E5"]),
        ("(;SZ[9];B[ee](;C[Note])(;W[cc]))", ["E5"]),
    ],
)
def test_an_untidy_sgf_has_the_main_line_that_a_review_reads(api, text, moves):
    saved = write(api, "go", record := read(api, "go", text)["record"])
    assert [node["move"] for node in record["nodes"][1:]] == moves
    assert ("Note" in saved) == ("Note" in text)
    before, after = (ask(api, "position", league="go", text=t) for t in (text, saved))
    assert (after["moves"], after["view"]) == (moves, before["view"])


@pytest.mark.parametrize(
    ("league", "text", "line"),
    [("chess", "1. e4 e5 {Mine.} *", ["c7c5", "g1f3"]), ("go", "(;;B[ee];W[aa]C[Mine.])", ["C3"])],
)
def test_a_saved_review_is_opened_as_a_review(api, league, text, line):
    record = read(api, league, text)["record"]
    record["nodes"][2]["review"] = MARKED | {"line": line}
    saved = write(api, league, record)
    assert "was best. Expected score 55% -> 25%" in saved
    assert STAMP in saved  # With a checksum, `league analyse --out` would take it for its own.
    *_, last = nodes = (again := read(api, league, saved)["record"])["nodes"]
    assert (len(nodes), last["comment"], last["review"]["line"]) == (3, "Mine.", line)
    assert "glyphs" not in last and write(api, league, again) == saved


@pytest.mark.parametrize(
    ("league", "text", "encoding", "name"),
    [
        ("chess", LICHESS.replace("\n", "\r\n").replace("→", "to"), "cp1252", "Björn"),
        ("chess", LICHESS, "utf-16", "Björn"),
        ("go", "(;SZ[9]CA[Shift_JIS]PB[表];B[ee])", "shift_jis", "表"),
    ],
    ids=["windows", "utf-16", "shift-jis"],
)
def test_a_file_is_decoded_and_its_games_are_listed(api, league, text, encoding, name):
    file = base64.b64encode((text * 2).encode(encoding)).decode()
    reply = ask(api, "record/read", league=league, file=file, game=2)
    assert [reply["record"]["tags"]["Black"]] * 2 == [g["Black"] for g in reply["games"]]
    assert reply["record"]["tags"]["Black"] == name


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("read", {}, "either `text` or `file`"),
        ("read", {"file": ""}, "it is empty"),
        ("read", {"file": "é"}, "not Base64"),
        ("read", {"text": " " * (MAX_FILE_BYTES + 1)}, "limit of 1 MB"),
        ("read", {"text": "1. e4 " + "(1. d4) " * 5000}, "limit of 5,000 moves"),
        ("read", {"text": "1. e4 e5 2. Ke3"}, "White's move 2, 'Ke3', is illegal"),
        ("write", {"record": {"nodes": [{}, {"parent": 1}]}}, "an earlier node"),
        ("write", {"record": {"nodes": [{}, {"parent": 0, "move": "e5"}]}}, "'e5', is illegal"),
        ("write", {"record": {"nodes": [{"coment": 1}]}}, "nodes.0.coment'. Did you mean"),
        ("write", {"league": "dice", "record": {"nodes": [{}]}}, "no format for records"),
        ("write", {"league": "go", "record": {"nodes": [{"unplayable": ["("]}]}}, "malformed"),
    ],
)
def test_a_bad_record_is_refused_with_the_cause(api, route, body, cause):
    reply = api.post(f"/v1/record/{route}", json={"league": "chess"} | body)
    assert reply.status_code == 422 and cause in reply.json()["detail"]


def test_a_comment_cannot_close_itself_or_start_a_game(api):
    nodes = [{}, {"parent": 0, "move": "e4", "comment": 'a} 1... e5 {\n[Event "x"]\n\n% b'}]
    saved = write(api, "chess", {"nodes": nodes, "tags": {"White": 'A"]\n[B "c'}})
    game = chess.pgn.read_game(io.StringIO(saved))
    assert game.end().san() == "e4" and "B" not in game.headers
    assert len(read(api, "chess", saved)["games"]) == 1


def test_an_sgf_that_names_no_size_is_reviewed_on_the_leagues_board(api):
    reply = ask(api, "analysis", league="go", text="(;B[ee];W[aa])", simulations=2)
    game = sgf.Sgf_game.from_string(reply["annotated"])
    assert (game.get_size(), game.get_last_node().get_move()) == (9, ("w", (8, 0)))
