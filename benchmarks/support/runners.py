"""What the cluster benchmarks share: stand-in methods, a meter, and bare rival processes."""

import multiprocessing
import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import psutil

from league.population.diversity import intrinsic_reward
from league.population.payoff_table import Results
from league.recipes.registry import recipe_for
from league.storage.run_folder import RunFolder
from league.training.config import TrainConfig
from league.training.recipe import Recipe
from league.training.rollouts import ActorParameters, Rollout
from league_envs import make_game


class Light(Recipe):
    """Self-play that sleeps and reports 1,000 samples, and a learner with almost nothing to do."""

    def __init__(self, play_seconds: float, step_seconds: float, kilobytes: int) -> None:
        self.play_seconds, self.step_seconds, self.kilobytes = play_seconds, step_seconds, kilobytes
        self.results = Results.none(make_game("tic-tac-toe"))

    def network(self):
        import torch

        return torch.nn.Linear(512, 512)  # 1 MB of weights

    def losses(self, network, batches):
        time.sleep(self.step_seconds)
        return {"value": network.bias.square().sum()}

    def self_play(self, rng):
        return self

    def play(self, parameters):
        time.sleep(self.play_seconds)
        samples = {"row": np.ones((1000, self.kilobytes), np.uint8)}
        return Rollout({"moves": samples}, self.results, 1)

    def agent(self, league):
        raise NotImplementedError

    def yardstick(self, league):
        return {}


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds() -> dict[str, float]:
    """Of this process and all beneath it, by role."""
    seconds = dict.fromkeys(("coordinator", "learner", "workers", "ray"), 0.0)
    for process in family():
        with suppress(psutil.Error):
            title = " ".join(process.cmdline())
            role = "learner" if "ray::Learner" in title else "ray"
            role = "workers" if "ray::Worker" in title else role
            role = "coordinator" if process == psutil.Process() else role
            seconds[role] += sum(process.cpu_times()[:2])
    return seconds


def memory_megabytes() -> float:
    """Shared pages, such as the object store's, count once."""
    total = 0
    for process in family():
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


class Rate(NamedTuple):
    per_second: float
    per_cpu_second: float


def rivals(make_step, seconds: float, count: int = 2, warm_up: float = 0) -> Rate:
    """Independent processes, timed together. `make_step(seed)()` returns its simulations."""
    context = multiprocessing.get_context("spawn")
    ready, results = context.Barrier(count), context.Queue()
    for seed in range(count):
        arguments = make_step, seed, seconds, warm_up, ready, results
        context.Process(target=_rival, args=arguments, daemon=True).start()
    done, wall, cpu = np.array([results.get(timeout=600) for _ in range(count)]).T
    return Rate((done / wall).sum(), done.sum() / cpu.sum())


def bare_self_play(run, seed):
    """With a run's config and last weights, and no Ray, learner or encoding."""
    folder = RunFolder(run)
    config, league = TrainConfig.parse(folder.identity()["config"]), folder.league()
    members = league.members
    odds = np.full((members, 2, members), 1 / members)
    reward = intrinsic_reward(league.standings["occupancy"], config.population)
    parameters = ActorParameters(0, league.weights, odds, reward, None)
    self_play = recipe_for(config).self_play(np.random.default_rng(seed))
    self_play.play(parameters)
    return lambda: self_play.play(parameters).simulations


def _rival(make_step, seed, seconds, warm_up, ready, results) -> None:
    step = make_step(seed)
    ready.wait()
    warm = time.monotonic() + warm_up
    while time.monotonic() < warm:
        step()
    done, began, cpu = 0, time.monotonic(), time.process_time()
    while time.monotonic() < began + seconds:
        done += step()
    results.put((done, time.monotonic() - began, time.process_time() - cpu))


def compare(ours: Rate, theirs: Rate, spent: dict[str, float]) -> None:
    for title, own, other in zip(("a second", "a CPU second"), ours, theirs, strict=True):
        print(f"simulations {title}: {own:,.0f} against {other:,.0f}, or {own / other:.1%}")
    total = sum(spent.values())
    print("CPU time: " + ", ".join(f"{role} {s / total:.1%}" for role, s in spent.items()))


def spent_since(before: dict[str, float]) -> dict[str, float]:
    return {role: seconds - before[role] for role, seconds in cpu_seconds().items()}
