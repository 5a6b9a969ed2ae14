import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import league
from league.api.serving import open_sources
from league.recipes.presets import builtin_path
from league.tracking.config import TrackingConfig
from league.tracking.mlflow_model import LEAGUE_FILE, write_model
from league.tracking.mlflow_store import _OFFLINE, local_uri
from league.tracking.tracker import Tracker
from support.hosts import clean_environment
from support.processes import isolated

LONG = "4444443333335555"  # As a float it keeps its digits, and with two more it does not.
REQUESTS = [
    {"moves": "4453", "simulations": 9},
    {"moves": "", "member": 1},
    {"moves": LONG, "search": {"exploration": 9}},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    write_model(shutil.copy(builtin_path("connect-four"), folder / LEAGUE_FILE), "run", folder)
    return folder


@pytest.fixture
def model(folder, monkeypatch):
    for name, value in _OFFLINE.items():
        monkeypatch.setenv(name, value)  # They turn MLflow's reports off.
    import mlflow

    return mlflow.pyfunc.load_model(str(folder))


def advice(requests, **params):
    team = league.load("builtin:connect-four")
    return json.loads(json.dumps([team.advise(**params | each).to_dict() for each in requests]))


@pytest.mark.slow
def test_mlflow_models_serve_takes_every_body_with_params(folder):
    """The client runs beside the server, in a network with no route out."""
    frame, params = pd.DataFrame(REQUESTS), {"params": {"simulations": 30}}
    whole = [{"moves": each["moves"], "member": 2} for each in REQUESTS]
    table = frame.assign(search=[None, None, '{"exploration": 9}'], simulations=[9, 30, 30])
    expected, of_whole = advice(REQUESTS, simulations=30), advice(whole, simulations=30)
    cases = [
        ({"dataframe_records": REQUESTS} | params, expected),
        ({"dataframe_split": json.loads(frame.to_json(orient="split"))} | params, expected),
        ({"inputs": REQUESTS} | params, expected),
        ({"instances": whole} | params, of_whole),
        ({"inputs": pd.DataFrame(whole).to_dict("list")} | params, of_whole),
        (
            {
                "inputs": [each["moves"] for each in whole],
                "params": {"simulations": 30, "member": 2},
            },
            of_whole,
        ),
        ({"inputs": REQUESTS[0]}, expected[:1]),
        (("text/csv", table.to_csv().encode()), expected),
        (
            ("text/csv", table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")),
            expected,
        ),
        (("application/vnd.apache.parquet", table.to_parquet()), expected),
        ({"inputs": [{"moves": "4"}, {"moves": "48"}]}, "request 2: "),
        ({"dataframe_records": [{"move": "4"}]}, "'move' is unknown"),
        (("text/csv", f"moves,member\n{LONG}11,1\n,1\n".encode()), "lost digits"),
    ]
    bodies = [
        ("application/json", json.dumps(b).encode()) if isinstance(b, dict) else b for b, _ in cases
    ]
    done = subprocess.run(
        isolated(sys.executable, Path(__file__).with_name("model_client.py"), folder),
        input=json.dumps([(kind, body.hex()) for kind, body in bodies]),
        env=clean_environment() | _OFFLINE,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for (body, wanted), (status, reply) in zip(cases, json.loads(done.stdout), strict=True):
        if isinstance(wanted, str):
            assert status == 400 and wanted in reply["message"], (body, reply)
        else:
            assert (
                reply["predictions"] if isinstance(reply, dict) and status == 200 else reply
            ) == wanted, body


def test_predict_takes_a_frame_with_gaps_and_params(model):
    frame, expected = pd.DataFrame(REQUESTS), advice(REQUESTS, simulations=30)
    for given in REQUESTS, frame, frame.convert_dtypes():
        assert json.loads(json.dumps(model.predict(given, {"simulations": 30}))) == expected
    for one in {"moves": [4, "4"]}, "44", pd.Series({"moves": 44.0}), pd.Series(["44"]):
        assert model.predict(one, {"simulations": 5}) == model.predict(
            [{"moves": "44", "simulations": 5}]
        )
    assert len(model.predict(pd.DataFrame([{}, {}]), {"simulations": 5})) == 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"member": 1.5}, "member is 1.5"),
        ({"search": "{exploration"}, "search is not JSON"),
        ({"rule": "{file}:Rule"}, "rule"),
        ({"search": {"searcher": "{file}:Searcher"}}, "searcher"),
    ],
)
def test_a_bad_request_is_named_and_runs_no_file(model, tmp_path, row, cause):
    (file := tmp_path / "own.py").write_text("open(__file__ + '.ran', 'w')")
    with pytest.raises(league.InputError, match=f"request 1: .*{cause}"):
        model.predict([json.loads(json.dumps(row).replace("{file}", str(file)))])
    assert not list(tmp_path.glob("*.ran"))


def test_the_model_brings_its_environment_and_the_code_that_made_it(model, folder):
    from mlflow.utils.virtualenv import _get_python_env

    assert _get_python_env(folder).dependencies == ["-r requirements.txt"]
    assert model.metadata.signature.outputs.input_names()[0] == "move"  # Unity Catalog asks for it.
    with zipfile.ZipFile(folder / (folder / "requirements.txt").read_text().split()[0]) as wheel:
        assert wheel.read("league/__init__.py") == Path(league.__file__).read_bytes()
        (facts,) = (name for name in wheel.namelist() if name.endswith("METADATA"))
        assert b"Requires-Dist: numba" in wheel.read(facts)


def test_the_registry_takes_a_runs_league_and_gives_it_back(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    (file := tmp_path / "league.safetensors").write_bytes(builtin_path("leduc").read_bytes())
    with Tracker(tmp_path, TrackingConfig(), {}, {}, [file]) as tracker:
        tracker.log(1, {"probe": 7})
    import mlflow  # The tracker has turned its reports off by now.

    monkeypatch.setenv("MLFLOW_TRACKING_URI", local_uri(tmp_path))
    version = mlflow.register_model(f"runs:/{tracker.run_id}/model", "poker").version
    mlflow.MlflowClient().set_registered_model_alias("poker", "champion", version)
    question = {"moves": "r", "hand": "Ks", "simulations": 4, "seed": 0}
    expected = league.load(file).advise(**question)
    for name in ("models:/poker/1", "models:/poker@champion"):
        assert league.load(name).advise(**question) == expected
    assert mlflow.pyfunc.load_model("models:/poker/1").predict([question]) == [expected.to_dict()]
    assert open_sources("models:/poker/1")[0].name == "poker"
    with pytest.raises(league.InputError, match="cannot read models:/poker/2"):
        league.load("models:/poker/2")
