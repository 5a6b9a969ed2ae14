"""Users' own selector rules, diversity features, matchmakers and recipes."""

import json
import pickle
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import league
import league_envs
from league import plugins
from league.api.loading import open_league
from league.population.config import LeagueConfig
from league.population.matchmaker import opponent_odds
from league.population.registries import MATCHMAKERS, RECIPES
from league.recipes.presets import read_source, resolve_config
from league.recipes.registry import agent_for, recipe_for
from league.storage.league_file import pack_league
from league.storage.run_folder import RunFolder
from league_envs import InputError
from support.leagues import random_states, runner_after
from support.own_games import EXAMPLES, edited, install, line_of
from support.service import running

QUICK = {"self_play.games": 8, "search.simulations": 4, "network.width": 64}
ALONE = ["--set", "cluster.workers=0", "--set", "max_games=1500"]
MANUAL = (EXAMPLES.parent / "docs" / "extending.md").read_text()


class Listed(plugins.Matchmaker):
    def __init__(self, weights: tuple[float, ...] = (1, 1), is_on: bool = True):
        self.weights = weights

    def opponents(self, member, payoffs):
        return self.weights


def matchmaker_of(overrides):
    config = resolve_config({"game": "tic-tac-toe"}, overrides)
    return config.population.matchmaker, MATCHMAKERS.build(config.population.matchmaker)


def saved_with(folder, **changes):
    """An untrained league whose stored config says this, whatever it is."""
    plain = open_league("untrained:tic-tac-toe")
    values = plain.config.league_values()
    for key, value in changes.items():
        (values if key == "recipe" else values["population"])[key] = value
    path = folder / "league.safetensors"
    path.write_bytes(pack_league(replace(plain, config=LeagueConfig.parse(values))))
    return path


def test_every_public_name_exists():
    assert all(isinstance(getattr(plugins, name), type) for name in plugins.__all__)


def test_a_file_is_recorded_alike_however_its_options_are_given(tmp_path):
    file, key = edited(tmp_path, "hardest_opponent.py"), "population.matchmaker"
    (config := tmp_path / "run.yaml").write_text(re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1])
    ways = [
        {key: f"{file}:Hardest:temperature=0.05"},
        {key: f"{file}:temperature=5e-2"},
        {key: {"name": str(file), "temperature": 0.05}},
        {key: f"{file}:temperature=9", f"{key}.temperature": 0.05},
        {key: read_source(config)["population"]["matchmaker"]},
    ]
    (name,) = {matchmaker_of(way)[0] for way in ways}
    assert re.fullmatch(r"hardest_opponent\.py@\w{12}:Hardest:temperature=0\.05", name)
    assert MATCHMAKERS.build(name).temperature == 0.05


def test_an_entry_point_and_a_class_are_plug_ins_too(tmp_path, monkeypatch):
    edited(tmp_path, "hardest_opponent.py", name="installed_hardest.py")
    install(tmp_path, "hardest", "installed_hardest:Hardest", MATCHMAKERS.group)
    monkeypatch.syspath_prepend(tmp_path)
    name, built = matchmaker_of({"population.matchmaker": "Hardest:temperature=2"})
    assert (name, built.temperature) == ("hardest:temperature=2.0", 2)
    given = {"name": Listed, "weights": [3, 1], "is_on": False}
    name, built = matchmaker_of({"population.matchmaker": given})
    assert name == "Listed@python:is_on=False,weights=[3.0,1.0]"
    assert pickle.loads(pickle.dumps(built)).weights == (3, 1)


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ("psro", "unknown matchmaker 'psro'"),
        ("absent.py", "there is no Python file"),
        (f"{EXAMPLES}/hex.py", "defines no subclass of league.plugins.Matchmaker"),
        (f"{EXAMPLES}/hardest_opponent.py:Hardst", "Did you mean 'Hardest'"),
        (f"{EXAMPLES}/hardest_opponent.py:temperture=1", "Did you mean 'temperature'"),
        (f"{EXAMPLES}/hardest_opponent.py:temperature=hot", "valid number"),
        ("uniform:temperature=1", "has no option 'temperature'"),
        ({"temperature": 1}, "with options, write {name:"),
        ({"name": Listed, "weights": {"a": 1}}, "or a list of those"),
        (Listed(), "a name, file.py:Name or a class"),
        (dict, "not a subclass of league.plugins.Matchmaker"),
        (plugins.Matchmaker, "must define opponents"),
    ],
    ids=lambda value: str(value).rpartition("/")[2][:12].partition("<")[0],
)
def test_a_wrong_name_or_option_is_refused_with_the_remedy(given, says):
    with pytest.raises(InputError, match=re.escape(says)):
        matchmaker_of({"population.matchmaker": given})


