"""A search from outside the package, on an existing league."""

import io
import re
import sys
from dataclasses import replace

import pytest

import league
from league.api.loading import open_league
from league.population.config import LeagueConfig
from league.population.registries import SEARCHERS
from league.storage.league_file import pack_league
from league_envs import InputError
from support.own_games import EXAMPLES, edited, install, line_of

FILE = EXAMPLES / "best_first.py"
OUTSIDE = "--search", f"searcher={FILE}"
C4 = "builtin:connect-four"


def test_it_advises(cli):
    advice = cli("advise", C4, "--moves", "2233", "--simulations", 300, *OUTSIDE, "--json").json
    assert (advice["move"], advice["value"]) == ("4", 1)
    assert len(advice["candidates"][0]["line"]) == 3
    assert advice["candidates"][0]["probability"] == max(
        candidate["probability"] for candidate in advice["candidates"]
    )


def test_it_keeps_to_allowed_moves_and_a_clock_and_plays_as_a_team():
    team, search = league.load(C4), {"searcher": str(FILE)}
    advice = team.advise("2233", allowed="1 7", seconds=0.05, rule="value", search=search)
    assert sorted(candidate.move for candidate in advice.candidates) == ["1", "7"]
    assert len({proposal.value for proposal in advice.members}) > 1
    with pytest.raises(InputError, match="selects by joint or value, not by 'lcb'"):
        team.advise(rule="lcb", search=search)
    with pytest.raises(InputError, match="exploration"):
        team.advise(search=search | {"exploration": 2})


def test_it_solves_puzzles(cli):
    solved = cli("puzzles", C4, "--limit", 20, "--simulations", 80, *OUTSIDE, "--json").json[
        "solved"
    ]
    assert solved["selector"] >= 0.8 > solved["chance"]


def test_it_plays_a_match(cli):
    ours = "--set-a", f"searcher={FILE}", "--set-a", "simulations=30"
    assert cli("match", C4, "random", "--games", 4, *ours, "--json").json["score"] == 1


def test_it_speaks_uci(cli, monkeypatch):
    script = b"position fen 6k1/5ppp/8/8/8/8/8/3R2K1 w - - 0 1\ngo nodes 200\n"
    script += b"position startpos\ngo depth 3\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(script)))
    said = cli("uci", "builtin:chess", *OUTSIDE).out
    assert "bestmove d1d8" in said
    assert re.search(r"info depth 3 .* pv \w+ \w+ \w+\n", said)


def test_it_may_be_a_leagues_default(cli, tmp_path, forget):
    plain, path = open_league(C4), tmp_path / "league.safetensors"
    values = plain.config.league_values() | {"searcher": SEARCHERS.record(str(FILE))}
    path.write_bytes(pack_league(replace(plain, config=LeagueConfig.parse(values))))
    asked = "--simulations", 50, "--json"
    theirs, ours = (cli("advise", C4, *asked, *more).json for more in (OUTSIDE, ()))
    forget()
    assert "--trust PATH/best_first.py" in cli("advise", path).refusal
    assert cli("advise", path, *asked, "--trust", FILE).json == theirs != ours
    assert cli("advise", path, *asked, "--search", "searcher=own").json == ours


def test_an_installed_one_has_a_short_name(tmp_path, monkeypatch):
    edited(tmp_path, "best_first.py", name="installed_search.py")
    install(tmp_path, "best-first", "installed_search:BestFirst", SEARCHERS.group)
    monkeypatch.syspath_prepend(tmp_path)
    assert league.load(C4).advise("112233", search={"searcher": "best-first"}).move == "4"


@pytest.mark.parametrize(
    ("old", "new", "at", "says"),
    [
        ("sign = -1", "1 // 0; sign = -1", "1 // 0", "ZeroDivisionError"),
        ("], c.value)", "], 9.0)", "def think", "it gave Line"),
    ],
)
def test_a_broken_one_gives_its_file_and_line(cli, tmp_path, old, new, at, says):
    file = edited(tmp_path, "best_first.py", old, new)
    refusal = cli("advise", C4, "--search", f"searcher={file}").refusal
    assert f"line {line_of(file, at)}, in think: {says}" in refusal
