import io
import random
import sys
import time
from pathlib import Path

import pytest

from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.roots import Line
from league.serving.thinking import time_for_move
from league.serving.uci.search import format_score
from support.go import program

chess = pytest.importorskip("chess")
pytest.importorskip("chess.engine")

LEAGUE, ALPHA_BETA = "untrained:chess-alphazero", "builtin:chess"
MATE_IN_2 = "7k/8/8/8/8/8/R7/1R2K3 w - - 0 1"
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "


@pytest.fixture
def talk(cli, monkeypatch):
    """Send commands to an engine in this process, and return all that it says."""

    def run(*commands, arguments=(LEAGUE,)):
        script = "\r\n".join(commands).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(script)))
        outcome = cli("uci", *arguments)
        assert outcome.code == 0, outcome.err
        return outcome.out.splitlines()

    return run


@pytest.fixture(scope="module", params=[LEAGUE, ALPHA_BETA])
def engine(request):
    command = [sys.executable, "-m", "league", "uci", request.param]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=300) as opened:
        opened.ping()
        yield opened


def best_moves(lines):
    return [line.split()[1] for line in lines if line.startswith("bestmove")]


def last_info(lines, key):
    words = next(line for line in reversed(lines) if f" {key} " in line).split()
    return words[words.index(key) + 1]


def play_timed_game(white, black, board, seconds, increment):
    """Keep the clocks as an arbiter would. python-chess refuses an illegal move."""
    clocks = dict.fromkeys(chess.COLORS, seconds)
    while not board.is_game_over(claim_draw=True):
        limit = chess.engine.Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=increment,
            black_inc=increment,
        )
        started = time.monotonic()
        move = (white if board.turn else black).play(board, limit).move
        clocks[board.turn] -= time.monotonic() - started
        assert clocks[board.turn] > 0, f"lost on time at move {board.fullmove_number}"
        clocks[board.turn] += increment
        assert move in board.legal_moves
        board.push(move)
    return board


@pytest.mark.slow
@pytest.mark.parametrize("start", [None, 77])
def test_whole_timed_games_have_no_illegal_move_or_loss_on_time(engine, start):
    board = chess.Board() if start is None else chess.Board.from_chess960_pos(start)
    assert len(play_timed_game(engine, engine, board, 3, 0.02).move_stack) > 4


@pytest.mark.slow
def test_a_timed_game_against_stockfish(engine):
    with chess.engine.SimpleEngine.popen_uci(program("stockfish")) as stockfish:
        stockfish.configure({"Move Overhead": 200})
        board = play_timed_game(engine, stockfish, chess.Board(), 3, 0.05)
    assert board.is_game_over(claim_draw=True)


def test_an_infinite_search_runs_until_it_is_stopped(engine):
    with engine.analysis(chess.Board(), multipv=3) as analysis:
        assert next(info for info in analysis if info.get("multipv") == 3)["nodes"] > 0
        analysis.stop()
        best = analysis.wait().move
    assert best == analysis.multipv[0]["pv"][0]
    assert len({info["pv"][0] for info in analysis.multipv}) == 3


def test_a_solved_infinite_search_still_waits_for_stop(talk):
    lines = talk(f"position fen {MATE_IN_2}", "go infinite", "isready", "stop")
    assert lines.index("readyok") < len(lines) - 1
    assert len(best_moves(lines[-1:])) == 1


def test_movetime_is_used(engine):
    assert engine.analyse(chess.Board(), chess.engine.Limit(time=0.2))["time"] >= 0.2


def test_ponderhit_starts_the_limits(talk):
    assert int(last_info(talk("go ponder nodes 300", "ponderhit"), "nodes")) >= 150