def test_the_example_matchmaker_prefers_the_opponents_that_win():
    strength = np.array([0.0, 0.5, -0.5])
    hardest = matchmaker_of({"population.matchmaker": f"{EXAMPLES}/hardest_opponent.py"})[1]
    odds = opponent_odds(strength[:, None] - strength[None], hardest)
    assert (odds[:, :, 1] > 0.99).all() and odds.sum(axis=2) == pytest.approx(1)


def test_a_matchmaker_decides_who_meets_whom():
    only_first = {"name": Listed, "weights": [1, 0, 0]}
    population = {"members": 3, "matchmaker": only_first}
    trained = runner_after("tic-tac-toe", 100, population=population, **QUICK).league()
    games = trained.standings["payoff_games"]
    assert games[0].all() and games[:, 0].all() and not games[1:, 1:].any()


@pytest.mark.parametrize("weights", [[1, 1, 1], [0, 0], [2, -1]])
def test_weights_that_cannot_be_drawn_from_are_refused_with_their_line(weights):
    built = matchmaker_of({"population.matchmaker": {"name": Listed, "weights": weights}})[1]
    with pytest.raises(InputError, match=r"test_plugins\.py, line \d+, in opponents: it gave"):
        opponent_odds(np.zeros((2, 2)), built)


def test_a_rule_chooses_the_member_and_may_be_the_leagues_default(cli, tmp_path, forget):
    last = edited(
        tmp_path, "cautious_rule.py", "return roots.values", "return 9.0 * searches + roots.values"
    )
    team = league.load("untrained:tic-tac-toe")
    advice = team.advise(rule=str(last), simulations=30)
    assert advice.member == team.members - 1 and advice.rule.startswith("cautious_rule.py@")
    assert (
        cli(
            "puzzles",
            "untrained:tic-tac-toe",
            "--limit",
            4,
            "--simulations",
            20,
            "--rule",
            last,
            "--json",
        ).json["rule"]
        == advice.rule
    )
    file = saved_with(tmp_path, selector=advice.rule)
    forget()
    assert "--trust PATH/cautious_rule.py" in cli("advise", file).refusal
    assert cli("advise", file, "--rule", "lcb", "--json").json["rule"] == "lcb"
    answer = cli("advise", file, "--simulations", 30, "--trust", last, "--json").json
    assert (answer["member"], answer["move"]) == (advice.member, advice.move)


def test_a_selector_may_build_its_own_search():
    class Loner(plugins.Selector):
        def begin(self, agent, states, searchers):
            return agent.begin_search(states, member=self.league.members - 1)

    team = league.load("untrained:tic-tac-toe")
    own = team.advise("5", rule=Loner, simulations=50)
    assert own.candidates == team.advise("5", member=team.members - 1, simulations=50).candidates


def test_own_features_keep_the_game_and_its_preset():
    class Centre(plugins.DiversityFeatures):
        size = 2

        def of(self, states, movers):
            holds = self.game.observe(states)[:, :, 1, 1].any(axis=1)
            return np.column_stack([holds, np.full(len(states), 0.25)])

    usual = resolve_config({"game": "tic-tac-toe"}).model_dump()
    own = resolve_config({"game": "tic-tac-toe"}, {"population.diversity_features": Centre})
    usual["population"]["diversity_features"] = "Centre@python"
    assert own.model_dump() == usual
    trained = runner_after("tic-tac-toe", 60, population={"diversity_features": Centre}, **QUICK)
    occupancy = trained.league().standings["occupancy"]
    assert occupancy[:, 1] == pytest.approx(0.25) and (occupancy[:, 0] > 0).all()
    assert trained.league().game is league_envs.make_game("tic-tac-toe")
    assert trained.league().game.occupancy_size == 3


