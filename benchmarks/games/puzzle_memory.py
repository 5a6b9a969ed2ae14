"""Peak memory of `league puzzles --limit 1000` on five million Lichess rows, and on 1,000.

The large file repeats the small one's rows. It needs about 1 GB of temporary space.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

from benchmarks.support import common

LIMIT = 1000


def peak_megabytes(path: Path) -> float:
    command = [sys.executable, "-m", "league", "puzzles", "builtin:chess", path]
    command += ["--limit", str(LIMIT), "--simulations", "12"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("league puzzles failed")
    return usage.ru_maxrss / 1024


def main() -> None:
    sample = common.public_data("chess-puzzles/lichess_11col.csv")
    header, *rows = sample.read_bytes().splitlines(keepends=True)
    block = b"".join(rows[:LIMIT])
    peak_megabytes(sample)  # Compiling takes memory too.
    for suffix, opener in (".csv", open), (".csv.zst", zstandard.open):
        for repeats in 1, 5000:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"puzzles{suffix}")
                with opener(path, "wb") as file:
                    for part in [header, *[block] * repeats]:
                        file.write(part)
                print(f"{LIMIT * repeats:,} rows as {suffix}: {peak_megabytes(path):.1f} MB")


if __name__ == "__main__":
    main()
