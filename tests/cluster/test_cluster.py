"""A head and worker nodes, each on a host of its own. Only the head has the run's folder."""

import json
import os
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

import league
from support.hosts import Network
from support.processes import LEAGUE, measures, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ADDRESS = "head:6379"
TAGGED = [sys.executable, Path(__file__).with_name("tagged_league.py")]
SMALL = {"self_play.games": 16, "replay.minimum": 100, "tracking.yardstick_seconds": 0.5}
PROMPT = {"RAY_health_check_timeout_ms": "2000", "RAY_health_check_failure_threshold": "4"}
SEEN_BY_TASKS = f"""
import os
from league.cluster.fan_out import fan_out
print(set(fan_out("{ADDRESS}", lambda _: os.environ.get("CUDA_VISIBLE_DEVICES"), range(9))))
"""


def start_node(host, *options, **environment):
    """On a busy machine Ray can give up on its own start, by a limit that has no setting."""
    small = ["--object-store-memory=200000000", f"--node-name={host.name}"]
    for _ in range(3):
        job = host.start(*LEAGUE, "node", *options, "--", *small, **environment)
        wait_until(lambda: "--block" in job.out or job.poll() is not None)  # noqa: B023
        if "timed out during startup" not in job.err:
            break
    assert job.poll() is None, job.err


class Cluster:
    def __init__(self, network):
        self.network, self.head, self.nodes = network, network.boot("head"), {}
        start_node(self.head, "--head", "--ip", "head", "--cpus", 0, **PROMPT)

    def join(self, *names, **environment):
        for name in names:
            self.nodes[name] = host = self.network.boot(name)
            start_node(host, "--address", ADDRESS, "--cpus", 1, **environment)

    def remove(self, name):
        self.nodes.pop(name).power_off()


@pytest.fixture(scope="module")
def running():
    with Network() as network:
        yield Cluster(network)


@pytest.fixture
def cluster(running):
    """The head, and the nodes one and two."""
    for name in running.nodes.keys() - {"one", "two"}:
        running.remove(name)
    running.join(*({"one", "two"} - running.nodes.keys()))
    yield running
    for driver in running.head.find(" --json"):
        driver.kill()


@pytest.fixture
def run(cluster, tmp_path):
    return cluster.network.disk / tmp_path.name


def train(game, run, *options, program=TAGGED, **settings):
    sets = [f"--set={key}={value}" for key, value in (SMALL | settings).items()]
    return [*program, "train", game, "--out", run, "--minutes", 15, *sets, *options, "--json"]


def latest(run, key):
    return (measures(run) or [{}])[-1].get(key, 0)


def goes_on(job, run, *nodes):
    """Until games from each of these nodes have been counted, and learned from."""
    seen = len(measures(run))
    job.until(lambda: len(measures(run)) > seen)
    before = {key: latest(run, key) for key in (f"node_games/{node}" for node in nodes)}
    before["total/learner_steps"] = latest(run, "total/learner_steps")
    job.until(lambda: all(latest(run, key) > value for key, value in before.items()))


def finish(job):
    job.send_signal(signal.SIGTERM)
    assert (job.wait(), "Traceback" in job.err) == (0, False), job.err
    return json.loads(job.out)


def counted_once(run):
    """The games by node. The run's total is the number of different games that it took in."""
    (file,) = run.glob("games.*")
    tags = file.read_text().splitlines()
    assert len(set(tags)) == len(tags) == league.status(run).games
    return Counter(tag.split()[0] for tag in tags)


def actor(host, kind):
    (process,) = host.find(f"ray::{kind}Actor")
    return process


def refusal(job):
    assert (job.wait(), job.out, "Traceback" in job.err) == (2, "", False), job.err
    return job.err


def await_a_save(job, run):
    """Returns while a checkpoint is being written."""
    while not any(run.glob("checkpoints/.*.partial")):
        assert job.poll() is None, job.err
        time.sleep(0.005)


def kill_driver(job, run, earlier_measures):
    """Returns the games that are safe."""
    job.send_signal(signal.SIGKILL)
    job.wait()
    assert ("Traceback" in job.err, "MLflow" in job.err) == (False, False), job.err
    saved = league.status(run).games
    # A checkpoint interval of 2 s holds at most five measures, however slow the machine.
    assert sum(m["total/games"] > saved for m in measures(run)[earlier_measures:]) <= 5
    return saved


def loses_a_worker(job, run, harm):
    lost = latest(run, "cluster/lost_workers")
    harm()
    goes_on(job, run, "one")
    job.until(lambda: latest(run, "cluster/lost_workers") > lost)