def test_the_example_features_describe_a_plain_game():
    hexes, population = (
        f"{EXAMPLES}/hex.py:size=3",
        {"diversity_features": f"{EXAMPLES}/hex_features.py:rings=2"},
    )
    trained = runner_after(hexes, 40, population=population, **QUICK).league()
    assert trained.standings["occupancy"].sum(axis=1) == pytest.approx(1)
    game = trained.config.with_diversity(trained.game)
    states = np.stack([game.replay(None, "b2 a1 c3")] * 2)
    assert game.occupancy(states, np.arange(2)).tolist() == [[0.5, 0.5], [1, 0]]


def test_own_features_tilt_a_search_by_gtcfr(forget):
    class Depth(plugins.StateFeatures):
        size = 1

        def of_state(self, state, mover):
            return [state[0] / 20]

    trained = runner_after("kuhn", 40, population={"diversity_features": Depth}, **QUICK).league()
    assert trained.standings["occupancy"].shape == (trained.members, 1)
    forget()
    with pytest.raises(InputError, match=re.escape("league_envs.trust(Depth)")):
        agent_for(trained)
    league_envs.trust(Depth)
    assert agent_for(trained).rules.occupancy_size == 1


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("/ max(len(own), 1)", "* 2", "must be from 0 to 1"),
        ("in range(self.size)]", "in range(self.size + 1)]", "not numbers in"),
    ],
)
def test_features_out_of_shape_or_range_never_reach_a_kernel(old, new, says, tmp_path):
    file = edited(tmp_path, "hex_features.py", old, new)
    config = resolve_config(
        {"game": f"{EXAMPLES}/hex.py"}, {"population.diversity_features": str(file)}
    )
    game = config.with_diversity(league_envs.make_game(config.game))
    states = random_states(game, 4, 5)
    with pytest.raises(
        InputError, match=f"line {line_of(file, 'def of_state')}, in of_state.*{says}"
    ):
        game.occupancy(states, np.zeros(len(states), np.int32))


@pytest.mark.parametrize(
    ("key", "example", "line"),
    [
        ("population.matchmaker", "hardest_opponent.py", "losses = "),
        ("population.diversity_features", "hex_features.py", "own = "),
        ("recipe", "outcome_recipe.py", "signs = "),
        ("recipe", "outcome_recipe.py", "errors = "),
    ],
)
def test_a_broken_part_gives_its_file_and_line(key, example, line, tmp_path):
    file = edited(tmp_path, example, line, f"1 // 0; {line}")
    place = re.escape(f"{file}, line {line_of(file, line)}, in ")
    with pytest.raises(InputError, match=rf"{place}\w+: ZeroDivisionError"):
        runner_after(f"{EXAMPLES}/hex.py:size=3", 400, **{key: str(file), "replay.minimum": 10})


def test_a_broken_rule_gives_its_file_and_line(cli, tmp_path):
    file = edited(tmp_path, "cautious_rule.py", "visits = roots", "visits = root")
    refusal = cli("advise", "untrained:tic-tac-toe", "--rule", file, "--simulations", 10).refusal
    assert f"{file}, line {line_of(file, 'visits = root')}, in score: NameError" in refusal


