"""Made puzzles as a file that `puzzles` reads, and that names the league which made them."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import numpy as np

from league.evaluation.puzzle_making.sifting import MadePuzzle
from league.evaluation.report.destination import looks_like_a_formula
from league.population.joining import parts_of
from league.population.league import League
from league_base.files import read_lines
from league_base.outputs import STAMP
from league_envs.core.game import Game

SUFFIXES = ".csv", ".jsonl"
_MAKER = re.compile(r"network-[0-9a-f]{16}")
_LINES_SEARCHED = 200_000


def network_marks(league: League) -> list[str]:
    """One for each of its networks. An export keeps it, even in float16."""
    marks = []
    for part in parts_of(league):
        digest = hashlib.sha256()
        for name in sorted(part.weights):
            digest.update(part.weights[name].astype(np.float16).tobytes())
        marks.append(f"network-{digest.hexdigest()[:16]}")
    return marks


def makers_named_in(path: Path) -> set[str]:
    lines = islice(read_lines(path), _LINES_SEARCHED)
    return {mark for _, line in lines for mark in _MAKER.findall(line)}


def format_puzzles(
    game: Game, puzzles: Sequence[MadePuzzle], maker: League | None, suffix: str
) -> str:
    source = " ".join([STAMP, *(network_marks(maker) if maker else ())])
    rows = [
        {"id": number, **_row(game, puzzle), "source": source}
        for number, puzzle in enumerate(puzzles, start=1)
    ]
    if suffix.lower() == ".jsonl":
        return "".join(json.dumps(row) + "\n" for row in rows)
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    for row in rows:  # Moves may be parted by commas, so a first one changes nothing for a reader.
        writer.writerow({k: f",{v}" if looks_like_a_formula(v) else v for k, v in row.items()})
    return text.getvalue()


def _row(game: Game, puzzle: MadePuzzle) -> dict[str, Any]:
    position = puzzle.position
    states = accumulate(position.branches, game.after, initial=game.starting_position())
    return {
        "moves": " ".join(map(game.format_move, states, position.branches)),
        "best": " ".join(game.format_move(position.state, move) for move in position.right),
        "result": round(position.result, 3),
        "themes": puzzle.label,
        "difficulty": puzzle.difficulty,
        "rating": puzzle.rating,
    }
