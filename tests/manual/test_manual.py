"""The README and the docs say what is so."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from league.cli import build_app
from support import config_reference
from support.hosts import clean_environment
from support.manual import PAGES, ROOT, Example, examples_in
from support.processes import isolated

EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_config_reference_is_current():
    assert config_reference.PAGE.read_text() == config_reference.reference()


@EACH_PAGE
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@EACH_PAGE
def test_the_commands_scripts_and_pages_that_are_named_exist(page):
    """This also covers commands within sentences, and those that no test can run."""
    text, commands = page.read_text(), get_command(build_app()).commands
    lines = [example.text for example in examples_in(text) if example.language == "sh"]
    for line in [*lines, *re.findall(r"(?<!`)`(league [a-z][^`]*)`", text)]:
        if found := re.search(r"(?:^|\s)league\s+([a-z-]+)([^#|]*)", re.sub('".*?"', "", line)):
            options = {o for p in commands[found[1]].params for o in (*p.opts, *p.secondary_opts)}
            assert set(re.findall(r"\s(--[\w-]+)", found[2])) <= {*options, "--trust"}, line
    scripts = [
        name.replace(".", "/") + ".py" for name in re.findall(r"-m\s+(benchmarks[\w.]+)", text)
    ]
    brief = re.findall(r"`(search|training|games|solvers|service)\.(?!simulations)(\w+)", text)
    scripts += [f"benchmarks/{a}/{b}.py" for a, b in brief if page.name == "benchmarks.md"]
    for name in [*scripts, *re.findall(r"\b(?:benchmarks|examples|tests)/[\w/-]+\.\w+", text)]:
        assert (ROOT / name).exists()


def test_every_page_that_the_code_names_exists():
    folders = "league", "envs", "configs", "examples", "deploy"
    files = [
        f for name in folders for f in (ROOT / name).rglob("*") if f.suffix in (".py", ".yaml")
    ]
    named = {page for file in files for page in re.findall(r"docs/[\w-]+\.md", file.read_text())}
    assert not [page for page in named if not (ROOT / page).exists()]


def test_the_sample_tables_of_depth_are_the_examples():
    text = (ROOT / "docs" / "depth.md").read_text()
    for name in "depth-tic-tac-toe.csv", "depth-chess.yaml":
        assert (ROOT / "examples" / name).read_text() in text


def test_a_mark_excuses_only_the_examples_that_it_names():
    page = (
        "<!-- needs a cluster: --address -->\n```sh\nleague a\nleague b --address x\n```\n"
        "Then:\n```python\nprint()\n```\n```console\n$ league c\noutput\n```\n"
    )
    assert list(examples_in(page)) == [
        Example("sh", "league a"),
        Example("sh", "league b --address x", "a cluster"),
        Example("python", "print()\n"),
        Example("sh", "league c"),
    ]
    with pytest.raises(ValueError, match="language"):
        list(examples_in("```\nleague a\n```\n"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "cases", ["not with_ray", pytest.param("with_ray", marks=pytest.mark.extended)]
)
def test_the_examples_run(cases, tmp_path):
    file = Path(__file__).with_name("example_cases.py")
    options = ["-q", "-k", cases, "-p", "no:cacheprovider", "--basetemp", tmp_path / "cases"]
    command = isolated(sys.executable, "-m", "pytest", file, *options)
    result = subprocess.run(command, env=clean_environment(), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "skipped" not in result.stdout
