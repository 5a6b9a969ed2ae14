import io
import shlex
import sys
from pathlib import Path

import psutil
import pytest
from sgfmill import sgf_grammar

from league import InputError, match
from league_envs import make_game
from support.go import program

FAULTS = {
    "crash": "it exited after saying: out of memory",
    "hang": "no answer",
    "babble": "no answer",
    "z9z9": "illegal move 'z9z9'",
}


@pytest.fixture
def faulty(tmp_path):
    def command(fault):
        script = Path(__file__).with_name("faulty_engine.py")
        return shlex.join([sys.executable, str(script), fault, str(tmp_path / "marker")])

    before = set(psutil.Process().children(recursive=True))
    yield command
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("fault", FAULTS)
def test_a_gtp_engine_that_fails_loses_one_game_and_plays_on(faulty, fault, tmp_path):
    out = tmp_path / "games.sgf"
    result = match("random", f"gtp:{faulty(fault)}", game="go:size=5", games=4, timeout=2, out=out)
    (forfeit,) = result["forfeits"]
    assert (result["games"], forfeit["player"]) == (4, "B")
    assert FAULTS[fault] in forfeit["reason"]
    assert out.read_text().count("+F]") == 1


@pytest.mark.parametrize("fault", ["crash", "hang", "z9z9"])
def test_a_uci_engine_that_fails_loses_one_game_and_plays_on(faulty, fault, tmp_path):
    pytest.importorskip("chess")
    book = tmp_path / "book.epd"
    book.write_text("4k3/8/8/8/8/8/8/R3K3 w - - 90 80\n")
    result = match(f"uci:{faulty(fault)}", "random", games=4, timeout=3, book=book)
    (forfeit,) = result["forfeits"]
    assert (result["draws"], result["losses"], forfeit["player"]) == (3, 1, "A")
    assert FAULTS[fault] in forfeit["reason"]


def test_a_resignation_is_no_forfeit(faulty, tmp_path):
    out = tmp_path / "games.sgf"
    result = match(f"gtp:{faulty('resign')}", "random", game="go:size=5", games=1, out=out)
    assert (result["losses"], result["forfeits"]) == (1, [])
    assert "RE[W+R]" in out.read_text()


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"Hsah": 2}, "no option 'hsah'. Did you mean 'hash'"),
        ({"Hash": 65}, "from 1 to 64"),
        ({"movetime": "1s"}, "movetime is a whole number"),
    ],
)
def test_a_setting_that_the_engine_would_ignore_is_refused(faulty, settings, reason):
    with pytest.raises(InputError, match=reason):
        match(f"uci:{faulty('crash')}", "random", settings_a=settings, games=1)


@pytest.mark.parametrize(
    ("player", "reason"),
    [
        ("gtp:no-such-engine", "cannot find a program 'no-such-engine'"),
        ("gtp:", "needs a command"),
        ("gtp:'open", "no closing quotation"),
        (f"gtp:{sys.executable} -c pass", "did not start as a GTP engine: it exited"),
        (f"gtp:{sys.executable} -c 'import time; time.sleep(60)'", "no answer in 1 s"),
        ("uci:stockfish", "plays chess or chess960, not go"),
    ],
)
def test_a_program_that_is_no_engine_is_refused(faulty, player, reason):
    with pytest.raises(InputError, match=reason):
        match(player, "random", game="go:size=5", games=1, timeout=0.5)


@pytest.mark.parametrize("game", ["chess", "chess960"])
def test_stockfish_beats_random_play_and_the_records_replay(game, tmp_path):
    pgn = pytest.importorskip("chess.pgn")
    engine, out = f"uci:{program('stockfish')}", tmp_path / "games.pgn"
    result = match(engine, "random", game=game, games=4, settings_a={"depth": 4}, out=out)
    assert (result["wins"], result["distinct_games"], result["forfeits"]) == (4, 4, [])
    records = io.StringIO(out.read_text())
    for _ in range(4):
        record = pgn.read_game(records)
        board = record.end().board()
        assert not record.errors
        assert (board.is_checkmate(), board.result()) == (True, record.headers["Result"])
        assert record.headers["Black" if board.turn else "White"].startswith("Stockfish")


def test_gnu_go_beats_random_play_from_a_position_with_a_ko(tmp_path):
    engine = f"gtp:{program('gnugo')} --mode gtp --chinese-rules --positional-superko --seed 1"
    book, out, game = tmp_path / "book.sgf", tmp_path / "games.sgf", make_game("go:size=7")
    book.write_text(game.format_position(game.replay(moves="C3 D3 B4 E4 C5 D5 D4 C4")))
    result = match(
        engine, "random", game=game.spec, games=2, settings_a={"level": 1}, book=book, out=out
    )
    assert (result["wins"], result["forfeits"]) == (2, [])
    for tree in sgf_grammar.parse_sgf_collection(out.read_bytes()):
        end = game.parse_position(sgf_grammar.serialise_game_tree(tree).decode())
        winner = "PB" if game.payoff(end[None])[0] > 0 else "PW"
        assert tree.sequence[0][winner] == [b"GNU Go level=1"]
