"""Reads a file past each limit of docs/files.md, under a cap of 4 GB and 60 CPU seconds.

It prints, by file, the refusal and how many megabytes the process has grown by then.
"""

import json
import resource
import sys
from pathlib import Path

import zstandard

from league.evaluation.books import read_book
from league.evaluation.depth.table_file import read_table
from league.evaluation.formats.registry import formats_of
from league.evaluation.matches.acpc.game_file import read_game_file
from league.evaluation.puzzles.puzzle import ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.recipes.presets import read_source
from league.solvers.constrained.constraint_file import read_rules
from league.solvers.io.strategy_file import StrategyFile
from league_envs import InputError, make_game
from league_envs.games.go.sgf import read_trees
from league_envs.games.scotland_yard.map_file import read_map
from league_envs.tabular.solvable import load_solvable

CHESS = make_game("chess")
PLAYERS = '"" { "" "" }'


def puzzles(path):
    for skipped in read_puzzles(CHESS, path, ReadOptions()):
        raise InputError(skipped.reason)


def trees(path):
    return list(read_trees(path))


# By file: its start, what it repeats, for how many megabytes, its end, and its reader.
CASES = {
    "line.csv": ("", "1", 5000, "", puzzles),
    "object.json": ('{\n"moves": [\n', "1" * 1000 + ",\n", 5000, "", puzzles),
    "book-line.txt": ("", "1", 5000, "", lambda path: read_book(CHESS, path)),
    "moves.pgn": ('[Event "a"]\n', "Nf3 Nf6 Ng1 Ng8 " * 5 + "\n", 5000, "", puzzles),
    "record.pgn": ("", " ", 5000, "", formats_of(CHESS).read_source),
    "games.sgf": ("", "(;B[aa])", 5000, "", trees),
    "game.sgf": ("(", ";B[aa]", 60, ")", trees),
    "large.csv": ("", "1", 5000, "", load_solvable),
    "wide.csv": ("", "11,", 60, "", load_solvable),
    "tall.csv": ("", "1\n", 60, "", load_solvable),
    "cells.csv": ("", "1," * 4999 + "1\n", 10, "", load_solvable),
    "large.efg": ("", " ", 5000, "", load_solvable),
    "nodes.efg": (
        f'EFG 2 R {PLAYERS} p "" 1 1 {{' + ' "a"' * 1000 + "} 0\n",
        'p "" 1 1 0\n',
        60,
        "",
        load_solvable,
    ),
    "cells.nfg": (f"NFG 1 R {PLAYERS} {{ 3000 3000 }}\n", "1 -1 ", 45, "", load_solvable),
    "rules.json": ("", " ", 5000, "", read_rules),
    "many-rules.json": ('{"constraints": [', "{},", 1, "{}]}", read_rules),
    "rules.yaml": ("constraints:\n", "- {at: Ks}\n", 60, "", read_rules),
    "rules.txt": ("constraints:\n", "- {at: Ks}\n", 9, "", read_rules),
    "strategy.json": ("", " ", 5000, "", StrategyFile.read),
    "heavy-strategy.json": ('{"strategy": [', "[],", 500, "[]]}", StrategyFile.read),
    "config.yaml": ("", "#", 5000, "", read_source),
    "depth.csv": ("", "1", 5000, "", lambda path: read_table(path, None, None)),
    "depth.yaml": ("", "#", 5000, "", lambda path: read_table(path, None, None)),
    "map.txt": ("", "1", 5000, "", read_map),
    "holdem.game": ("", "#", 5000, "", read_game_file),
}


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    held, outcomes = peak_megabytes(), {}
    for name, (start, unit, megabytes, end, read) in CASES.items():
        first, block, last = (
            zstandard.compress(text.encode())
            for text in (start, unit * ((1 << 20) // len(unit)), end)
        )
        (path := Path(sys.argv[1], f"{name}.zst")).write_bytes(first + block * megabytes + last)
        try:
            read(path)
        except InputError as error:
            outcomes[name] = str(error), peak_megabytes() - held
        else:
            outcomes[name] = "it was read", 0
    print(json.dumps(outcomes))
