"""Facts about the games that only the solvers take: transit, files and OpenSpiel's games."""

from typing import Any, cast

from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.core.options import option_defaults
from league_envs.tabular.explicit import MatrixGame
from league_envs.tabular.histories import HistoryGame
from league_envs.tabular.solvable import load_solvable
from league_envs.tabular.transit import Transit

MAX_PERFT_HISTORIES = 100_000
MAX_SHOWN = 12  # rows and columns of a payoff matrix

TRANSIT: dict[str, Any] = {
    "name": Transit.name,
    "summary": "a patroller and an evader; league solve only",
    "information": "hidden",
    "options": option_defaults(Transit),
    "presets": [],
    "gymnasium_id": None,
}
FORMS = {
    "FILE.efg": "a Gambit game tree",
    "FILE.nfg": "a Gambit payoff table",
    "FILE.csv": "the row player's payoff matrix",
    "openspiel:NAME": "an OpenSpiel game, as in openspiel:goofspiel(num_cards=4)",
}


def describe_solver_game(
    spec: str, position: str | None, moves: str, depth: int | None
) -> dict[str, Any]:
    """With the keys of `describe_position`."""
    game = load_solvable(spec)
    if position:
        raise InputError(f"{game.spec} has no notation for positions; leave --position out")
    blank = {"game": game.spec, "position": None, "finished": False, "result": None, "perft": None}
    if not isinstance(game, Transit):
        return blank | _describe_history(cast(HistoryGame, game), moves, depth)
    if moves or depth is not None:
        raise InputError(
            "transit has no tree of moves to follow or count; try league solve transit"
        )
    return blank | {"board": game.render(), "legal_moves": game.first_moves(), "player": 0}


def _describe_history(game: HistoryGame, moves: str, depth: int | None) -> dict[str, Any]:
    history = _replay(game, moves)
    node = game.node(history)
    lines = [game.spec, *(_matrix_lines(game) if isinstance(game, MatrixGame) else [])]
    if node.player >= 0:
        lines.append(f"information state {node.information!r}")
    return {
        "board": "\n".join(lines),
        "legal_moves": list(node.actions),
        "player": {TERMINAL: None, CHANCE: "chance"}.get(node.player, node.player),
        "finished": node.player == TERMINAL,
        "result": node.payoff if node.player == TERMINAL else None,
        "perft": None if depth is None else _count_paths(game, history, depth),
    }


def _replay(game: HistoryGame, moves: str) -> Any:
    """Commas part the moves if there are any, so that a name may hold spaces."""
    history = game.root()
    is_one_name = moves.strip() in game.node(history).actions
    names = moves.split(",") if "," in moves or is_one_name else moves.split()
    for number, name in enumerate(filter(None, map(str.strip, names)), start=1):
        actions = list(game.node(history).actions)
        if name not in actions:
            remedy = f"the legal moves are {', '.join(actions)}" if actions else "the game is over"
            raise InputError(f"move {number}, {name!r}, is not legal: {remedy}")
        history = game.child(history, actions.index(name))
    return history


def _matrix_lines(game: MatrixGame) -> list[str]:
    rows, columns = game.actions
    if max(len(rows), len(columns)) > MAX_SHOWN:
        return [f"{len(rows):,} rows and {len(columns):,} columns"]
    table = [["", *columns]]
    table += [[row, *(f"{x:g}" for x in game.payoffs[i])] for i, row in enumerate(rows)]
    width = max(len(cell) for line in table for cell in line)
    return ["  ".join(cell.rjust(width) for cell in line) for line in table]


def _count_paths(game: HistoryGame, history: Any, depth: int) -> int:
    level = [history]
    while level and depth:
        widths = [game.node(parent).width for parent in level]
        if depth == 1:
            return sum(widths)
        if sum(widths) > MAX_PERFT_HISTORIES:
            raise InputError(f"that passes {MAX_PERFT_HISTORIES:,} paths; choose a smaller depth")
        level = [game.child(h, k) for h, n in zip(level, widths, strict=True) for k in range(n)]
        depth -= 1
    return len(level)