@pytest.mark.extended
@pytest.mark.timeout(3000)
def test_the_same_command_resumes_after_twenty_kills_of_the_driver(cluster, run):
    """By turns: in mid-checkpoint, at a random moment of training, and at one of starting up."""
    command = train("tic-tac-toe", run, "--address", ADDRESS, checkpoint_seconds=2)
    rng, saved, start_up = random.Random(0), 0, 0
    for kill in range(20):
        job, seen, began = cluster.head.start(*command), len(measures(run)), time.monotonic()
        if kill % 3 == 2:
            time.sleep(rng.uniform(0, start_up))
        else:
            job.until(lambda: len(measures(run)) > seen)  # noqa: B023
            start_up = time.monotonic() - began
            assert measures(run)[seen]["total/games"] >= saved
            job.until(lambda: league.status(run).games > saved)  # noqa: B023
            time.sleep(rng.uniform(0, 3)) if kill % 3 else await_a_save(job, run)
        before, saved = saved, kill_driver(job, run, seen)
        assert saved >= before
    job = cluster.head.start(*command)
    goes_on(job, run, "one", "two")
    assert finish(job)["games"] > saved
    assert counted_once(run).keys() == {"one", "two"}


@pytest.mark.extended
@pytest.mark.parametrize(("game", "learners"), [("kuhn", 1), ("tic-tac-toe", 2)])
def test_a_submitted_job_trains_on_both_nodes(cluster, run, game, learners):
    (project := run.with_suffix(".project")).mkdir()
    (project / "mine.yaml").write_text(f"game: {game}\ncluster: {{learners: {learners}}}\n")
    submit = [Path(sys.executable).with_name("ray"), "job", "submit", "--working-dir", project]
    command = train("mine.yaml", run, program=LEAGUE, **{"self_play.plies": 64})
    job = cluster.head.start(*submit, "--address", "http://127.0.0.1:8265", "--", *command)
    goes_on(job, run, "one", "two")
    hosts = cluster.head, *cluster.nodes.values()
    assert sum(len(host.find("ray::LearnerActor")) for host in hosts) == learners
    (driver,) = [p for p in cluster.head.find(" --json") if p.cmdline()[1] == "-P"]
    driver.terminate()
    assert job.wait() == 0, job.out
    assert league.status(run).learner_steps > 0
    assert not any(host.find("ray::WorkerActor") for host in hosts)


@pytest.mark.parametrize(
    ("address", "environment", "settings", "message"),
    [
        (ADDRESS, {"RAY_AUTH_TOKEN": "wrong"}, {}, "needs its own token"),
        ("head:6380", {}, {}, "no Ray cluster answers at head:6380"),
        (ADDRESS, {}, {"cluster.workers": 3, "cluster.wait_seconds": 4}, "no room for"),
        *(
            pytest.param(*case, marks=pytest.mark.extended)
            for case in [
                (ADDRESS, {"RAY_AUTH_TOKEN": ""}, {}, "needs its own token"),
                ("127.0.0.1:8265", {}, {}, "something else listens there"),
                (ADDRESS, {}, {"device": "cuda"}, "learner(s) of 0 CPUs and 1 GPUs"),
                (ADDRESS, {}, {"cluster.worker_cpus": 2}, "at most 1 CPUs and 0 GPUs on one node"),
            ]
        ),
    ],
)
def test_a_run_that_cannot_start_says_why(cluster, run, address, environment, settings, message):
    command = train("tic-tac-toe", run, "--address", address, program=LEAGUE, **settings)
    assert message in refusal(cluster.head.start(*command, **environment))


@pytest.mark.parametrize(
    "words",
    [
        "puzzles untrained:tic-tac-toe --limit 300 --simulations 20 --json",
        "openings untrained:tic-tac-toe --depth 1 --seeds 2 --simulations 4 --json",
    ],
)
def test_measures_spread_over_the_cluster_equal_those_of_one_process(cluster, cli, words):
    job = cluster.head.start(*LEAGUE, *words.split(), "--address", ADDRESS)
    assert job.wait() == 0, job.err
    untimed = {"seconds": None}
    assert json.loads(job.out) | untimed == cli(*words.split()).json | untimed


@pytest.mark.extended
def test_a_gpu_that_ray_counts_and_torch_cannot_use_stays_idle(cluster, run):
    cluster.nodes["three"] = host = cluster.network.boot("three")
    start_node(host, "--address", ADDRESS, "--cpus", 1, "--gpus", 1, CUDA_VISIBLE_DEVICES="99")
    command = train("tic-tac-toe", run, "--address", ADDRESS, program=LEAGUE, device="cuda")
    assert "'cuda', but on node three torch" in refusal(cluster.head.start(*command))
    job = cluster.head.start(*train("tic-tac-toe", run, "--address", ADDRESS, program=LEAGUE))
    goes_on(job, run, "three")
    assert finish(job) and "Training on the CPU, since on node three torch" in job.err
    job = cluster.head.start(sys.executable, "-c", SEEN_BY_TASKS)
    assert (job.wait(), job.out) == (0, "{''}\n"), job.err


