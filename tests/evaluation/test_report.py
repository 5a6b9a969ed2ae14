import csv
import json
import re
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from league.api.loading import open_league
from league.evaluation.intervals import estimate_lead, estimate_share
from league.evaluation.puzzles.marking import Marks, Sheet
from league.evaluation.puzzles.scoring import Lineup
from league.evaluation.report.boards import draw_board
from league.evaluation.report.extended_lineup import ExtendedLineup
from league.evaluation.report.heat_maps import occupancy_maps
from league.evaluation.report.pages import opening_report
from league.evaluation.report.puzzle_sections import PuzzleSections
from league.population.league import League
from league.recipes.presets import resolve_config
from league.recipes.registry import agent_for
from league_envs import make_game
from support.browser import chromium_page

HOSTILE = ["<script>alert(1)</script>", '"><img/src=x>', "=SUM(A1)", "@cmd", "+1", "-1", "{{7*7}}"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.links = set(), "", []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_whole_and_users_text_stays_text(cli, tmp_path):
    file, path = tmp_path / "<b>.jsonl", tmp_path / "report.html"
    rows = [
        {"id": text, "moves": str(n), "best": str(best), "themes": [text], "rating": 300 * n}
        for n, text in enumerate(HOSTILE, start=1)
        for best in range(1, 8)
    ]
    for row in rows:  # A quote parts two themes, so only the few ids shown can bring one.
        row["id"] += HOSTILE[1]
    file.write_text("\n".join(map(json.dumps, rows)))
    command = ["puzzles", "builtin:connect-four", file, "--simulations", 4, "--json"]
    scores = cli(*command, "--report", path).json
    assert scores | {"seconds": None} == cli(*command).json | {"seconds": None}
    page = Page(path)
    assert "script" not in page.tags
    assert page.links
    assert all(link.startswith("data:") for link in page.links)
    wanted = ["Selector, gap", "Any member", "By budget", "By rating", "Move agreement", "plays"]
    wanted += ["Any copy", "CPU ms", "the whole team's", "All 7 moves", "a disc in a cell"]
    assert [text for text in [*HOSTILE, "<b>.jsonl", *wanted] if text not in page.text] == []
    table = list(csv.DictReader(path.with_suffix(".csv").open()))
    assert [row["id"].removeprefix("'") for row in table] == [row["id"] for row in rows]
    assert not any(cell.startswith(tuple("=+-@")) for row in table for cell in row.values())
    assert np.mean([float(row["selector"]) for row in table]) == scores["solved"]["selector"]


def test_a_report_replaces_only_an_earlier_report(cli, tmp_path):
    command = ["puzzles", "untrained:kuhn", "--simulations", 4, "--report"]
    (tmp_path / "mine.csv").write_text("my puzzles")
    assert "would replace" in cli(*command, tmp_path / "mine.html").refusal
    assert (tmp_path / "mine.csv").read_text() == "my puzzles"
    assert [cli(*command, tmp_path / "new.html").code for _ in range(2)] == [0, 0]
    assert "single adaptive" in Page(tmp_path / "new.html").text


def test_a_lone_solve_shows_the_move_at_which_the_members_part():
    league = open_league("untrained:chess")
    game, lineup = league.game, Lineup.of(league.members, 100, "value", 0)
    states, (e4, _, nf3) = game.history(None, "e4 e5 Nf3")
    steps = [SimpleNamespace(state=state) for state in states[::2]]
    marks = {}
    for member, solver in enumerate(lineup.members):
        lines = np.empty(1, object)
        lines[0] = [e4, nf3 if member == 1 else game.parse_move(states[2], "Qh5")]
        marks[solver] = Marks(np.array([member == 1.0]), np.array([e4]), None, None, lines)
    sheet = Sheet([SimpleNamespace(id="one", steps=steps)], None, None, marks)
    (shown,) = PuzzleSections(league, ExtendedLineup(lineup, {}, {}, {}), sheet).lone_solves()
    assert (shown["member"], shown["step"], shown["move"], shown["others"]) == (
        1,
        2,
        "Nf3",
        ["Qh5"],
    )
    assert shown["board"].rows[3][4].side == 1  # Black's pawn has come to e5.


def test_a_chess_report_labels_its_maps_and_fits_a_phone(cli, tmp_path):
    file, path = tmp_path / "mates.epd", tmp_path / "report.html"
    file.write_text("6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#;\n7k/8/5K2/8/8/8/8/6Q1 w - - bm Qg7#;\n")
    command = ["puzzles", "builtin:chess", file, "--simulations", 4, "--per-member"]
    assert cli(*command, "--report", path).code == 0
    text = Page(path).text
    assert all(
        words in text for words in ("Knights", "All 20 moves", "Nf3", "budget is per member")
    )
    assert not re.search(r"\b[a-z]+_[a-z]+\b", text)
    with chromium_page() as page:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(
    ("name", "moves", "cell", "side"),
    [
        ("connect-four", "12", (5, 1), 1),
        ("tic-tac-toe", "3", (0, 2), 0),
        ("chess", "e2e4", (4, 4), 0),
        ("go:size=5", "A1 E4", (1, 4), 1),
    ],
)
def test_boards_put_pieces_where_they_stand(name, moves, cell, side):
    game = make_game(name)
    assert draw_board(game, game.replay(moves=moves)).rows[cell[0]][cell[1]].side == side


@pytest.mark.parametrize(("count", "odds"), [(40, [0.1, 0.02, 0.6]), (1000, [0.02, 0.01, 0.93])])
def test_intervals_cover_as_claimed(count, odds):
    """A puzzle is solved by the first alone, the second alone, both or neither."""
    kinds = np.random.default_rng(0).choice(4, (2000, count), p=[*odds, 1 - sum(odds)])
    firsts, seconds = np.isin(kinds, [0, 2]), np.isin(kinds, [1, 2])
    for estimates, truth in (
        (map(estimate_share, firsts), odds[0] + odds[2]),
        (map(estimate_lead, firsts, seconds), odds[0] - odds[1]),
    ):
        assert 0.93 < np.mean([low <= truth <= high for _, low, high in estimates]) < 0.985


def test_charts_have_their_controls_and_give_their_points(cli, tmp_path):
    path = tmp_path / "report.html"
    command = ["puzzles", "builtin:connect-four", "--limit", 10, "--simulations", 8, "--json"]
    solved, page = cli(*command, "--report", path).json["solved"], Page(path)
    (link,) = (link for link in page.links if link.startswith("data:text/csv"))
    points = list(csv.DictReader(b64decode(link.partition(",")[2]).decode().splitlines()))
    whole = {p["line"]: p for p in points if (p["chart"], p["x"]) == ("by_size", "4")}
    for line, key in (
        ("selector", "selector"),
        ("any member", "any_member"),
        ("any copy", "any_copy"),
    ):
        low, value, high = (float(whole[line][column]) for column in ("low", "solved", "high"))
        assert low - 1e-9 <= value == solved[key] <= high + 1e-9
    assert "copies of a member are that member" in page.text


def test_the_openings_report_claims_no_gain_that_it_has_not_found():
    agent = agent_for(open_league("untrained:tic-tac-toe"))
    row = {"name": "5", "position": None, "moves": ["5"], "scores": [[0.5] * 5] * 2}
    result = {"elo": -70, "games": 1, "distinct_games": 1, "simulations": 1, "member_scores": []}
    found = {"value": 12, "low": -3, "high": 27}
    result["against"] = {"specialists": found, "member_0": found, "gain": found}
    for members, high, words in [
        ([0, 0], -5, "nothing to gain"),
        ([0, 1], -5, "is worse than keeping"),
        ([0, 1], 5, "no clear gain"),
    ]:
        result |= {"openings": [row | {"specialists": members}], "elo_interval": [-99, high]}
        page, _ = opening_report(agent, result, "runs/<rival>")
        assert words in page and "opening gains" not in page
        assert "runs/&lt;rival&gt;" in page and "(−3 to +27)" in page


@pytest.mark.parametrize(("rules", "cell"), [("hex.py:Hex:size=4", (0, 1)), ("fast_hex.py", None)])
def test_a_users_board_game_gets_its_occupancy_as_a_board(rules, cell):
    config = resolve_config({"game": f"{Path(__file__).parents[2]}/examples/{rules}"})
    game = make_game(config.game)
    reached = game.after(game.initial()[0], game.legal(game.initial())[0, 1])[None]
    occupancy = game.occupancy(reached, np.zeros(1, np.int32)).repeat(4, axis=0)
    maps = occupancy_maps(League(config, {}, {"occupancy": occupancy}))
    assert len(maps.labels.rows) == len(maps.labels.columns) > 3
    if cell:  # The first player's stone on b1, and its image under the half turn.
        assert np.argwhere(maps.values[0]).tolist() == [[0, *cell], [0, 3, 2]]
