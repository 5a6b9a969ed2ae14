"""Running the page's logic on Node, with no browser."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

_SCRIPTS = Path(__file__).parents[1] / "serving/http/page"


def node(*arguments):
    """What it printed, a line of JSON at a time."""
    if not shutil.which("node"):
        pytest.skip("needs node on PATH")
    command = ["node", *map(str, arguments)]
    run = subprocess.run(command, cwd=_SCRIPTS, capture_output=True, text=True)
    assert not run.returncode, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def script(url, body):
    start = f'import {{load, newTab, settled}} from "./headless.mjs"; const url = "{url}";'
    say = "const say = (value) => console.log(JSON.stringify(value));"
    return node("--input-type=module", "-e", start + say + body)
