"""Train each game on one private Ray, whose workers never get to see the users' files."""

import json
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))

import league
from league.cluster.connection import connect
from league.cluster.ray_runner import start_ray_runner
from league.plugins import Matchmaker
from league.population.registries import DIVERSITY_FEATURES, RECIPES
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.storage.league_file import pack_league, read_league
from league_envs import InputError, make_game
from support.own_games import edited, install

SETTINGS = {"cluster.workers": 1, "search.simulations": 16, "replay.minimum": 300}


def train(spec, games, file, **overrides):
    config = resolve_config({"game": spec}, SETTINGS | overrides)
    with start_ray_runner(None, config, recipe_for(config), lambda: None) as runner:
        while runner.counters.get("games", 0) < games:
            runner.advance()
        runner.halt()
        trained = runner.league()
        file.write_bytes(pack_league(trained))
    result = league.match(file, "random", games=600 if "card" in spec else 100, simulations=16)
    return {"steps": trained.learner_steps, "least_payoff": result["payoff_interval"][0]}


class Mirror(Matchmaker):
    def opponents(self, member, payoffs):
        return [other == member for other in range(len(payoffs))]


def with_plugins(game, folder, only_there):
    """Their files are gone before any worker starts."""
    sources, results = folder / "sources", {}
    names = {"population.matchmaker": Mirror}
    features = edited(sources, "hex_features.py")
    names["population.diversity_features"] = DIVERSITY_FEATURES.record(str(features))
    broken = edited(sources, "outcome_recipe.py", "signs = ", f"{only_there}; signs = ", "bad.py")
    recipes = [RECIPES.record(str(p)) for p in (edited(sources, "outcome_recipe.py"), broken)]
    for file in sources.glob("*.py"):
        file.unlink()
    file = folder / "plugins.safetensors"
    results["plug-ins"] = train(game, 600, file, recipe=recipes[0], **names)
    results["statistics"] = {k: a.tolist() for k, a in read_league(file).standings.items()}
    try:
        train(game, 1, file, recipe=recipes[1])
    except InputError as error:
        results["plug-in fault"] = str(error)
    return results


def main(folder):
    (sources := folder / "sources").mkdir()
    only_there = f"assert __import__('os').getpid() == {os.getpid()}, 'in a worker'"
    broken = edited(
        sources,
        "hex.py",
        "cells[move] = mover + 1",
        f"{only_there}; cells[move] = mover + 1",
        "broken.py",
    )
    edited(sources, "high_card.py", name="installed_cards.py")
    install(sources, "high-card", "installed_cards:HighCard")
    results = {}
    with connect(None, 2):
        sys.path.append(str(sources))  # Too late for Ray to pass it on.
        hexes, broken = (
            make_game(f"{path}:size=4") for path in (edited(sources, "hex.py"), broken)
        )
        make_game("high-card")
        othello = make_game(str(edited(sources, "othello.py")))
        for file in sources.glob("*.py"):
            file.unlink()
        games = {
            "hex": (hexes.spec, 200),
            "high-card": ("high-card", 150),
            "breakthrough": ("openspiel:breakthrough(rows=5,columns=3)", 200),
            "dots_and_boxes": ("openspiel:dots_and_boxes", 200),
            "pig": ("openspiel:pig(winscore=20)", 200),
        }
        for name, (spec, count) in games.items():
            results[name] = train(spec, count, folder / f"{name}.safetensors")
        results["othello"] = train(othello.spec, 200, folder / "othello", recipe="alphabeta")
        results |= with_plugins(hexes.spec, folder, only_there)
        try:
            train(broken.spec, 1, folder / "broken.safetensors")
        except InputError as error:
            results["fault"] = str(error)
    (folder / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