@pytest.mark.parametrize("key", ["recipe", "selector", "matchmaker", "diversity_features"])
@pytest.mark.parametrize("form", ["{}", "{}@0123456789ab:Name", "Name@python"])
def test_a_league_file_alone_runs_no_code(key, form, cli, tmp_path, forget):
    (code := tmp_path / "marker.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    file = saved_with(tmp_path, **{key: form.format(code)})
    forget()
    outcome = cli("advise", file, "--simulations", 10)
    if key in ("recipe", "selector"):
        assert re.search("may not name a path|never runs code", outcome.refusal)
    else:
        assert outcome.code == 0  # Advice does not need them.
    assert not (tmp_path / "ran").exists()


def test_a_stored_run_may_name_no_plug_in_by_its_path(cli, fixtures, tmp_path):
    run = shutil.copytree(fixtures / "runs/tic-tac-toe-v1", tmp_path / "run")
    (code := tmp_path / "marker.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    identity = json.loads((run / "run.json").read_text())
    identity["config"]["population"]["matchmaker"] = str(code)
    (run / "run.json").write_text(json.dumps(identity))
    assert "may not name a path" in cli("train", "tic-tac-toe", "--out", run).refusal
    assert not (tmp_path / "ran").exists()


def test_a_recipe_has_config_keys_of_its_own():
    values = {"game": "tic-tac-toe", "recipe": f"{EXAMPLES}/outcome_recipe.py"}
    assert resolve_config(values, {"outcomes.shrinkage": 1}).outcomes == {"shrinkage": 1}
    with pytest.raises(InputError, match=r"Did you mean 'outcomes\.shrinkage'"):
        resolve_config(values, {"outcomes.shrinkge": 1})
    with pytest.raises(InputError, match="unknown config key 'outcomes'"):
        resolve_config({"game": "tic-tac-toe"}, {"outcomes.shrinkage": 1})


def test_an_installed_recipe_is_the_default_of_the_game_with_its_name(tmp_path, monkeypatch):
    edited(tmp_path, "outcome_recipe.py", name="installed_outcomes.py")
    install(tmp_path, "hex", "installed_outcomes:Outcomes", RECIPES.group)
    monkeypatch.syspath_prepend(tmp_path)
    config = resolve_config({"game": f"{EXAMPLES}/hex.py"})
    assert (config.recipe, type(recipe_for(config)).__name__) == ("hex", "Outcomes")


@pytest.mark.parametrize("recipe", ["alphazero", "holdem", "scotland-yard"])
def test_a_recipe_that_does_not_suit_the_game_is_refused(recipe):
    with pytest.raises(InputError, match=recipe):
        recipe_for(resolve_config({"game": "kuhn", "recipe": recipe})).network()


@pytest.mark.slow
def test_an_outside_recipe_for_a_new_game_trains_advises_matches_and_serves(cli, tmp_path, forget):
    game, recipe = (edited(tmp_path, name) for name in ("hex.py", "outcome_recipe.py"))
    run, settings = tmp_path / "run", ["--set", f"recipe={recipe}", "--set", "population.members=2"]
    assert (
        cli("train", f"{game}:size=3", "--out", run, *settings, *ALONE, "--json").json[
            "learner_steps"
        ]
        > 50
    )
    assert RunFolder(run).league().weights.keys() == {"weight", "bias"}
    forget()
    trust = ["--trust", run / "game/hex.py"]
    assert "the recipe is the Python file outcome_recipe.py" in cli("advise", run, *trust).refusal
    trust += ["--trust", run / "game/outcome_recipe.py"]
    advice = cli("advise", run, "--simulations", 60, *trust, "--json").json
    assert advice["move"] in ("b2", "a2", "c2", "c1", "a3")  # The first moves that win 3×3 Hex.
    result = cli("match", run, "random", "--games", 60, "--simulations", 20, *trust, "--json").json
    assert result["elo_interval"][0] > 0
    with running(run, follow_seconds=0) as client:
        assert client.post("/v1/advice", json={"simulations": 60}).json()["move"] == advice["move"]
        rule = edited(
            tmp_path,
            "cautious_rule.py",
            "import numpy",
            f"open({str(tmp_path / 'ran')!r}, 'w')\nimport numpy",
        )
        assert client.post("/v1/advice", json={"rule": str(rule)}).status_code == 422
        assert not (tmp_path / "ran").exists()
