"""Dead stones and scores at the end of GNU Go's games against itself, beside its own verdicts."""

import argparse
import json
import subprocess
import time
from pathlib import Path

import numpy as np

from league.evaluation.matches.process import split_command
from league_envs import make_game
from league_envs.games.go.status import judge


def finished_game(size: int, seed: int) -> dict:
    """Its moves, and GNU Go's dead stones and score. Random first moves vary the games."""
    command = split_command(f"gnugo --mode gtp --chinese-rules --positional-superko --seed {seed}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*command, "--never-resign", "--level", "1"], **pipes) as engine:

        def ask(line: str) -> str:
            print(line, file=engine.stdin)
            return " ".join(iter(engine.stdout.readline, "\n"))[1:].strip()

        ask(f"boardsize {size}"), ask("komi 7.5")
        points = np.random.default_rng(seed).choice(size * size, 6, replace=False)
        moves = list(map(make_game(f"go:size={size}").board.vertex, points.tolist()))
        for ply, move in enumerate(moves):
            ask(f"play {'bw'[ply % 2]} {move}")
        while moves[-2:] != ["PASS"] * 2:
            moves.append(ask(f"genmove {'bw'[len(moves) % 2]}"))
        ask("level 10")
        dead, score = ask("final_status_list dead").split(), ask("final_score")
        return {"moves": moves, "dead": dead, "score": score}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--games", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--cache", type=Path, help="Keep the games in this file.")
    given = parser.parse_args()
    if given.cache and given.cache.exists():
        records = json.loads(given.cache.read_text())
    else:
        records = [finished_game(given.size, given.seed + n) for n in range(given.games)]
        if given.cache:
            given.cache.write_text(json.dumps(records))
    game, rows = make_game(f"go:size={given.size}"), []
    for record in records:
        state, began = game.replay(None, record["moves"]), time.process_time()
        found = judge(game.board.layout, state)
        dead = set(map(game.board.vertex, np.flatnonzero(found.dead).tolist()))
        lead = float(record["score"][1:]) * (1 if record["score"][0] == "B" else -1)
        agreement = dead == set(record["dead"]), found.lead == lead, found.lead * lead > 0
        rows.append((bool(record["dead"]), *agreement, found.is_settled))
        seconds = time.process_time() - began
    names = "have dead stones", "same dead stones", "same score", "same winner", "settled"
    for name, count in zip(names, np.sum(rows, axis=0), strict=True):
        print(f"{name}: {count} of {len(rows)}")
    print(f"The last judgement took {1000 * seconds:.0f} ms of CPU time.")


if __name__ == "__main__":
    main()
