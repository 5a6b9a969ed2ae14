"""No command loses a file. The options are taken from the command line's own definition."""

import io
import re
import shutil
from pathlib import Path
from typing import get_type_hints

import pytest

import league
from league.api.loading import files_of
from league.cli import build_app

QUICK = "--simulations 2"
# For each output: a quick command that ends where the name goes, and the name's usual suffix.
OUTPUTS = {
    ("export", "file"): [("team", ".safetensors")],
    ("join", "out"): [("team team --out", ".safetensors")],
    ("tune", "out"): [("team --workers 1 --trials 2 --games 2 --confirm 2 --out", ".safetensors")],
    ("openings", "out"): [(f"team book.txt --seeds 2 {QUICK} --out", ".safetensors")],
    ("openings", "report"): [(f"team book.txt --seeds 2 {QUICK} --report", ".html")],
    ("puzzles", "report"): [("team set.csv --simulations 20 --report", ".html")],
    ("make-puzzles", "out"): [("team --count 2 --out", ".csv")],
    ("analyse", "out"): [(f"builtin:chess game.pgn {QUICK} --out", ".pgn")],
    ("match", "out"): [(f"team random --book book.txt --games 2 {QUICK} --out", ".jsonl")],
    ("play", "out"): [(f"team {QUICK} --out", ".jsonl")],
    ("rate", "plot"): [(f"team random --book book.txt --games 2 {QUICK} --plot", ".png")],
    ("depth", "plot"): [(f"team --games 2 {QUICK} --plot", ".svg")],
    ("solve", "out"): [
        ("matrix.csv --iterations 5 --out", ".json"),
        ("holdem --board AsKd7h4c2s --range QQ+ --iterations 2 --out", ".json"),
    ],
    ("solve", "plot"): [("matrix.csv --iterations 5 --plot", ".pdf")],
    ("solve", "checkpoint"): [("matrix.csv --iterations 5 --checkpoint", ".state")],
    ("exploit", "out"): [("strategy.json --out", ".json"), (f"poker {QUICK} --out", ".json")],
}
FOLDERS = {
    ("train", "out"): "tic-tac-toe --set cluster.workers=0 --minutes 0.01 --out",
    ("sweep", "out"): "tic-tac-toe --seeds 1 --minutes 0.01 --out",
    ("study", "out"): "tic-tac-toe --seeds 1 --minutes 0.01 --workers 1 --out",
    ("solve", "mlflow"): "kuhn --iterations 5 --mlflow",
}
# Every other parameter that takes text, by its name in any command, or as COMMAND.NAME.
NOT_OUTPUTS = """
    a abstraction address against allowed assignments b bets board book config constraints earlier
    analyse.file infer.file files game grid hand host ip league leagues method moves oop parent
    player players position raises ranges ray_options rule run search seat set_a set_b source
    sources sprt stack target theme token token_file tracking_uri transfer url
    study.arm study.only study.puzzles serve.allow_origin gtp.rules
"""
CASES = [(name, *case) for (name, _), cases in OUTPUTS.items() for case in cases]


def test_every_parameter_that_could_name_an_output_is_tried_here():
    commands = {c.name: get_type_hints(c.callback) for c in build_app().registered_commands}
    found = {
        (name, parameter)
        for name, parameters in commands.items()
        for parameter, kind in parameters.items()
        if re.search(r"\bstr\b|Path|File", str(kind))
        and not {parameter, f"{name}.{parameter}"} & set(NOT_OUTPUTS.split())
    }
    assert found == {*OUTPUTS, *FOLDERS}
    assert all("force" in commands[name] for name, _ in OUTPUTS)


