"""How far `league analyse` agrees with Stockfish about blunders.

    python -m benchmarks.search.analysis_blunders [LEAGUE] [--games 20] [--seed 1] [--simulations N]

Stockfish plays the games against itself, looking only a few plies ahead and choosing among its
best few moves, as club players might. Then it judges them at 30,000 nodes a position. A blunder is
Lichess's: the mover's winning chances, from -1 to 1, fall by 0.3 or more. The judged games are kept
under runs/, so a second league costs only its own analysis. Tune on another seed.
"""

import argparse
import json
import math
import random
import shutil
from pathlib import Path

import chess
import chess.engine

from league.api.loading import open_league
from league.evaluation.analysis.records import Record
from league.evaluation.analysis.review import review
from league.recipes.registry import agent_for
from league_base.intervals import wilson_interval

NODES, MOST_PLIES, BLUNDER = 30_000, 100, 0.3


def chances(score):
    centipawns = max(-1000, min(1000, score.score(mate_score=10_000)))
    return 2 / (1 + math.exp(-0.00368208 * centipawns)) - 1


def play(engine, rng):
    board, depths = chess.Board(), [rng.randint(1, 4) for _ in range(2)]
    while not board.is_game_over(claim_draw=True) and board.ply() < MOST_PLIES:
        lines = engine.analyse(board, chess.engine.Limit(depth=depths[board.turn]), multipv=6)
        noisy = [line["score"].relative.score(mate_score=3000) + rng.gauss(0, 90) for line in lines]
        board.push(lines[noisy.index(max(noisy))]["pv"][0])
    return board.move_stack


def judge(engine, moves):
    """Each move's loss in winning chances. Stockfish's own choice loses nothing."""
    board, losses = chess.Board(), []
    before = engine.analyse(board, chess.engine.Limit(nodes=NODES))
    for move in moves:
        board.push(move)
        after = engine.analyse(board, chess.engine.Limit(nodes=NODES))
        loss = chances(before["score"].relative) + chances(after["score"].relative)
        losses.append(0 if move == before["pv"][0] else loss)
        before = after
    return losses


def judged_games(count, seed):
    path = Path(__file__).parents[2] / "runs" / f"judged-games-{count}-{seed}.json"
    if not path.exists():
        rng, games = random.Random(seed), []
        command = shutil.which("stockfish") or "/usr/games/stockfish"
        with chess.engine.SimpleEngine.popen_uci(command) as engine:
            for moves in (play(engine, rng) for _ in range(count)):
                games.append({"moves": list(map(str, moves)), "losses": judge(engine, moves)})
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(games))
    return json.loads(path.read_text())


def share(hits, total):
    low, high = wilson_interval(hits / total, total)
    return f"{hits} of {total}, {hits / total:.0%} ({low:.0%} to {high:.0%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:chess")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--simulations", type=int)
    options = parser.parse_args()
    agent, pairs = agent_for(open_league(options.league)), []
    for game in judged_games(options.games, options.seed):
        moves = review(agent, Record(None, game["moves"]), options.simulations).moves
        pairs += zip(moves, game["losses"], strict=True)
    theirs = [move for move, loss in pairs if loss >= BLUNDER]
    ours = [loss for move, loss in pairs if move.mark == "blunder"]
    both = sum(loss >= BLUNDER for loss in ours)
    print(f"{len(pairs):,} moves in {options.games} games")
    print(f"Of Stockfish's blunders, we call a blunder {share(both, len(theirs))}")
    print(f"Of our blunders, Stockfish calls a blunder {share(both, len(ours))}")
    marked = sum(move.mark is not None for move in theirs)
    print(f"Of Stockfish's blunders, we give any mark to {share(marked, len(theirs))}")
    doubted = sum(loss >= BLUNDER / 3 for loss in ours)
    print(f"Of our blunders, Stockfish gives any mark to {share(doubted, len(ours))}")


if __name__ == "__main__":
    main()
