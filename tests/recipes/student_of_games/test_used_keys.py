"""A GT-CFR run refuses the keys that it would ignore, and stored runs still hold them all."""

import shutil

import pytest

from league.api.train.setup import set_up
from league.recipes.presets import merge, resolve_config
from league.storage.run_folder import RunFolder
from league_base.errors import InputError


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("kuhn", "network.body=sparse"),
        ("leduc", "self_play.td_lambda=0.5"),
        ("glasses", "network.head_width=16"),
        ("holdem", "play.exploration=3"),
        ("holdem", "gtcfr.optimism=0"),
        ("scotland-yard", "sound.outcome_share=0.5"),
        ("tic-tac-toe", "search=gtcfr search.considered=4"),
    ],
)
def test_an_unused_key_is_refused_before_anything_is_written(cli, tmp_path, preset, settings):
    options = [word for one in settings.split() for word in ("--set", one)]
    refusal = cli("train", preset, "--out", tmp_path / "run", *options).refusal
    assert f"does not use {options[-1].partition('=')[0]};" in refusal
    assert not list(tmp_path.glob("run/*"))


def test_a_file_may_hold_every_key_but_change_only_those_that_are_used(tmp_path):
    whole = resolve_config({"game": "scotland-yard"}).model_dump(mode="json")
    folder = RunFolder(str(tmp_path))
    config = set_up(merge(whole, {"network.head_width": 16}), {}, None, folder).config
    assert config.network.head_width == 16
    with pytest.raises(InputError, match=r"does not use network\.body"):
        set_up(merge(whole, {"network.body": "mlp"}), {}, None, folder)


def test_a_stored_run_resumes_with_what_it_holds_and_takes_nothing_new(tmp_path, fixtures):
    folder = RunFolder(str(run := shutil.copytree(fixtures / "runs/kuhn-v2", tmp_path / "run")))
    as_stored = {"network": {"body": "sparse"}}
    assert set_up(run / "config.yaml", as_stored, None, folder).config.game == "kuhn"
    with pytest.raises(InputError, match=r"does not use network\.body"):
        set_up("kuhn", {"network": {"body": "mlp"}}, None, folder)
