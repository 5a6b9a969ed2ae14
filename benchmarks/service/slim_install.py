"""Install the slim distribution in a fresh environment, measure it, and serve every shipped league.

    python -m benchmarks.service.slim_install [--lend-kernels] [--keep FOLDER] [--step STEP]

It needs a package index. A first start compiles the kernels, which takes minutes; `--lend-kernels`
copies this checkout's, once the size is measured. `--keep` keeps the environment, so that the
steps `install` and `serve` can run apart, the second with no network.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
import venv
from pathlib import Path

from benchmarks.support.common import ROOT
from league.client import Client


def install(folder):
    sources, home = folder / "sources", folder / "venv"
    shutil.rmtree(sources, ignore_errors=True)
    for name in "league", "envs", "configs", "slim":
        ignore = shutil.ignore_patterns("__pycache__", "*.egg-info", "build")
        shutil.copytree(ROOT / name, sources / name, ignore=ignore)
    if not home.exists():
        venv.create(home, with_pip=True)
    pip = [home / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "./slim[chess]"], cwd=sources, check=True)
    shutil.rmtree(sources)
    return home


def lend_kernels(site):
    for base in ROOT, ROOT / "envs":
        for file in base.glob("league*/**/__pycache__/*.nb[ic]"):
            if (target := site / file.relative_to(base)).parent.exists():
                shutil.copy(file, target)


def first_advice(client):
    moves = []
    while (position := client.position(moves)).player == "chance":
        moves.append(position.legal_moves[0])
    hand = {"hand": position.hands[0]} if len(position.hands) > 1 else {}
    return client.advise(moves, **hand).move


def serve_all(home):
    names = sorted(path.stem for path in (ROOT / "configs/builtin").glob("*.safetensors"))
    command = [home / "bin/league", "serve", *(f"builtin:{name}" for name in names), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=home) as server:
        try:
            url = re.search(r"http://\S+", line := server.stderr.readline())
            assert url, line + server.stderr.read()
            assert "Ready.\n" in server.stderr
            for name in names:
                print(f"{name}: {first_advice(Client(url[0], name))}", flush=True)
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lend-kernels", action="store_true")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--step", choices=["install", "serve"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        home = folder / "venv" if options.step == "serve" else install(folder)
        (site,) = home.glob("lib/python*/site-packages")
        assert not [name for name in ("torch", "ray", "mlflow") if (site / name).exists()]
        files = [p for p in home.rglob("*") if p.is_file() and p.suffix not in (".nbi", ".nbc")]
        size = sum(512 * path.lstat().st_blocks for path in files)
        print(f"The environment takes {size / 1e6:.0f} MB of disk.", flush=True)
        if options.lend_kernels:
            lend_kernels(site)
        if options.step != "install":
            serve_all(home)


if __name__ == "__main__":
    main()
