import pytest

import league
from league.api.serving import open_sources
from league.recipes.presets import builtin_path
from league.tracking.config import TrackingConfig
from league.tracking.mlflow_store import local_uri
from league.tracking.tracker import Tracker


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
