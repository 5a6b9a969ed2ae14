"""Training and self-play on one GPU and all the cores, beside pgx + mctx in the same run.

    python benchmarks/gpu.py [PART...] [--seconds 12]

check    each preset's GPU learner and evaluator against the CPU's. It also compiles the kernels.
network  a tower of 6 × 128 alone, as self-play runs it and under torch.compile
peer     pgx + mctx with such a tower. It needs `pip install "jax[cuda]" pgx mctx`.
tower    self-play with that tower through the inference actor, while the learner takes no steps
sparse   `league train` against as many bare self-play loops, with the weights that it ended with
learn    `league train go-9x9-gpu` for --learn-minutes, and then a match. It is not a default part.

A part may name a game, as in sparse:chess. A part that fails says so, and the others go on.
With `--device cpu --small`, all of it runs without a GPU, as a rehearsal.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # It is run by its path.

# isort: off
from benchmarks.support import runners  # First, so that threads are pinned before NumPy loads.
from benchmarks.support.common import ROOT
from benchmarks.training.gpu_parts import SIMULATIONS, config_of, tower_config

import league
from league.cluster.connection import usable_cpus
from league.cluster.ray_runner import start_ray_runner
from league.recipes.registry import recipe_for
# isort: on

GAMES = {
    "check": ["chess", "go-9x9", "connect-four", "go-9x9-gpu"],
    "network": ["go-9x9", "chess"],
    "peer": ["go-9x9", "chess"],
    "tower": ["go-9x9", "chess"],
    "sparse": ["chess", "go-9x9", "connect-four"],
    "learn": ["go-9x9-gpu"],
}
PEERS = {"go-9x9": ("go_9x9", [1024, 4096]), "chess": ("chess", [512, 2048])}
RAMP_SECONDS = 7  # in which the workers start, and their games spread over all stages


def children(part, game, options):
    """The commands of a part that runs in processes of its own, by name."""
    own = [
        sys.executable,
        "-m",
        "benchmarks.training.gpu_parts",
        options.device,
        int(options.small),
    ]
    if part == "peer":
        name, batches = PEERS[game]
        peer = [options.peer_python, ROOT / "benchmarks/training/selfplay_peer.py", name, "tower"]
        sizes = [2] if options.small else batches
        return {f"peer {game} {size}": [*peer, size, SIMULATIONS, 2] for size in sizes}
    kinds = ("graphed", "compiled") if part == "network" else ("learner", "yardstick")
    return {f"{kind} {game}": [*own, kind, game] for kind in kinds}


def run_together(commands, patience):
    """All compile at once and say so. Then each in turn has the GPU to itself, and prints JSON."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    started = {name: subprocess.Popen(list(map(str, c)), **pipes) for name, c in commands.items()}
    with ThreadPoolExecutor(len(started) or 1) as pool:
        lines = {name: pool.submit(child.stdout.readline) for name, child in started.items()}
        wait(lines.values(), patience)
        for name, child in started.items():
            if not lines[name].done():
                child.kill()
    for name, child in started.items():
        with suppress(OSError):
            print(file=child.stdin, flush=True)
        line = child.stdout.readline()
        child.kill()
        yield name, json.loads(line) if line.startswith("{") else "failed"


def tower(game, options):
    config = tower_config(game, options.device, options.small)
    workers = max(1, usable_cpus() - 1)
    config = config.model_copy(
        update={"cluster": config.cluster.model_copy(update={"workers": workers})}
    )
    with start_ray_runner(None, config, recipe_for(config), lambda: None) as runner:
        while runner.measures()["cluster/workers"] < workers:
            runner.advance()
        time.sleep(2)
        began, before = time.monotonic(), runner.counters["simulations"]
        while time.monotonic() < began + options.seconds / 2:
            runner.advance()
        rate = (runner.counters["simulations"] - before) / (time.monotonic() - began)
        return {"rate": rate, "batch": runner.measures()["cluster/inference_batch"]}


def train(preset, seconds, options):
    """The real command. Its rate is from the first measure after the ramp to the end."""
    run, times = options.out / preset, []
    sets = {"device": options.device, "tracking.yardstick_seconds": RAMP_SECONDS}
    sets |= (
        {} if options.games and preset.endswith("gpu") else {"population.calibration_positions": 0}
    )
    sets |= config_of(preset, options.small)
    minutes = (RAMP_SECONDS + seconds) / 60

    def note(progress):
        times.append(progress)
        print(f"  {time.strftime('%X')} {progress}", file=sys.stderr, flush=True)

    league.train(preset, run, minutes=minutes, overrides=sets, progress=note)
    logged = [json.loads(line)["metrics"] for line in (run / "metrics.jsonl").open()]
    done = logged[-1]["total/simulations"] - logged[1]["total/simulations"]
    keys = "cluster/workers", "cluster/learner_busy", "total/games", "total/learner_steps"
    found = {key.partition("/")[2]: logged[-1][key] for key in keys}
    return run, found | {"rate": done / (times[-1].seconds - times[1].seconds)}


def sparse(game, options):
    run, found = train(game, options.seconds, options)
    step = partial(runners.bare_self_play, run)
    bare = runners.rivals(
        step, min(options.seconds / 3, 6), int(found["workers"]), RAMP_SECONDS / 2
    )
    return found | {"bare": bare.per_second, "share": found["rate"] / bare.per_second}


def learn(preset, options):
    run, found = train(preset, 60 * options.learn_minutes - RAMP_SECONDS, options)
    if options.games:
        match = league.match(run, options.opponent, games=options.games, simulations=200)
        found |= {key: match[key] for key in ("wins", "losses", "elo", "elo_interval")}
    return found


def compare(results):
    def best(*prefixes):
        named = [v for name, v in results.items() if name.startswith(prefixes)]
        return max((v["rate"] for v in named if v != "failed"), default=None)

    for game in GAMES["tower"]:
        for title, prefix in ("pgx + mctx's best", "peer"), ("the compiled network", "compiled"):
            if (ours := best(f"tower {game}")) and (theirs := best(f"{prefix} {game}")):
                print(f"{game}: self-play makes {ours / theirs:.2f}× the rate of {title}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(GAMES)[:-1])
    parser.add_argument("--seconds", type=float, default=12)
    parser.add_argument("--learn-minutes", type=float, default=8)
    parser.add_argument("--opponent", default="builtin:go-9x9")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--compile-seconds", type=float, default=150)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--out", type=Path, help="Keep the runs in this new folder.")
    options, began, results = parser.parse_args(), time.monotonic(), {}
    named = [part.partition(":") for part in options.parts]
    wanted = [(part, each) for part, _, game in named for each in ([game] if game else GAMES[part])]
    in_turn = {"tower": tower, "sparse": sparse, "learn": learn}

    def report(name, result):
        results[name] = result
        print(f"[{time.monotonic() - began:3.0f} s] {name}: {json.dumps(result)}", flush=True)

    commands = [children(part, game, options) for part, game in wanted if part not in in_turn]
    joined = {name: command for each in commands for name, command in each.items()}
    for name, result in run_together(joined, options.compile_seconds):
        report(name, result)
    with tempfile.TemporaryDirectory() as folder:
        options.out = options.out or Path(folder)
        for part, game in (pair for pair in wanted if pair[0] in in_turn):
            try:
                report(f"{part} {game}", in_turn[part](game, options))
            except Exception:
                traceback.print_exc()
                report(f"{part} {game}", "failed")
    compare(results)


if __name__ == "__main__":
    main()
