"""Each reader's CPU time and added memory, on a file and on one ten times as large."""

import logging
import os
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from league.evaluation.books import read_book
from league.evaluation.puzzles.puzzle import ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.solvers.build import build_form
from league.solvers.documents import read_document
from league_envs import make_game
from league_envs.games.go.sgf import read_trees
from league_envs.tabular.solvable import load_solvable


def matrix(scale):
    row = ",".join(f"{x:.12f}" for x in np.random.default_rng(0).random(2000))
    return f"{row}\n" * (200 * scale)


def tree(scale):
    count = 10_000 * scale
    leaves = "".join(f't "" {n + 1} "" {{ {n % 7} {-(n % 7)} }}\n' for n in range(count))
    actions = " ".join(f'"a{n}"' for n in range(count))
    return f'EFG 2 R "" {{ "" "" }}\np "" 1 1 "" {{ {actions} }} 0\n{leaves}'


def count(items):
    return sum(1 for _ in items)


GAME = make_game("connect-four")
CASES = {
    "matrix.csv": (matrix, lambda path: build_form(load_solvable(path))),
    "tree.efg": (tree, load_solvable),
    "puzzles.csv": (
        lambda scale: "id,moves,best\n" + "a,112233,4\n" * 1000 * scale,
        lambda path: count(read_puzzles(GAME, path, ReadOptions())),
    ),
    "book.csv": (
        lambda scale: "name,moves\n" + "a,4453\n" * 2000 * scale,
        lambda path: read_book(GAME, path),
    ),
    "games.sgf": (
        lambda scale: f"(;SZ[9]{';B[ee];W[cc]' * 25})\n" * 200 * scale,
        lambda path: count(read_trees(path)),
    ),
    "rules.yaml": (
        lambda scale: "rules:\n" + "- {at: Ks, play: r, at_least: 0.9}\n" * 500 * scale,
        lambda path: read_document(path, "constraints", 1, 64),
    ),
}


def measure(read, path):
    """In a child, whose peak memory is its own."""
    if os.fork():
        os.wait()
        return
    began, held = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    read(path)
    added = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - held) / 1024
    size, seconds = path.stat().st_size / 1e6, time.process_time() - began
    print(f"{path.name:12} {size:6.2f} MB {seconds:6.2f} s {added:6.0f} MB more", flush=True)
    os._exit(0)


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "first.csv")).write_text("moves,best\n44,4\n")
        count(read_puzzles(GAME, path, ReadOptions()))  # Loads the kernels.
        for name, (write, read) in CASES.items():
            for scale in 1, 10:
                (path := Path(folder, name)).write_text(write(scale))
                measure(read, path)
