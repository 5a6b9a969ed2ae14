"""The analysis commands of Leela Zero and KataGo: their arguments, and their `info` lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from league.search.roots import Line
from league.serving.gtp.protocol import COLOURS, parse_colour, parse_number, parse_whole_number
from league.serving.thinking import Thought
from league_base.arrays import Doubles
from league_envs import InputError
from league_envs.games.go.board import Board

_LEAST_INTERVAL = 0.05  # Seconds
_FLAGS = {"ownership", "rootinfo", "pvvisits", "pvedgevisits", "ownershipstdev", "movesownership"}


@dataclass
class Request:
    colour: int
    interval: float = 1.0  # Seconds
    least_moves: int = 0
    most_moves: int = 1000
    flags: set[str] = field(default_factory=set)
    banned: set[int] = field(default_factory=set)  # At the root.


def parse_request(board: Board, words: Sequence[str], mover: int) -> Request:
    """`[COLOUR] [CENTISECONDS]`, and then keys with their values."""
    words = [word.lower() for word in words]
    request = Request(parse_colour(words.pop(0)) if words and words[0] in COLOURS else mover)
    remaining = iter(["interval", *words] if words and words[0][0].isdigit() else words)
    for key in remaining:
        value = next(remaining, "")
        if key == "interval":
            request.interval = max(parse_number(value) / 100, _LEAST_INTERVAL)
        elif key == "minmoves":
            request.least_moves = parse_whole_number(value)
        elif key == "maxmoves":
            request.most_moves = max(1, parse_whole_number(value))
        elif key in _FLAGS and value in ("true", "false"):
            request.flags |= {key} if value == "true" else set()
        elif key in ("avoid", "allow"):
            names = [name for name in next(remaining, "").split(",") if name not in ("", "resign")]
            points = set(map(board.parse_vertex, names))
            if parse_whole_number(next(remaining, "")) and parse_colour(value) == request.colour:
                request.banned |= points if key == "avoid" else {*range(board.points + 1)} - points
        else:
            raise InputError(f"syntax error: cannot read '{key[:40]} {value[:40]}'")
    return request


def leela_info(board: Board, request: Request, thought: Thought) -> str:
    """Shares are in hundredths of a percent, and for the side to move."""
    return " ".join(
        f"info move {board.vertex(line.moves[0])} visits {line.visits} "
        f"winrate {round(5000 * (1 + line.value))} prior {round(10_000 * line.prior)} "
        f"order {order} pv {' '.join(map(board.vertex, line.moves))}"
        for order, line in enumerate(_shown(request, thought))
    )


def kata_info(board: Board, request: Request, thought: Thought, ownership: Doubles | None) -> str:
    """`ownership` is Black's. It goes out as the mover's, by rows from the top."""
    parts = [
        f"info move {board.vertex(line.moves[0])} visits {line.visits} "
        f"utility {line.value:.6f} winrate {(1 + line.value) / 2:.6f} prior {line.prior:.6f} "
        f"order {order} pv {' '.join(map(board.vertex, line.moves))}"
        for order, line in enumerate(_shown(request, thought))
    ]
    if "rootinfo" in request.flags:
        visits, value = sum(line.visits for line in thought.lines), thought.lines[0].value
        parts.append(f"rootInfo visits {visits} utility {value:.6f} winrate {(1 + value) / 2:.6f}")
    if ownership is not None:
        rows = np.flipud(ownership.reshape(board.size, -1)) * (1 - 2 * request.colour)
        parts.append("ownership " + " ".join(f"{share:.3f}" for share in rows.flat))
    return " ".join(parts)


def _shown(request: Request, thought: Thought) -> list[Line]:
    least = max(1, request.least_moves)
    lines = [line for rank, line in enumerate(thought.lines) if line.visits or rank < least]
    return lines[: request.most_moves]
