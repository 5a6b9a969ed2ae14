"""The tutorial in docs/experiments.md, run at a small size."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parent.parent / "docs" / "experiments.md"
SMALL = {"GAME": "tic-tac-toe", "PLIES": 3, "BUDGET": 60_000, "SIMULATIONS": 8, "GAMES": 20}
SMALL |= {"PUZZLES": 80, "SETTINGS": {"cluster.workers": 0, "replay.minimum": 200}}


@pytest.mark.slow
def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes, *steps = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    exec(sizes, names := {"__name__": "__main__"})
    assert SMALL.keys() <= names.keys()
    exec("\n".join(steps), names := names | SMALL)
    assert len(names["result"]["ratings"]) == 3
    assert names["by_rule"].puzzles == 40
    tuned = names["league"].status("runs/tuned")
    assert (tuned.parent, tuned.learner_steps > 0) == ("runs/team", True)