@pytest.fixture(autouse=True)
def home(tmp_path, fixtures, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(fixtures / "runs" / "tic-tac-toe-v1", "run")
    shutil.copytree(fixtures / "runs" / "kuhn-v1", "poker")
    shutil.copy("run/league.safetensors", "team")
    Path("book.txt").write_text("5\n1\n")
    Path("set.csv").write_text("moves,best\n1 4 2 5,3\n")
    Path("game.pgn").write_text("1. e4 e5 *\n")
    Path("matrix.csv").write_text(",a,b\nx,1,0\ny,0,1\n")
    Path("strategy.json").write_text(
        '{"game": "matrix.csv", "strategy": {"row": {"x": 1}, "column": {"a": 1}}}'
    )


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def run_files():
    return [path for path in Path("run").rglob("*") if path.is_file()]


def link(target, name, is_hard=False):
    (Path(name).hardlink_to if is_hard else Path(name).symlink_to)(Path(target).absolute())
    return name


@pytest.mark.parametrize(("name", "words", "suffix"), CASES)
def test_no_output_replaces_what_is_not_its_own(cli, name, words, suffix):
    """Each victim has the usual suffix too, so that only its content or its place can save it."""
    Path("foreign").write_bytes(b"%PDF-1.4 notes on selfplay-league")
    checkpoint = "run/checkpoints/00000001.safetensors"
    sources = "run/league.safetensors", checkpoint, "run/run.json", "foreign"
    unforced = [shutil.copy(source, f"copy{n}{suffix}") for n, source in enumerate(sources)]
    inputs = [word for word in words.split() if Path(word).is_file()]
    inputs += ["matrix.csv"] * ("strategy.json" in inputs)  # Its game.
    protected = [*inputs, *run_files(), f"run/checkpoints/new{suffix}", "poker/run.json"]
    protected += [link(path, f"soft{n}{suffix}") for n, path in enumerate([*inputs, checkpoint])]
    protected += [link(path, f"hard{n}{suffix}", True) for n, path in enumerate(inputs)]
    if "poker" in words:
        protected.append(link("poker/league.safetensors", f"linked{suffix}", True))
    Path(locked := shutil.copy("foreign", f"locked{suffix}")).chmod(0o400)
    before = contents()
    for victim in unforced:
        assert "--force" in cli(name, *words.split(), victim).refusal
    for victim in protected:
        refusal = cli(name, *words.split(), victim, "--force").refusal
        assert "is an input" in refusal or "part of the run" in refusal
    assert "read-only" in cli(name, *words.split(), locked, "--force").refusal
    assert contents() == before


@pytest.mark.parametrize(("name", "words", "suffix"), [c for c in CASES if c[0] != "tune"])
def test_force_replaces_a_file_and_nothing_else_changes(cli, name, words, suffix, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("resign\n"))
    (out := Path(f"out{suffix}")).write_text("mine")
    out.chmod(0o600)
    before = contents()
    assert cli(name, *words.split(), out, "--force").code == 0
    after = contents()
    assert {path.stem for path in after if after[path] != before.get(path)} == {"out"}
    assert out.stat().st_mode & 0o777 == 0o600
    is_kept = suffix in (".safetensors", ".jsonl")  # Leagues and played games.
    assert cli(name, *words.split(), out).code == (2 if is_kept else 0)


@pytest.mark.parametrize(("name", "words"), [(name, words) for (name, _), words in FOLDERS.items()])
def test_no_folder_is_made_of_a_file_or_within_a_runs_own(cli, name, words):
    before = contents()
    for victim in ["team", "set.csv", *run_files(), "run/checkpoints/new", "poker"]:
        assert cli(name, *words.split(), victim).refusal
    assert contents() == before


def test_a_sweep_keeps_someone_elses_summary(cli):
    Path("theirs").mkdir()
    Path("theirs/sweep.json").write_text('{"lr": [1, 2]}')
    assert "--force" in cli("sweep", *FOLDERS["sweep", "out"].split(), "theirs").refusal


def test_two_outputs_of_a_command_never_share_a_file(cli):
    for words in (
        "openings team --out x.html --report x.html",
        "openings team --out x.csv --report x.html",
        "solve kuhn --out x.png --plot ./x.png",
        "solve kuhn --out x --checkpoint x",
    ):
        assert "two outputs" in cli(*words.split(), "--force").refusal


def test_a_reports_table_is_an_output_too(cli):
    def report(page, *more):
        return cli("puzzles", "team", "set.csv", "--simulations", 20, "--report", page, *more)

    assert report("page.html").code == 0
    shutil.copy("page.html", "set.html")
    assert "set.csv is an input" in report("set.html", "--force").refusal
    assert "page.html exists" in cli("openings", "team", "--report", "page.html").refusal
    Path("page.csv").write_text("mine")
    assert "page.csv exists" in report("page.html").refusal


def test_a_builtin_league_and_trusted_code_are_inputs(cli, fixtures, forget):
    [shipped] = files_of("builtin:connect-four")
    copy = link(shipped, "shipped.txt")  # A wrong suffix, so that a failure here harms nothing.
    refusal = cli("match", "builtin:connect-four", "random", "--out", copy, "--force").refusal
    assert "is an input" in refusal
    forget()
    shutil.copy(fixtures / "own-game" / "pile.py.txt", "pile.py")
    own = fixtures / "own-game" / "league.safetensors"
    assert "is an input" in cli("export", own, "pile.py", "--trust", "pile.py", "--force").refusal


def test_python_has_the_same_rules():
    before, solution = contents(), league.solve("matrix.csv", iterations=5)
    measured = league.assess("strategy.json").purified()
    for write, cause in [
        (lambda: solution.save("team"), "--force"),
        (lambda: solution.save("matrix.csv", force=True), "is an input"),
        (lambda: measured.save("strategy.json", force=True), "is an input"),
        (lambda: league.solve("kuhn", checkpoint="run/run.json", force=True), "part of the run"),
        (lambda: league.solve_spot("AsKd7h4c2s", out="team"), "--force"),
        (lambda: league.export(league.load("team"), "team", force=True), "is an input"),
    ]:
        with pytest.raises(league.InputError, match=cause):
            write()
    assert contents() == before
    solution.save("team", force=True)
    solution.save("team")
    assert league.assess("team").value == pytest.approx(solution.value)


@pytest.mark.parametrize(
    "words",
    [
        f"openings run --depth 1 --seeds 2 {QUICK}",
        "puzzles run set.csv --simulations 20",
        f"match run team --games 2 {QUICK}",
        f"rate run team --games 2 {QUICK}",
        f"depth run --games 2 {QUICK}",
        f"exploit poker {QUICK}",
        f"advise run {QUICK}",
    ],
)
def test_measuring_changes_nothing(cli, words):
    before = contents()
    assert cli(*words.split()).code == 0
    assert contents() == before


def test_control_codes_in_a_users_file_do_not_reach_the_terminal(cli):
    Path("book.csv").write_text("name,moves,x\x1b[2J\n\x1b]0;title\x07,5,\nbad,\x1b[2J,\n")
    for outcome in (
        cli("openings", "team", "book.csv", "--seeds", 2, *QUICK.split()),
        cli("openings", "\x1b[2J"),
    ):
        assert outcome.err and not {"\x1b", "\x07"} & set(outcome.out + outcome.err)
