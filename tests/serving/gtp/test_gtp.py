import json
import math
import sys
import time

import pytest

from league import match
from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.serving.gtp.clock import Clock
from league.serving.gtp.engine import GtpEngine
from league.serving.thinking import Thinker
from league_envs import make_game
from support.go import long_game, program


@pytest.fixture(scope="module")
def thinker():
    thinker = Thinker(agent_for(open_league("untrained:go")))
    thinker.warm_up(thinker.agent.game.initial()[0])
    return thinker


@pytest.fixture
def talk(thinker):
    engine = GtpEngine(thinker.agent.game, thinker, "1.0", simulations=50)

    def send(*commands):
        answers = []
        engine.run(commands, answers.append)
        assert all(answer.endswith("\n") and "\n\n" not in answer for answer in answers)
        return [answer.strip() for answer in answers]

    return send


def test_it_has_the_commands_that_the_specification_requires(talk):
    required = "protocol_version name version known_command list_commands quit boardsize "
    required += "clear_board komi play genmove fixed_handicap place_free_handicap "
    required += "set_free_handicap loadsgf reg_genmove"
    assert set(required.split()) <= set(talk("list_commands")[0].split())
    assert talk("known_command play", "known_command dance") == ["= true", "= false"]


def test_ids_comments_blank_lines_and_control_characters(talk):
    answers = talk(
        "# hello\n", "\r\n", "7\tprotocol_\x01version # why\r\n", "8 dance", "quit", "name"
    )
    assert answers == ["=7 2", "?8 unknown command", "="]


@pytest.mark.parametrize(
    ("commands", "answer"),
    [
        ("boardsize 19", "? unacceptable size"),
        ("boardsize", "? syntax error: boardsize takes SIZE"),
        ("komi nan", "? syntax error: 'nan' is not a number"),
        ("play red e5", "? syntax error: a colour is black or white"),
        ("play b e5;play w E5", "? illegal move"),
        ("play b a2;play b b1;play w a1", "? illegal move"),
        ("version", "= 0.17 compatible, release 1.0"),
        ("SUICIDE;final_status_list alive", "= C1 A2 B2"),
        ("kgs-rules new_zealand;SUICIDE;final_status_list alive", "= C1 A2 B2"),
        ("kgs-rules chinese;SUICIDE", "? illegal move"),
        ("kata-set-rules aga;kata-set-rule suicide true;SUICIDE", "="),
        ('kata-set-rules {"ko": "SIMPLE", "suicide": false};SUICIDE', "? illegal move"),
        ("kata-set-rule scoring territory;play b e5;END", "= B+72.5"),
        ("kata-set-rules {ko}", "? syntax error: the rules are neither a name nor JSON"),
        ("kata-set-rule ko none", "? ko is one of POSITIONAL, SITUATIONAL, SIMPLE, not NONE"),
        ("komi 6.5;get_komi", "= 6.5"),
        ("undo", "? cannot undo"),
        ("play b e5;final_score", "? cannot score"),
        ("play b e5;undo;play w e5;END", "= W+88.5"),
        ("komi 81;clear_board;play BLACK e5;END", "= 0"),
        ("play b e5;komi 0.5;undo;END", "= W+0.5"),
        ("komi 3.75;play b e5;END", "= B+77.25"),
        ("komi -1e3;END", "= B+1000"),
        ("place_free_handicap 2", "= C3 G7"),
        ("place_free_handicap 81", "? invalid number of stones"),
        ("league-level 11", "? the level is 11; give 1 (weakest) to 10"),
        ("kata-analyze b 50 dance", "? syntax error: cannot read 'dance '"),
        ("fixed_handicap 2", "= C3 G7"),
        ("fixed_handicap 10", "? invalid number of stones"),
        ("play b e5;place_free_handicap 2", "? board not empty"),
        ("set_free_handicap a1 a1", "? bad vertex list"),
        ("set_free_handicap a1 b2;final_status_list alive", "= A1 B2"),
        ("play b pass;play w pass;play b e5;END", "= B+73.5"),
        ("fixed_handicap 2;END", "= B+73.5"),
        ("kgs-rules chinese;fixed_handicap 2;END", "= B+71.5"),
        ("kgs-rules japanese;clear_board;play b e5;END", "= B+72.5"),
        ("league-member one", "? syntax error: 'one' is not a whole number"),
        ("league-member 1;league-rule lcb;play b e5;play w pass;genmove b", "= pass"),
    ],
)
def test_answers(talk, commands, answer):
    talk("league-simulations 2000")
    commands = commands.replace("SUICIDE", "play w a2;play w b2;play w c1;play b a1;play b b1")
    commands = commands.replace("END", "play b pass;play w pass;final_score")
    assert talk(*commands.split(";"))[-1] == answer


@pytest.mark.parametrize("stones", [10, 30, 80])
def test_any_number_of_free_handicap_stones_is_placed(talk, stones):
    placed, alive = talk(f"place_free_handicap {stones}", "final_status_list alive")
    assert len(set(placed.split()[1:])) == stones and set(placed.split()) == set(alive.split())