def with_other_numba(folder):
    """An environment in which the installed Numba seems to be another release."""
    (folder / "numba-0.1.0.dist-info").mkdir()
    (folder / "numba-0.1.0.dist-info" / "METADATA").write_text("Name: numba\nVersion: 0.1.0\n")
    return {"PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", str(folder))])}


def test_mismatched_packages_are_named(cluster, run, tmp_path):
    command = train("tic-tac-toe", run, "--address", ADDRESS, program=LEAGUE)
    error = refusal(cluster.head.start(*command, **with_other_numba(tmp_path)))
    assert "has numba 0." in error
    assert "where this machine has 0.1.0" in error


@pytest.mark.extended
def test_a_mismatched_ray_is_named(cluster, run):
    script = "import ray, league.cli; ray.__version__ = '2.0.0'; league.cli.main()"
    command = train("kuhn", run, "--address", ADDRESS, program=[sys.executable, "-c", script])
    assert "was started with: Ray: 2.0.0" in refusal(cluster.head.start(*command))


@pytest.mark.extended
def test_a_machine_outside_the_cluster_is_told_how_to_get_in(cluster, run):
    command = train("tic-tac-toe", run, "--address", ADDRESS, program=LEAGUE)
    assert "runs no node of the cluster" in refusal(cluster.network.boot("laptop").start(*command))


@pytest.mark.extended
def test_training_outlives_a_mismatched_newcomer_and_a_cut_cable(cluster, run, tmp_path):
    settings = {"cluster.workers": 3, "cluster.min_workers": 2}
    job = cluster.head.start(*train("kuhn", run, "--address", ADDRESS, **settings))
    goes_on(job, run, "one", "two")
    cluster.join("three", **with_other_numba(tmp_path))
    job.until_it_says("Left out of this run: node three has numba 0.1.0")
    goes_on(job, run, "one", "two")
    loses_a_worker(job, run, lambda: cluster.nodes["two"].set_cable(False))
    cluster.remove("two")
    goes_on(job, run, "one")
    finish(job)
    assert counted_once(run).keys() == {"one", "two"}


@pytest.mark.extended
def test_replicas_on_two_nodes_survive_a_death_and_a_hang(cluster, run):
    shares = {"cluster.learners": 2, "cluster.learner_cpus": 0.6, "cluster.worker_cpus": 0.4}
    settings = shares | {"checkpoint_seconds": 1, "cluster.patience_seconds": 10}
    job = cluster.head.start(*train("tic-tac-toe", run, "--address", ADDRESS, **settings))
    for losses, harm in enumerate([signal.SIGKILL, signal.SIGSTOP], 1):
        goes_on(job, run, "one", "two")
        actor(cluster.nodes["two"], "Learner").send_signal(harm)
        job.until(lambda: latest(run, "cluster/lost_learners") == losses)  # noqa: B023
    goes_on(job, run, "one", "two")
    finish(job)
    assert counted_once(run).keys() == {"one", "two"}


def test_training_outlives_its_driver_workers_learner_and_nodes(cluster, run):
    settings = {"checkpoint_seconds": 2, "cluster.patience_seconds": 8}
    command = train("tic-tac-toe", run, "--address", ADDRESS, **settings)
    job = cluster.head.start(*command)
    job.until(lambda: measures(run) and league.status(run).games)
    await_a_save(job, run)
    saved, seen = kill_driver(job, run, 0), len(measures(run))

    job = cluster.head.start(*command)
    goes_on(job, run, "one", "two")
    assert measures(run)[seen]["total/games"] >= saved > 0

    loses_a_worker(job, run, actor(cluster.nodes["one"], "Worker").kill)

    saved, seen = league.status(run).games, len(measures(run))
    actor(cluster.head, "Learner").kill()
    job.until(lambda: latest(run, "cluster/lost_learners") == 1)
    goes_on(job, run, "one", "two")
    assert min(m["total/games"] for m in measures(run)[seen:]) >= saved

    loses_a_worker(job, run, cluster.nodes["two"].freeze)
    cluster.remove("two")

    cluster.join("three")
    goes_on(job, run, "one", "three")
    loses_a_worker(job, run, lambda: cluster.remove("three"))

    goes_on(job, run, "one")
    finish(job)
    assert counted_once(run).keys() == {"one", "two", "three"}
    assert max(m["cluster/backlog"] for m in measures(run)) <= 2 * 3
