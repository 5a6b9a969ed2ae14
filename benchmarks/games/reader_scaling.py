"""Each reader's CPU time and added memory, on a file and on one ten times as large.

With --at-limits, on files just within the limits of docs/files.md, under a cap of 4 GB and 60 s.
"""

import argparse
import logging
import os
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from league.evaluation.books import read_book
from league.evaluation.depth.table_file import read_table
from league.evaluation.puzzles.puzzle import ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.solvers.constrained.constraint_file import build_constraints, read_rules
from league.solvers.io.strategy_file import StrategyFile
from league.solvers.sequence_form.build import build_form
from league_envs import make_game
from league_envs.games.go.sgf import read_trees
from league_envs.tabular.solvable import load_solvable

GAME, KUHN = make_game("connect-four"), build_form(load_solvable("kuhn"))


def matrix(rows):
    return [",".join(f"{x:.12f}" for x in np.random.default_rng(0).random(2000)), "\n"] * rows


def with_commas(rows):
    return [text.replace(",", ";").replace(".", ",") for text in matrix(1)] * rows


def strategic_form(rows):
    row = "".join(f"{x:.4f} {-x:.4f} " for x in np.random.default_rng(0).random(2000))
    return [f'NFG 1 R "" {{ "" "" }} {{ {rows} 2000 }}\n', *[row] * rows]


def tree(nodes):
    """A binary tree in which every decision is an information set of its own."""
    yield 'EFG 2 R "" { "" "" }\n'
    waiting = [1]
    while waiting:
        if 2 * (n := waiting.pop()) + 1 > nodes:
            yield f't "" {n} "" {{ {n % 7} {-(n % 7)} }}\n'
        else:
            yield f'p "" {n.bit_length() % 2 + 1} {n} "" {{ "left" "right" }} 0\n'
            waiting += [2 * n + 1, 2 * n]


def strategy(states):
    yield '{"strategy": {\n'
    yield from (f' "Ks:{n}": {{"f": 0.0, "c": {n / states}, "r": 0.0}},\n' for n in range(states))
    yield ' "Ks": {}}}'


def repeated(start, unit, end=""):
    return lambda count: [start, unit * count, end]


def solvable(path):
    return build_form(load_solvable(path))


def puzzles(path):
    return sum(1 for _ in read_puzzles(GAME, path, ReadOptions()))


def trees(path):
    return sum(1 for _ in read_trees(path))


# By file: its text, its reader, and its count of entries in the smaller file and at the limit.
CASES = {
    "matrix.csv": (matrix, solvable, 200, 2000),
    "commas.csv": (with_commas, solvable, 20, 2000),
    "matrix.nfg": (strategic_form, solvable, 10, 2000),
    "tree.efg": (tree, load_solvable, 10_000, 1_000_000),
    "puzzles.csv": (repeated("id,moves,best\n", "a,112233,4\n"), puzzles, 1000, None),
    "book.csv": (
        repeated("name,moves\n", "a,4453\n"),
        lambda path: read_book(GAME, path),
        2000,
        100_000,
    ),
    "games.sgf": (repeated("", f"(;SZ[9]{';B[ee];W[cc]' * 25})\n"), trees, 200, None),
    "game.sgf": (repeated("(;SZ[9]", "(;B[ee];W[cc])", ")"), trees, 5000, 599_000),
    "rules.yaml": (
        repeated("constraints:\n", "- {at: K, play: r, at_least: 0.9}\n"),
        lambda path: build_constraints(KUHN, read_rules(path)),
        500,
        100_000,
    ),
    "strategy.yaml": (
        lambda states: ["strategy:\n", *(f"  s{n}: {{f: 0.5, c: 0.5}}\n" for n in range(states))],
        StrategyFile.read,
        5000,
        290_000,
    ),
    "strategy.json": (strategy, StrategyFile.read, 30_000, 4_200_000),
    "depth.csv": (
        repeated("moves,legitimate,lookahead\n", "20,3,2\n"),
        lambda path: read_table(path, None, None),
        1000,
        100_000,
    ),
}


def measure(read, path):
    """In a child, whose peak memory is its own."""
    if os.fork():
        if os.wait()[1]:
            print(f"{path.name:14} failed", flush=True)
        return
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    began, held = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    try:
        read(path)
    except Exception as error:
        print(repr(error), flush=True)
        os._exit(1)
    added = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - held) / 1024
    size, seconds = path.stat().st_size / 1e6, time.process_time() - began
    print(f"{path.name:14} {size:6.2f} MB {seconds:6.2f} s {added:6.0f} MB more", flush=True)
    os._exit(0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--at-limits", action="store_true")
    options = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names:
            (write, read, usual, most), path = CASES[name], Path(folder, name)
            path.write_text("".join(write(3)))
            read(path)  # Loads the kernels.
            for count in filter(None, [most] if options.at_limits else [usual, 10 * usual]):
                with path.open("w") as file:
                    file.writelines(write(count))
                measure(read, path)
