"""Both public perft suites to depth 5, and the speed of counting beside python-chess."""

import argparse
import re
import sys
import time

import chess

from benchmarks.support import common
from league_envs import make_game


def slow_perft(board: chess.Board, depth: int) -> int:
    if depth == 1:
        return board.legal_moves.count()
    total = 0
    for move in board.legal_moves:
        board.push(move)
        total += slow_perft(board, depth - 1)
        board.pop()
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=5)
    depth = parser.parse_args().depth
    began = time.process_time()
    peer = slow_perft(chess.Board(), 4) / (time.process_time() - began)
    for suite, spec in ("standard", "chess"), ("fischer", "chess960"):
        game, rows, paths = make_game(spec), 0, 0
        game.count_paths(game.parse_position("startpos"), 1)  # Compiles.
        began = time.process_time()
        for line in common.public_data(f"chess-perft/{suite}.epd").read_text().splitlines():
            if published := re.search(rf"D{depth} (\d+)", line):
                counted = game.count_paths(game.parse_position(line.partition(";")[0]), depth)
                if counted != int(published[1]):
                    sys.exit(f"Counted {counted} for {line}")
                rows, paths = rows + 1, paths + counted
        speed = paths / (time.process_time() - began)
        print(
            f"{suite}: {rows} positions right at depth {depth}, {paths:,} paths, "
            f"{speed / 1e6:.0f} million a second, {speed / peer:.0f}× python-chess"
        )


if __name__ == "__main__":
    main()
