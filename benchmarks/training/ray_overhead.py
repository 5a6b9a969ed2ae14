"""What Ray, tracking and checkpoints cost together, and where memory levels off.

    python -m benchmarks.training.ray_overhead [PRESET] [--minutes 3] [--memory-minutes M]
        [--out RUN]

`league.train` with the preset's own settings, against two bare loops in processes of their own,
each playing and learning by turns. Start-up is left out on both sides. The rate by the clock needs
two idle cores. --memory-minutes trains on for that long, to watch the replay fill; --out keeps
that run.
"""

import argparse
import tempfile
import threading
from functools import partial

import league
from benchmarks.support import runners
from league.recipes.presets import read_source, resolve_config
from league.recipes.registry import recipe_for
from league.training.runner import LocalRunner


def bare_step(config, seed):
    config = config.model_copy(update={"seed": seed})
    runner = LocalRunner(config, recipe_for(config), lambda: None).__enter__()
    while not runner.counters["learner_steps"]:
        runner.advance()

    def step():
        before = runner.counters["simulations"]
        runner.advance()
        return runner.counters["simulations"] - before

    return step


def watch_memory(readings, is_over):
    while not is_over.wait(20):
        readings.append(runners.memory_megabytes())


def on_ray(preset, minutes, memory_minutes, out):
    marks, readings, is_over = [], [], threading.Event()

    def mark(progress):
        """The simulations since the last measure, from their rate."""
        if progress.learner_steps and progress.seconds <= 60 * minutes + 20:
            since = progress.seconds - marks[-1][0] if marks else 0
            done = progress.simulations_per_second * since
            marks.append((progress.seconds, done, runners.cpu_seconds()))

    threading.Thread(target=watch_memory, args=(readings, is_over), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        total, workers = max(minutes + 0.3, memory_minutes), {"cluster.workers": 2}
        league.train(preset, out or folder, minutes=total, overrides=workers, progress=mark)
    is_over.set()
    if len(marks) < 2:
        raise SystemExit("Too short to measure; raise --minutes.")
    (began, _, before), (ended, _, after) = marks[0], marks[-1]
    done, spent = sum(m[1] for m in marks), {role: after[role] - before[role] for role in after}
    return runners.Rate(done / (ended - began), done / sum(spent.values())), spent, readings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", default="connect-four")
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--memory-minutes", type=float, default=0)
    parser.add_argument("--out")
    options = parser.parse_args()
    config = resolve_config(read_source(options.preset))
    theirs = runners.rivals(partial(bare_step, config), 60 * options.minutes)
    ours, spent, readings = on_ray(
        options.preset, options.minutes, options.memory_minutes, options.out
    )
    runners.compare(ours, theirs, spent)
    print("MB in all, every 20 s: " + " ".join(f"{reading:.0f}" for reading in readings))


if __name__ == "__main__":
    main()