def test_mate_is_reported_in_moves(engine):
    board = chess.Board(MATE_IN_2)
    info = engine.analyse(board, chess.engine.Limit(mate=2))
    for move in info["pv"]:
        board.push(move)
    assert board.is_checkmate()
    assert info["score"].white() == chess.engine.Mate((len(info["pv"]) + 1) // 2)


@pytest.mark.parametrize(
    ("line", "score"),
    [
        (Line([], 9 / 11, 0), "cp 400"),
        (Line([], 0.0, 7), "cp 0"),
        (Line([], -1.0, 0), "cp -1720"),
        (Line([], 1.0, 3), "mate 2"),
        (Line([], -1.0, 4), "mate -2"),
    ],
)
def test_scores(line, score):
    assert format_score(line, agent_for(open_league(LEAGUE)).searcher) == score


@pytest.mark.parametrize(
    ("commands", "nodes"),
    [
        (["go nodes 333"], 333),
        (["go depth 3"], 256),
        (["setoption name Simulations value 100", "go wtime 9000000 btime 9000000"], 100),
    ],
)
def test_one_member_spends_exactly_its_budget(talk, commands, nodes):
    lines = talk("setoption name Member value 2", *commands)
    assert (last_info(lines, "nodes"), last_info(lines, "member")) == (str(nodes), "2")


@pytest.mark.parametrize("rule", ["joint", "visit", "value", "lcb", "gap"])
def test_the_team_keeps_within_its_budget_by_every_rule(talk, rule):
    lines = talk(f"setoption name Rule value {rule}", "go nodes 400")
    assert 200 <= int(last_info(lines, "nodes")) <= 400
    assert chess.Move.from_uci(*best_moves(lines)) in chess.Board().legal_moves


def test_alpha_beta_counts_true_nodes_and_depths(talk):
    counted, deep = (talk(go, arguments=[ALPHA_BETA]) for go in ("go nodes 6400", "go depth 9"))
    assert 6300 <= int(last_info(counted, "nodes")) <= 6500
    assert last_info(deep, "depth") == "9" and int(last_info(deep, "seldepth")) >= 9


def test_alpha_beta_ponders_on_several_threads_with_several_lines(talk):
    options = [f"setoption name {name} value 2" for name in ("Threads", "MultiPV", "Hash")]
    lines = talk(*options, "go ponder movetime 50", "ponderhit", arguments=[ALPHA_BETA])
    assert last_info(lines, "multipv") == "2" and int(last_info(lines, "hashfull")) <= 1000
    assert chess.Move.from_uci(*best_moves(lines)) in chess.Board().legal_moves


def test_a_search_ends_when_its_memory_is_full(talk):
    lines = talk("setoption name Hash value 1", "setoption name Member value 0", "go depth 99")
    assert last_info(lines, "hashfull") == "1000"
    assert int(last_info(lines, "nodes")) < 2000


@pytest.mark.parametrize("limit", ["nodes 0", "nodes 1", "movetime 0", "wtime -20 btime 5"])
def test_the_smallest_budgets_still_give_a_move(talk, limit):
    assert chess.Move.from_uci(*best_moves(talk(f"go {limit}"))) in chess.Board().legal_moves


def test_a_null_move_passes_the_turn(talk):
    (move,) = best_moves(talk("position startpos moves e2e4 0000", "go nodes 20"))
    assert move[1] in "124"


def test_castling_is_written_as_the_chess960_option_says(talk):
    search = ["position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1", "go nodes 20 searchmoves e1h1"]
    lines = talk(*search, "setoption name UCI_Chess960 value true", *search)
    assert best_moves(lines) == ["e1g1", "e1h1"]


@pytest.mark.parametrize(
    "position",
    [
        f"startpos moves {SHUFFLE * 2}",
        f"startpos moves {SHUFFLE * 6}",
        "fen 4k3/8/8/8/8/8/8/3K4 b - - 12 13",
        "fen 4k3/8/8/8/8/8/8/R2K4 b - - 160 200",
    ],
)
def test_it_moves_in_a_drawn_position_when_asked(talk, position):
    assert best_moves(talk(f"position {position}", "go nodes 50")) != ["0000"]


def test_positions_may_extend_or_take_back_the_last(talk):
    games = {"e2e4": "e7e5", "e2e4 e7e5 g1f3": "b8c6", "e2e4 d7d5": "e4d5", "": "e2e3"}
    commands = [
        command
        for moves, reply in games.items()
        for command in (f"position startpos moves {moves}", f"go nodes 9 searchmoves {reply}")
    ]
    assert best_moves(talk(*commands)) == list(games.values())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("position startpos moves e2e5", "move 'e2e5' is illegal"),
        ("position fen 8/8 w", "8 ranks of 8"),
        ("position", "position startpos"),
        ("position startpos moves f2f3 e7e5 g2g4 d8h4", "no legal move"),
    ],
)
def test_a_bad_position_gets_the_null_move_and_not_a_stale_one(talk, command, cause):
    lines = talk("position startpos", command, "go nodes 9", "position startpos", "go nodes 9")
    assert cause in lines[0]
    assert [move == "0000" for move in best_moves(lines)] == [True, False]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("setoption name Member value 99", "one of selector, 0"),
        ("setoption name MultiPV value many", "from 1 to 256"),
        ("setoption name Rules value lcb", "Did you mean 'rule'"),
        ("setoption name Rule value best", "unknown rule"),
        ("setoption", "setoption name NAME"),
        ("go nodes many", "whole number"),
        ("hello", "unknown command"),
    ],
)
def test_a_bad_command_is_explained_and_the_engine_goes_on(talk, command, cause):
    lines = talk(command, "xyzzy isready", "quit", "uci")
    assert lines[0].startswith("info string Error:") and cause in lines[0]
    assert lines[-1] == "readyok"


def test_lichess_bots_stock_options_are_taken(engine):
    stock = {"Move Overhead": 100, "Threads": 4, "Hash": 512, "SyzygyPath": "./syzygy/"}
    options = stock | {"UCI_ShowWDL": True}
    info = engine.analyse(chess.Board(), chess.engine.Limit(time=0.1), options=options)
    assert info["wdl"].relative.total() == 1000
    info = engine.analyse(chess.Board(MATE_IN_2), chess.engine.Limit(mate=2), options=options)
    assert info["wdl"].relative.wins == 1000