def test_genmove_plays_its_move_and_reg_genmove_does_not(talk):
    suggested, nothing, played, stones = talk(
        "reg_genmove w", "final_status_list alive", "genmove w", "final_status_list alive"
    )
    assert (nothing, suggested, stones) == ("=", played, played)


def test_loadsgf_stops_before_a_move_and_a_failure_changes_nothing(talk, tmp_path):
    path = tmp_path / "game.sgf"
    path.write_text("(;SZ[9]KM[2];B[ee];W[cc];B[gg])")
    assert talk(f"loadsgf {path} 2")[0] == "= white"
    assert talk("play w pass", "play b pass", "final_score")[-1] == "= B+79"
    assert talk(f"loadsgf {path}.gone")[0].startswith("? cannot load file")
    assert talk("final_status_list alive") == ["= E5"]
    assert talk(f"loadsgf {path}", "final_status_list alive")[1] == "= G3 E5 C7"


def test_a_seki_lives(talk, fixtures):
    count = ["final_status_list dead", "final_status_list seki", "final_score"]
    answers = talk(f"loadsgf {fixtures / 'seki.sgf'}", *count)
    assert answers[1:] == ["=", "= G1 J1 G2 J2 G3 H3 J3", "= B+1.5"]


def test_play_allows_a_long_cycle_unless_named_rules_ban_it(talk, fixtures):
    cycle = [
        f"play {'bw'[n % 2]} {move}" for n, move in enumerate(["c8", "b5", "c2", "b8", "c5", "b2"])
    ]
    loading = f"loadsgf {fixtures / 'long-cycle.sgf'} 1"
    assert talk(loading, *cycle)[1:] == ["="] * 6
    assert talk(loading, "kgs-rules chinese", *cycle)[-1] == "? illegal move"


def test_rules_are_reported_as_katago_does_and_those_not_played_are_refused(talk):
    rules = json.loads(talk("kata-set-rules chinese", "kata-get-rules")[1][2:])
    assert rules == {
        "hasButton": False,
        "ko": "SIMPLE",
        "scoring": "AREA",
        "suicide": False,
        "tax": "NONE",
        "whiteHandicapBonus": "N",
    }
    for command in "rule tax ALL", "rule hasButton true", "rules stone-scoring":
        refusal, after = talk(f"kata-set-{command}", "kata-get-rules")
        assert refusal.startswith("? ") and json.loads(after[2:]) == rules


def test_a_game_has_no_limit_on_its_length(talk):
    moves = long_game(make_game("go"), 400)
    answers = talk(*(f"play {'bw'[n % 2]} {move}" for n, move in enumerate(moves)), "genmove b")
    assert set(answers[:-1]) == {"="} and answers[-1].startswith("= ")


def test_a_clock_ends_a_search_that_has_no_other_limit(talk):
    talk("league-simulations 0", "time_settings 600 0 0", "time_left b 0 0")
    began = time.process_time()
    assert talk("genmove b")[0].startswith("= ")
    assert time.process_time() - began < 2


@pytest.mark.parametrize("settings", [(60, 0, 0), (0, 30, 10), (5, 2, 1), (10, 20, 25)])
def test_spending_the_whole_allowance_never_loses_on_time(settings):
    main, period, stones = settings
    clock, left, due = Clock(*settings), main, 0
    for move in range(60):
        seconds = clock.allowance(0, moves_left=40 - move) + 0.05
        clock.spend(0, seconds)
        left -= seconds
        if left < 0 and not due and stones:
            left, due = left + period, stones
        assert left >= 0
        left, due = (period, stones) if due == 1 else (left, max(due - 1, 0))
    assert stones or left < main / 5


def test_no_limit_and_japanese_periods():
    assert Clock(0, 1, 0).allowance(0, 30) == Clock().allowance(0, 30) == math.inf
    clock = Clock(0, 10, 1)
    clock.correct(1, 10, 5)
    assert 8 < clock.allowance(1, 30) < 10


def test_the_command_plays_whole_games_against_gnu_go():
    ours = f"gtp:{sys.executable} -m league gtp untrained:go:size=5 --simulations 20"
    theirs = f"gtp:{program('gnugo')} --mode gtp --chinese-rules --positional-superko"
    result = match(ours, theirs, game="go:size=5", games=2, timeout=120)
    assert (result["a"], result["games"], result["forfeits"]) == ("league", 2, [])


def test_a_league_and_an_engine_play_by_the_rules_of_the_match(tmp_path):
    ours = f"gtp:{sys.executable} -m league gtp untrained:go:size=5 --simulations 4 --rules aga"
    game, out = "go:size=5,komi=0.5,rules=nz", tmp_path / "games.sgf"
    result = match("untrained:go:size=5", ours, game=game, games=2, simulations=4, out=out)
    assert (result["game"], result["forfeits"]) == ("go:size=5,komi=0.5,rules=NZ", [])
    assert out.read_text().count("RU[NZ]") == 2


def test_a_league_of_another_game_is_refused(cli):
    assert "GTP is for Go" in cli("gtp", "untrained:tic-tac-toe").refusal
