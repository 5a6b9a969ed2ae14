"""Each page's examples, in order and small. test_manual.py runs these with no route out."""

import inspect
import io
import os
import re
import runpy
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cache, wraps
from pathlib import Path

import pytest
from typer.main import get_command

import league
from league.cli import build_app
from league.serving.http import server
from support.manual import PAGES, ROOT, Example, examples_in
from support.processes import LEAGUE, wait_until
from support.records import FINISHED_SGF
from support.service import in_a_thread

if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w", "v"))]:
    pytest.skip("run these through test_manual.py", allow_module_level=True)

# Each goes to every command or function that has such an option.
SIZES = {"simulations": 8, "games": 2, "hands": 2, "limit": 4, "seeds": 2, "trials": 2}
SIZES |= {"count": 6, "confirm": 2, "iterations": 20, "workers": 1, "solver_nodes": 20_000}
TRAINING = {"cluster.workers": 0, "max_games": 1, "self_play.games": 2, "search.simulations": 2}
TRAINING |= {"population.calibration_positions": 0, "gtcfr.simulations": 2}
NETWORK = {"network.width": 16}
QUICKER = {  # Sizes that are no option of ours.
    r"\.learn\([\d_]+\)": ".learn(1)",
    r'"MlpPolicy", env': '"MlpPolicy", env, n_steps=64',
    r"""(seconds(?:=|": | ))[\d.]+""": r"\g<1>0.1",
    r"--replicas \d+": "--replicas 1",
    r"gtp:gnugo ": "gtp:gnugo --level 0 ",
    r"uci:stockfish": "uci:stockfish --set-b nodes=100",
    r"(--grid \S+?),\S+": r"\1",
}
WITH_RAY = re.compile(
    r"league[ .](sweep|study|ui)\b|--ray\b"
)  # These start servers, and take long.
GAMES = (
    "chess",
    "holdem",
    "leduc",
    "connect-four",
)  # A run's name tells its game, or it is the last.

_POSITION = '6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#; id "mate";\n'
# The reader's own files, by a pattern of their names.
SAMPLES = {
    r"game\w*\.pgn": '[Event "?"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n',
    r"game\w*\.sgf": FINISHED_SGF * 3,
    r"\w+\.epd": _POSITION,
    r"openings\.tsv": "eco\tname\tpgn\nC20\tKing's Pawn Game\t1. e4 e5\n",
    r"hard\.csv": "moves\n4453\n",
    r"puzzles\.csv": "id,moves,best\nwin,112233,4\n",
    r"hands\.jsonl": '{"seat": 0, "hand": "Ks", "moves": "rc/Qh/rc", "shown": "Js"}\n',
}


def small_run(arguments, has_parent):
    """A parent fixes the network, and alpha-beta would compile its search for another width."""
    is_alpha_beta = any(str(each) == "chess" or "alphabeta" in str(each) for each in arguments)
    return TRAINING if has_parent or is_alpha_beta else TRAINING | NETWORK


def steps_of(page):
    steps = list(examples_in(page.read_text()))
    if page.name == "README.md":  # It stands for `make demo`, which would install everything.
        demo = re.findall(r"\)/(league .*)", (ROOT / "Makefile").read_text())
        steps += [Example("sh", line) for line in demo]
    return [step for step in steps if not step.needs]