@pytest.mark.parametrize(
    ("fen", "score"),
    [("R6k/8/7K/8/8/8/8/8 b - - 0 1", "#-0"), ("7k/5Q2/7K/8/8/8/8/8 b - - 0 1", "0")],
)
def test_a_finished_position_has_its_score(engine, fen, score):
    info = engine.analyse(chess.Board(fen), chess.engine.Limit(nodes=10))
    assert str(info["score"].relative) == score


@pytest.mark.parametrize("go", ["go infinite", "go ponder wtime 100", "go infinite nodes many"])
def test_no_bestmove_comes_before_stop_even_without_a_move(talk, go):
    lines = talk("position fen R6k/8/7K/8/8/8/8/8 b - - 0 1", go, *["isready"] * 200, "stop")
    assert lines[-2:] == ["readyok", "bestmove 0000"]


def test_the_tree_is_kept_from_move_to_move_but_not_into_a_new_game(talk):
    solved = [f"position fen {MATE_IN_2}", "go mate 2"]
    line = next(line for line in reversed(talk(*solved)) if " pv " in line).split(" pv ")[1].split()
    later = [f"position fen {MATE_IN_2} moves {' '.join(line[:-1])}", "go nodes 500"]
    kept, fresh = talk(*solved, *later), talk(*solved, "go nodes 1", "ucinewgame", *later)
    assert int(last_info(kept, "nodes")) == 0 < int(last_info(fresh, "nodes"))
    assert last_info(kept, "mate") == last_info(fresh, "mate") == "1"


def test_a_kept_tree_knows_that_a_repetition_has_changed_the_result(talk):
    """Black is mated, unless the position after Kg8 is one that comes for the third time."""
    start, cycle = "position fen 6k1/8/6K1/8/8/8/8/1R6 w - - 0 1 moves", "b1a1 g8h8 a1b1 h8g8 "
    for moves, score in [
        ("b1a1 g8h8 a1b1", "mate -1"),
        (f"{cycle} b1a1 g8h8 a1b1", "cp 0"),
        ("b1a1 g8h8 a1b1", "mate -1"),
    ]:
        earlier = [f"{start} {cycle}b1a1 g8h8", "go nodes 3000", f"{start} b1a1 g8h8 a1b1"]
        lines = talk(*earlier, "go nodes 3000", f"{start} {moves}", "go nodes 3000")
        assert f"score {score} " in lines[-3] and best_moves(lines)[-1] == "h8g8"


def test_a_kept_tree_gives_legal_lines_after_any_jump(engine):
    board, rng, limit = chess.Board(), random.Random(0), chess.engine.Limit(nodes=150)
    for _ in range(40):
        allowed = rng.choice([None, [rng.choice(list(board.legal_moves))]])
        line = engine.analyse(board, limit, root_moves=allowed)["pv"]
        assert board.variation_san(line) and line[0] in (allowed or line)
        step = rng.choice(["follow", "follow", "follow", "undo", "stay", "other"])
        for move in line[: rng.randint(1, 2)] if step == "follow" else []:
            board.push(move)
        if step == "undo" and board.move_stack:
            board.pop()
        if step == "other" or board.is_game_over():
            board = board.mirror() if not board.is_game_over() else chess.Board()


def test_a_low_level_searches_little_and_varies(talk):
    lines = talk("setoption name Level value 1", *["go movetime 5000"] * 12)
    assert int(last_info(lines, "nodes")) < 20 and len(set(best_moves(lines))) > 3
    assert "Level type spin default 3" in " ".join(talk("uci", arguments=[LEAGUE, "--level", 3]))


def test_arguments_become_the_defaults_of_options(talk):
    lines = talk("uci", arguments=[LEAGUE, "--member", 1, "--rule", "lcb", "--simulations", 70])
    for declaration in ("Member type combo default 1", "default lcb", "spin default 70 "):
        assert any(declaration in line for line in lines)
    assert lines[-1] == "uciok"


def test_a_league_for_another_game_is_refused(cli):
    assert "UCI needs a league for chess" in cli("uci", "untrained:tic-tac-toe").refusal


@pytest.mark.parametrize("moves_to_go", [None, 1, 5, 40])
@pytest.mark.parametrize("increment", [0, 0.1, 30])
def test_a_move_never_takes_more_than_half_the_clock(increment, moves_to_go):
    for remaining in (-1, 0, 0.01, 1, 60, 3600):
        usual, most = time_for_move(remaining, increment, moves_to_go)
        assert 0 <= usual <= most <= max(0, remaining / 2)
    assert time_for_move(60, increment, moves_to_go)[0] > 1


def case(name):
    return (Path(__file__).parent / f"{name}.uci").read_text().splitlines()


def test_a_restricted_search_leaves_no_mark_on_a_free_one(talk):
    lines = talk(*case("restricted-then-free"), arguments=["builtin:chess"])
    assert [move[:2] for move in best_moves(lines)] == ["a7", "d5"]


def test_the_lines_beside_a_mate_have_scores_of_their_own(talk):
    lines = talk(*case("multipv-beside-mate"), arguments=["builtin:chess"])
    scores = [line.split(" score ")[1].split()[:2] for line in lines if " multipv " in line]
    assert scores[-3:] == [["mate", "1"], ["mate", "-1"], ["mate", "-1"]]
