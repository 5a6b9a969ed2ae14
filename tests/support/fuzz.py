"""Fuzz the readers with atheris, outside CI. Any error but an InputError is a finding.

pip install atheris
python tests/support/fuzz.py tables|records|documents -max_total_time=120
"""

import contextlib
import inspect
import logging
import sys
import tempfile
from importlib import import_module
from itertools import islice
from pathlib import Path

from league.evaluation.books import read_book
from league.evaluation.depth.table_file import read_table
from league.evaluation.matches.acpc.game_file import read_game_file
from league.evaluation.puzzles.puzzle import ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.solvers.io.documents import read_document
from league_envs import InputError, make_game
from league_envs.games.holdem.ranges import parse_range
from league_envs.games.scotland_yard.map_file import read_map, unpack_map
from league_envs.tabular.solvable import load_solvable

# Modules with kernels are left out, since Numba compiles from their bytecode.
WATCHED = {
    "league_base": "documents numbers tables",
    "league_envs.games": "chess.epd chess.pgn go.sgf holdem.ranges scotland_yard.map_file",
    "league_envs.tabular": "gambit matrix_file matrix_labels",
    "league.evaluation": "books conventions depth.table_file matches.acpc.game_file",
    "league.evaluation.puzzles": "chess_files connect_four_files go_files reading rows",
}
FEN = "4k3/p7/2q5/8/4N3/5P2/P4K2/8 b - -"


def puzzles(spec):
    options = ReadOptions(solver_nodes=10)
    return lambda path: list(islice(read_puzzles(make_game(spec), path, options), 20))


def book(spec):
    return lambda path: read_book(make_game(spec), path)


def depth(path):
    return read_table(path, None, None)


def of_text(parse):
    return lambda path: parse(path.read_text("utf-8", "replace"))


# By group: each reader, its file's suffix, and inputs to start from.
READERS = {
    "tables": [
        (load_solvable, ".csv", [',L,R,Sum\nU,"1,5",-2,1/2\n1,0,4,4', "a;1;2\n1;0,5;1.200"]),
        (depth, ".csv", ["phase,turns,moves,legitimate,lookahead,hidden\na,1,3,3,1,5%\nTotal,1"]),
        (
            puzzles("connect-four"),
            ".txt",
            [
                'id,moves,best,avoid,rating,value,x\n"a\nb",112233,4,1,900,0.5,3',
                '[\n{\n"moves": [1, 1], "value": 0.5, "margin": 1}\n]',
                f'{{"board": {[0] * 40 + [1, 2]}, "score": 1, "move score": {[1] * 7}}}',
                "112233 18 -1 -1 -1 18 -1 -1 -1",
            ],
        ),
        (book("connect-four"), ".csv", ["name,moves\n#1,44\n# x,1", "445\n17"]),
        (read_map, ".txt", ["from,to,type\n1,2,taxi\n2 3 bus # x\nstart 1 2 3"]),
    ],
    "records": [
        (
            puzzles("chess"),
            ".txt",
            [
                f'[FEN "{FEN}"]\n[Result "1-0"]\n1... Qb7?? (1... Qd5 $1) 2 Nd6+! {{a}} Kd7 ; b\n*',
                f'{FEN} 0 1 bm Qb7 am a6; c0 "Qb7=10, a5=3"; c7 "a6"; c8 "1" dm 2 hmvc 3',
                f"PuzzleId,FEN,Moves,Rating\na,{FEN},c6b7 e4d6,900",
            ],
        ),
        (book("chess"), ".txt", ['[Variant "x"]\n1. e4 e5 *', f"{FEN} id a", "fen,uci\n,e2e4"]),
        (
            puzzles("go"),
            ".sgf",
            [
                "(;GM[1]CA[gbk]SZ[9]KM[650]AB[aa:ab]AW[ee]PL[B](;B[cc]C[Wrong])(;B[ff]N[RIGHT]))",
                "(TE[a]KO[6.5]HA[2]AP[foxwq]RE[B+R];W[ee];B[];AE[ee];W[tt])",
            ],
        ),
    ],
    "documents": [
        (
            load_solvable,
            ".efg",
            [
                'EFG 2 R "" { "a" "b" } c "" 1 "" { "x" 1/2 "y" .5 } 0 p "" 1 1 "" { "l" } 0 '
                't "" 1 "" { 1, -1 } t "" 1',
                'NFG 1 R "" { "" "" } { { "a" } { "b" "c" } } { { "" 1 -1 } } 1 0',
                'NFG 1 R "" { "" "" } { 1 2 } 1 -1 2 -2',
            ],
        ),
        (lambda path: read_document(path, "a", 1, 1), ".yaml", ["a: [!!int 010, {b: 2001-01-01}]"]),
        (depth, ".yaml", ["lookahead: 1\nturns: [{moves: 3, legitimate: 2, memorised: no}]"]),
        (of_text(parse_range), ".txt", ["QQ+,[50]AKs,T9s-65s[/50],AsKd:0.5,Ax@5%"]),
        (of_text(unpack_map), ".txt", ["packed1-3111211110000"]),
        (read_game_file, ".game", ["GAMEDEF\nnolimit\nnumPlayers = 2\nblind = 2 1\nEND GAMEDEF"]),
    ],
}


def read(group, content, folder):
    """The first byte picks the reader."""
    reader, suffix, _ = READERS[group][(content or b"\0")[0] % len(READERS[group])]
    (path := folder / f"input{suffix}").write_bytes(content[1:])
    with contextlib.suppress(InputError):
        reader(path)


def watch(instrument):
    for package, names in WATCHED.items():
        for module in (import_module(f"{package}.{name}") for name in names.split()):
            for _, owner in [("", module), *inspect.getmembers(module, inspect.isclass)]:
                for _, function in inspect.getmembers(owner, inspect.isfunction):
                    if function.__code__.co_filename == module.__file__:
                        instrument(function)


if __name__ == "__main__":
    import atheris

    logging.disable()
    group, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        for number, (*_, seeds) in enumerate(READERS[group]):
            for place, seed in enumerate(seeds):
                (corpus / f"{number}-{place}").write_bytes(first := bytes([number]) + seed.encode())
                read(group, first, Path(scratch))  # Kernels load before the clock starts.
        watch(atheris.instrument_func)
        arguments = [
            sys.argv[0],
            str(corpus),
            "-timeout=10",
            "-max_len=1000",
            "-len_control=0",
            *options,
        ]
        atheris.Setup(arguments, lambda content: read(group, content, Path(scratch)))
        atheris.Fuzz()
