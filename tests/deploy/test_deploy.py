"""The files in deploy/, against their schemas and linters, and the scripts for real."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from importlib import import_module, resources
from pathlib import Path

import jsonschema
import pytest
import yaml
from typer.main import get_command

import league
from league.cli import build_app
from support.hosts import Network
from support.processes import LEAGUE, measures

ROOT = Path(__file__).parents[2]
DEPLOY, BIN = ROOT / "deploy", Path(sys.executable).parent
KUBERAY = ["kuberay/rayjob.yaml", "kuberay/rayservice.yaml"]
PATH = f"{BIN}{os.pathsep}{os.environ['PATH']}"


def load(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def shipped_schema(package, name):
    return json.loads((resources.files(package) / name).read_text())


def check_command(words):
    """Parsing fails on an unknown command or option."""
    assert words[0] == "league"
    get_command(build_app(words[1])).commands[words[1]].make_context(words[1], words[2:])


def lint(tool, *files):
    result = subprocess.run([BIN / tool, *files], cwd=DEPLOY, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_scripts_pass_shellcheck():
    lint("shellcheck", "local-cluster.sh", "slurm.sbatch")


def test_the_dockerfile_passes_hadolint_and_drops_root():
    lint("hadolint", "Dockerfile")
    text = (DEPLOY / "Dockerfile").read_text()
    assert re.findall(r"^USER (.*)", text, re.M) == ["1000", "1000"]  # slim, and full
    copied = {name for line in re.findall(r"^COPY (.*) \S+$", text, re.M) for name in line.split()}
    let_in = re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.M)
    assert copied == set(let_in)
    assert all((ROOT / name).exists() for name in copied)


def test_compose_fits_its_schema_and_publishes_on_loopback_alone():
    compose = load("compose.yaml")
    schema = shipped_schema("check_jsonschema", "builtin_schemas/vendor/compose-spec.json")
    jsonschema.validate(compose, schema)
    services = compose["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert sorted(ports) == ["127.0.0.1:5000:5000", "127.0.0.1:8000:8000"]
    assert [name for name in services if "build" in services[name]] == ["head"]
    for name in "head", "worker", "service":
        check_command(services[name]["command"])


def test_the_launcher_file_fits_rays_schema():
    config = load("ray-cluster.yaml")
    jsonschema.validate(config, shipped_schema("ray", "autoscaler/ray-schema.json"))
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    (example,) = re.findall(r"^#\s+(ray exec .*)", (DEPLOY / "ray-cluster.yaml").read_text(), re.M)
    check_command(words := shlex.split(shlex.split(example)[-1]))
    assert "--address" in words
    assert {"openssh-client", "rsync", "tmux"} <= set((DEPLOY / "Dockerfile").read_text().split())


def fields(optional=(), **required):
    properties = required | dict(optional)
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"properties": properties, "required": list(required)}


def kuberay_schema(kind):
    """The part of KubeRay's API reference that we use. No package ships its own definitions."""
    text, count = {"type": "string"}, {"type": "integer"}
    group = {"template": {}, "rayStartParams": {"additionalProperties": text}}
    workers = fields(groupName=text, replicas=count, minReplicas=count, maxReplicas=count, **group)
    cluster = fields(
        rayVersion=text,
        authOptions=fields(mode={"const": "token"}),
        headGroupSpec=fields(serviceType={"const": "ClusterIP"}, **group),
        workerGroupSpecs={"type": "array", "items": workers},
    )
    ending = {"backoffLimit": count, "shutdownAfterJobFinishes": {"type": "boolean"}}
    spec = {
        "RayJob": fields(ending, entrypoint=text, rayClusterSpec=cluster),
        "RayService": fields(serveConfigV2=text, rayClusterConfig=cluster),
    }[kind]
    return fields(apiVersion={"const": "ray.io/v1"}, kind=text, metadata={}, spec=spec)


@pytest.mark.parametrize("name", KUBERAY)
def test_kuberay_files_fit_their_schemas_and_run_unprivileged(name):
    import kubernetes_validate

    resource = load(name)
    jsonschema.validate(resource, kuberay_schema(resource["kind"]))
    cluster = resource["spec"].get("rayClusterSpec") or resource["spec"]["rayClusterConfig"]
    assert f"ray=={cluster['rayVersion']}\n" in (ROOT / "constraints.txt").read_text()
    for group in cluster["headGroupSpec"], *cluster["workerGroupSpecs"]:
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}} | group["template"]
        kubernetes_validate.validate(pod, "1.35", strict=True)
        assert pod["spec"]["securityContext"]["runAsNonRoot"]


def test_what_kuberay_would_run_exists():
    from ray.serve.schema import ServeDeploySchema

    job, service = (load(name)["spec"] for name in KUBERAY)
    check_command(shlex.split(job["entrypoint"]))
    (application,) = ServeDeploySchema(**yaml.safe_load(service["serveConfigV2"])).applications
    module, _, builder = application.import_path.partition(":")
    assert callable(getattr(import_module(module), builder))


