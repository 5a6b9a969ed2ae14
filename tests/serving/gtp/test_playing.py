"""What GUIs and servers expect beyond the specification: the count, manners and analysis."""

import queue
import re
import threading
import time

import pytest

from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.serving.gtp.engine import GtpEngine
from league.serving.gtp.pass_and_resign import Manners
from league.serving.thinking import Thinker


def plays(colour, vertices):
    return [f"play {colour} {vertex}" for vertex in vertices.split()]


def wall(colour, column):
    return plays(colour, " ".join(f"{column}{row}" for row in range(1, 10)))


# Black has five columns, and a dead white stone in them.
SETTLED = [
    *wall("b", "e"),
    *wall("w", "f"),
    *plays("b", "c2 c5 c8 b4 b6"),
    *plays("w", "h2 h5 h8 g4 g6 a9"),
]


@pytest.fixture(scope="module")
def agent():
    agent = agent_for(open_league("builtin:go-9x9"))
    Thinker(agent).warm_up(agent.game.initial()[0])
    return agent


@pytest.fixture
def talk(agent):
    def send(*commands, manners=None):
        answers, engine = [], GtpEngine(agent.game, Thinker(agent), "1.0", 200, manners)
        engine.run([*commands, "quit"], answers.append)
        return [answer.strip() for answer in "\n".join(answers).split("\n\n")][:-1]

    return send


def test_dead_stones_are_listed_and_left_out_of_the_score(talk):
    count = ["final_status_list dead", "final_status_list seki", "final_score"]
    assert talk(*SETTLED, *count)[-3:] == ["= A9", "=", "= B+1.5"]
    assert "A9" not in talk(*SETTLED, "final_status_list alive")[-1]
    assert talk(*SETTLED, *count, manners=Manners(captures_dead=True))[-3:] == [
        "=",
        "=",
        "= W+30.5",
    ]


def test_it_passes_in_a_settled_game_unless_dead_stones_must_be_captured(talk):
    passed = [*SETTLED, "play w pass"]
    proof = talk(*passed, "lz-genmove_analyze b 1000")[-1]
    assert re.search(r"move pass visits \d+ winrate 10000", proof)
    lost = talk(*SETTLED, "play b pass", "lz-genmove_analyze w 1000 allow w pass 1")[-1]
    assert re.search(r"move pass visits \d+ winrate 0 ", lost)
    assert talk(*SETTLED, "genmove b")[-1] == talk(*passed, "genmove b")[-1] == "= pass"
    assert talk(*passed, "kgs-genmove_cleanup b")[-1] != "= pass"
    assert talk(*passed, "genmove b", manners=Manners(captures_dead=True))[-1] != "= pass"


def test_it_does_not_end_an_open_game_that_only_a_dead_stone_wins(talk):
    game = [*wall("b", "e"), *plays("b", "c2 c5 c8 b4 b6"), *wall("w", "h"), "play w a9"]
    game += ["play b pass", "genmove w"]
    assert talk(*game, manners=Manners(captures_dead=True))[-1] == "= pass"
    assert talk(*game)[-1] != "= pass"


def test_it_resigns_a_lost_game_after_three_moves_unless_told_not_to(talk):
    lost = [*wall("b", "g"), *wall("b", "d"), *wall("w", "h"), *plays("b", "b2 b5 b8 e5 f5")]
    moves = ["genmove w"] * 3
    answers = talk(*lost, "league-resign 0.5", *moves)[-3:]
    assert [answer == "= resign" for answer in answers] == [False, False, True]
    assert "= resign" not in talk(*lost, "league-resign 0", *moves)


def test_the_tree_is_kept_and_stays_sound_after_undo_and_a_change_of_komi(talk):
    def visits(answer):
        return sum(map(int, re.findall(r"visits (\d+)", answer.splitlines()[-2])))

    think = "lz-genmove_analyze b 1000"
    first, _, again, _, _, anew = talk(think, "undo", think, "undo", "komi 6.5", think)
    assert visits(again) > 1.5 * visits(first) > 1.4 * visits(anew)


def test_a_kept_tree_never_retakes_a_ko_at_once(talk):
    shape = [*plays("b", "d5 e6 e4"), *plays("w", "e5 f6 f4 g5")]
    retake = "lz-genmove_analyze w allow w e5,a1 1 minmoves 2"
    taken = [*shape, "genmove b", "undo", "play b f5"]
    answers = talk(*taken, "play w j9", "play b j1", retake, *["undo"] * 3, retake)
    assert "move E5" in answers[-5]
    assert answers[-1].endswith("play A1") and "move E5" not in answers[-1]


def test_analysis_streams_until_the_next_command(agent):
    commands, answers = queue.Queue(), queue.Queue()
    engine = GtpEngine(agent.game, Thinker(agent), "1.0")
    session = threading.Thread(target=engine.run, args=(iter(commands.get, None), answers.put))
    session.start()
    commands.put("7 lz-analyze B 5")
    head, *infos = (answers.get(timeout=60) for _ in range(4))
    commands.put("8 name")
    commands.put(None)
    session.join()
    move = r"info move [A-J]\d visits \d+ winrate \d{1,5} prior \d{1,5} order 0 pv [A-J]\d"
    assert head == "=7" and all(re.match(move, info) for info in infos)
    assert list(answers.queue)[-2:] == ["", "=8 league\n"]


def test_katagos_analysis_has_shares_and_the_movers_ownership_from_the_top(talk):
    request = "kata-analyze w interval 50 minmoves 3 maxmoves 3 rootInfo true ownership true"
    line = talk(*SETTLED, request)[-1].splitlines()[-1]
    assert line.count("info move") == 3 and " rootInfo visits " in line
    assert all(0 <= float(rate) <= 1 for rate in re.findall(r"winrate (\S+)", line))
    ownership = list(map(float, line.split(" ownership ")[1].split()))
    assert len(ownership) == 81 and ownership[0] < -0.5 < 0.5 < ownership[8]


def test_a_search_ends_soon_after_the_input_does(agent):
    answers, began = [], time.process_time()
    GtpEngine(agent.game, Thinker(agent, megabytes=4096), "1.0").run(
        ["time_settings 0 600 1", "genmove b"], answers.append
    )
    assert re.fullmatch(r"= [A-J]\d\n", answers[-1]) and time.process_time() - began < 3


def test_a_low_level_varies_its_moves(talk):
    assert len(set(talk("league-level 1", *["reg_genmove b"] * 12))) > 5