def pages_where(holds):
    pages = [page for page in PAGES if any(holds(step.text) for step in steps_of(page))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_where(lambda text: not WITH_RAY.search(text))
def test_a_page(page, reader):
    for step in steps_of(page):
        if not WITH_RAY.search(step.text):
            reader.follow(step)


@pages_where(WITH_RAY.search)
def test_a_page_with_ray(page, reader, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    for step in steps_of(page):
        if WITH_RAY.search(step.text) or step.file or step.text.startswith("export "):
            reader.follow(step)


@pytest.fixture
def reader(cli, forget, monkeypatch, tmp_path, tmp_path_factory):
    shared = tmp_path_factory.getbasetemp()
    monkeypatch.setenv(
        "MLFLOW_TRACKING_URI", f"sqlite:///{shared}/mlflow.db"
    )  # It is slow to make.
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for owner in league, league.LoadedLeague:
        for name in dir(owner):
            if not name.startswith("_") and inspect.isfunction(function := getattr(owner, name)):
                monkeypatch.setattr(owner, name, shrunk(function))
    with ExitStack() as servers:

        def serve(service, listener):
            servers.enter_context(in_a_thread(service, listener.dup()))

        monkeypatch.setattr(server, "run", serve)
        yield Reader(cli, forget, monkeypatch, servers, shared)


def shrunk(function):
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments, **keywords):
        parameters = signature.parameters.values()
        options = {p.name for p in parameters if p.kind is p.KEYWORD_ONLY}
        keywords |= {name: SIZES[name] for name in options & SIZES.keys() & keywords.keys()}
        if "overrides" in options:
            small = small_run(arguments[:1], "parent" in keywords)
            keywords["overrides"] = (keywords.get("overrides") or {}) | small
        return function(*arguments, **keywords)

    return call


@cache
def trained(game, folder):
    league.train(game, folder / game, overrides={"replay.minimum": 1, "learner.batch_size": 2})
    return folder / game


class Reader:
    """Does as a page says, with the runs and files that the page takes for granted."""

    def __init__(self, cli, forget, monkeypatch, servers, shared):
        self.cli, self.forget, self.monkeypatch = cli, forget, monkeypatch
        self.servers, self.shared = servers, shared
        self.names = {"__name__": "__main__", "league": league}

    def follow(self, step):
        try:
            if step.file:
                Path(step.file).write_text(step.text)
                return
            self.provide(step.text)
            for pattern, quicker in QUICKER.items():
                step = step._replace(text=re.sub(pattern, quicker, step.text))
            if step.language == "python":
                exec(step.text, self.names)
            else:
                self.run(step)
        except Exception as error:
            error.add_note(f"The example: {step.text}")
            raise

    def provide(self, text):
        outputs = re.findall(
            r"(?:--out |--report |league\.(?:train|sweep)\([^,]*, .)([\w./-]+)", text
        )
        for run in re.findall(r"(?<![\w:])runs/[\w-]+", text):
            if run not in outputs and not Path(run).exists():
                game = next((game for game in GAMES if game in run), GAMES[-1])
                shutil.copytree(trained(game, self.shared), run)
        for pattern, content in SAMPLES.items():
            for name in re.findall(rf"(?<![\w/]){pattern}", text):
                if name not in outputs and not Path(name).exists():
                    Path(name).write_text(content)

    def run(self, step):
        match step.words:
            case ["league", *arguments]:
                self.command(*arguments)
            case ["export", assignment, *_]:
                name = assignment.partition("=")[0]
                self.monkeypatch.setenv(name, self.shell(f"{step.text}\nprintf %s ${name}"))
            case ["curl", *_]:
                assert self.shell(step.text.replace("curl", "curl --fail", 1))
            case ["python", script, *arguments] if script.startswith("examples/"):
                self.monkeypatch.setattr(sys, "argv", [script, *arguments])
                runpy.run_path(script, run_name="__main__")
            case _:
                raise AssertionError("no test can run this; mark it with <!-- needs ... -->")

    def shell(self, line):
        return subprocess.check_output(["sh", "-ec", line], text=True, timeout=120)

    def command(self, name, *arguments):
        options = {p.opts[0] for p in get_command(build_app(name)).commands[name].params}
        sizes = {f"--{key.replace('_', '-')}": size for key, size in SIZES.items()}
        if name == "exploit" and not any("holdem" in word for word in arguments):
            del sizes["--hands"]
        if name == "exploit" and arguments[0].endswith(".json"):
            del sizes["--simulations"]
        if name == "depth" and not any(word.startswith("builtin:") for word in arguments):
            del sizes["--simulations"]
        extra = [f"{option}={size}" for option, size in sizes.items() if option in options]
        if "--set" in options:
            small = small_run(arguments, "--from" in arguments)
            extra += [f"--set={key}={value}" for key, value in small.items()]
        if name == "ui" or "--ray" in arguments:
            return self.until_it_listens([name, *arguments], 5000 if name == "ui" else 8000)
        if name == "serve":
            self.servers.close()
        self.forget()
        self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"quit\n")))
        outcome = self.cli(name, *arguments, *extra)
        assert outcome.code == 0, outcome.err
        assert outcome.out or name in ("serve", "uci"), "it printed nothing"
        return None

    def until_it_listens(self, arguments, port):
        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        with subprocess.Popen([*LEAGUE, *arguments], start_new_session=True) as process:
            try:
                wait_until(is_listening, process)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGINT)