def test_no_file_holds_a_secret():
    assignment = re.compile(r"(?:TOKEN|SECRET_ACCESS_KEY|PASSWORD)(?:=|: )\"?(.)")
    texts = [path.read_text() for path in DEPLOY.rglob("*") if path.is_file()]
    assert {start for text in texts for start in assignment.findall(text)} == {"$"}


def has_games_from(run, count):
    return sum(key.startswith("node_games/") for key in (measures(run) or [{}])[-1]) >= count


ASK = """
import sys
from urllib.request import Request, urlopen
headers = {"Authorization": f"Bearer {sys.argv[2]}", "Content-Type": "application/json"}
print(urlopen(Request(sys.argv[1], b'{"moves": "112233"}', headers)).read().decode())
"""
SMALL = ["--minutes", 9, "--set", "tracking.yardstick_seconds=1"]


@pytest.mark.extended
def test_the_local_cluster_trains_listens_on_loopback_and_cleans_up():
    with Network() as network:
        host, run = network.boot("head"), network.disk / "run"
        cluster = host.start(DEPLOY / "local-cluster.sh", PATH=PATH).until_it_says("is up")
        token = re.search(r"RAY_AUTH_TOKEN_PATH=(\S+)", cluster.out)[1]
        command = *LEAGUE, "train", "kuhn", "--out", run, "--address", "127.0.0.1:6379", *SMALL
        job = host.start(*command, RAY_AUTH_TOKEN="", RAY_AUTH_TOKEN_PATH=token)
        job.until(lambda: has_games_from(run, 2))
        (sockets := host.start("ss", "-Hltn")).wait()
        listeners = [line.split()[3] for line in sockets.out.splitlines()]
        assert len(listeners) > 9
        assert [at for at in listeners if "127.0.0.1" not in at] == []
        for running in job, cluster:
            running.send_signal(signal.SIGTERM)
            assert running.wait() == 0, running.err
        assert not Path(token).exists()


@pytest.mark.extended
def test_the_slurm_script_trains_and_saves_on_slurms_warning(tmp_path):
    """Without Slurm: its variables are set by hand, for an allocation of one node."""
    slurm = {"SLURM_JOB_ID": "7", "SLURM_CPUS_PER_TASK": "3", "SLURM_JOB_NUM_NODES": "1"}
    with Network() as network:
        host, run = network.boot("head"), network.disk / "run"
        hosts = network.folder / "hosts"  # As Debian writes it.
        hosts.write_text(hosts.read_text().replace(f"{host.address} head", "127.0.1.1 head"))
        quiet = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        job = host.start(
            DEPLOY / "slurm.sbatch", "kuhn", "--out", run, *SMALL, PATH=PATH, **slurm, **quiet
        )
        job.until(lambda: has_games_from(run, 1))
        assert host.find(f"--address {host.address}:")
        job.send_signal(signal.SIGTERM)
        assert job.wait() == 0, job.err
        assert league.status(run).games > 0


@pytest.mark.extended
def test_composes_commands_work_together_as_plain_processes(tmp_path):
    """Each service has a host of its own. LEAGUE_TEST_BIN may name another installation."""
    services, secret = load("compose.yaml")["services"], "a-long-and-random-string"
    path = os.pathsep.join([os.environ.get("LEAGUE_TEST_BIN", str(BIN)), os.environ["PATH"]])
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    image = dict(re.findall(r"\b((?:RAY|MLFLOW)_\w+)=\"?([^\s\"]*)", dockerfile))
    with Network() as network:
        places = {"head": "head", "worker": "one", "mlflow": "two", "service": "three"}
        hosts = {service: network.boot(name) for service, name in places.items()}
        with (network.folder / "hosts").open("a") as file:
            file.write(f"{hosts['mlflow'].address} mlflow\n")

        def start(service, *command):
            def filled(text):
                text = re.sub(r"\$\{\w+:\?.*\}", secret, re.sub(r"\$\{\w+:-(.*)\}", r"\1", text))
                return re.sub(r"(?<![\w:])/mlflow/", f"{network.disk}/", text)

            variables = {k: filled(v) for k, v in services[service]["environment"].items()}
            words = command or map(filled, services[service]["command"])
            return hosts[service].start(
                *words, PATH=path, PYTHONUNBUFFERED="1", **image | variables
            )

        # Ray gives a node 30 s to start, and nothing here restarts one as Compose would.
        jobs = {node: start(node).until_it_says("runtime started") for node in ("head", "worker")}
        jobs |= {service: start(service) for service in ("mlflow", "service")}
        jobs["mlflow"].until_it_says("startup complete")
        options = "--address", "head:6379", "--set", "max_games=600", "--json"
        trainer = start("head", "league", "train", "tic-tac-toe", "--out", "run", *options)
        assert trainer.wait() == 0, trainer.err
        assert "MLflow" not in trainer.err
        advice = start(
            "worker", "league", "advise", f"runs:/{json.loads(trainer.out)['mlflow_run_id']}"
        )
        assert advice.wait() == 0, advice.err
        jobs["service"].until_it_says("Serving")
        reply = start("head", "python", "-c", ASK, "http://three:8000/v1/advice", secret)
        assert reply.wait() == 0, reply.err
        assert json.loads(reply.out)["move"] == "4"
