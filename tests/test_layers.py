"""What import-linter's contracts in pyproject.toml cannot see."""

import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent


def lines_with(pattern, *packages):
    files = [file for package in packages for file in (ROOT / package).rglob("*.py")]
    assert files
    lines = [(file, line) for file in files for line in file.read_text().splitlines()]
    return [f"{file.name}: {line.strip()}" for file, line in lines if re.search(pattern, line)]


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("league", "league_base", "league_envs", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "league.api.serving" in imports["league.cli.serve"]  # It is inside a function.
    TopologicalSorter(imports).prepare()  # Its error names the modules of a circle.


def test_no_folder_but_the_commands_has_over_twenty_modules():
    files = [
        file for top in ("league", "envs", "benchmarks") for file in (ROOT / top).rglob("*.py")
    ]
    sizes = Counter(file.parent for file in files if file.name != "__init__.py")
    assert {folder for folder, size in sizes.items() if size > 20} <= {ROOT / "league" / "cli"}


def test_no_generic_layer_asks_which_search_a_league_uses():
    layers = "cli", "api", "serving", "training", "evaluation", "tracking", "storage"
    asking = r"search\.method\b|isinstance\(.*(?<!Search)Agent\b"  # SearchAgent has any search.
    assert not lines_with(asking, *(f"league/{layer}" for layer in layers))


def test_no_drawing_is_parsed():
    assert not lines_with(r"\.render\([^)]*\)\.(split|find|index)", "league", "envs")


def test_advice_from_a_sparse_league_loads_no_heavy_library():
    program = (
        "import sys, league; league.load('builtin:connect-four').advise('44', simulations=20); "
        "print(*{'torch', 'ray', 'mlflow', 'scipy.stats'} & sys.modules.keys())"
    )
    assert not subprocess.check_output([sys.executable, "-c", program], text=True).strip()
