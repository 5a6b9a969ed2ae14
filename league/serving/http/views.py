"""What the page needs in order to draw a position. A game with no view is shown as text."""

from functools import singledispatch
from typing import Any

from league_envs._util.arrays import State
from league_envs.core.game import Game
from league_envs.games.chess import fen
from league_envs.games.chess.game import Chess
from league_envs.games.connect_four.game import ConnectFour
from league_envs.games.go.board import black_lead
from league_envs.games.go.game import Go
from league_envs.games.holdem import betting
from league_envs.games.holdem.game import Holdem
from league_envs.games.liars_dice import LiarsDice
from league_envs.games.limit_poker import BOARD, NO_CARD, NODE, LimitPoker
from league_envs.games.tic_tac_toe import TicTacToe

View = dict[str, Any] | None

_PLAYERS = {
    "chess": ("White", "Black"),
    "chess960": ("White", "Black"),
    "connect-four": ("Red", "Yellow"),
    "go": ("Black", "White"),
    "holdem": ("Big blind", "Small blind"),
    "scotland-yard": ("Mr X", "Detectives"),
    "stormy-fate": ("Attacker", "Defender"),
    "tic-tac-toe": ("X", "O"),
}


def player_names(game: Game) -> tuple[str, str]:
    return _PLAYERS.get(game.name, ("First player", "Second player"))


@singledispatch
def view_of(game: Game, state: State) -> View:
    """`rows` run from the top, with X for player 0, O for player 1 and a dot for nobody."""
    return None


@view_of.register(ConnectFour)
@view_of.register(TicTacToe)
def _marks(game: Game, state: State) -> View:
    lines = game.render(state).splitlines()[: game.observation_shape[1]]
    rows = ["".join(mark if mark in "XO" else "." for mark in line.split()) for line in lines]
    return {
        "kind": "connect-four" if isinstance(game, ConnectFour) else "tic-tac-toe",
        "rows": rows,
    }


@view_of.register
def _go(game: Go, state: State) -> View:
    marks = "".join("XO."[colour] for colour in game.board.colours(state).tolist())
    return {"kind": "go", "rows": _from_the_top(marks, game.size), "lead": float(black_lead(state))}


@view_of.register
def _chess(game: Chess, state: State) -> View:
    if game.format_position(state) is None:  # Chess960, before the deal
        return None
    return {"kind": "chess", "rows": _from_the_top(fen.diagram(state), 8)}


@view_of.register
def _poker(game: LimitPoker, state: State) -> View:
    board = [] if state[BOARD] == NO_CARD else [game.cards[state[BOARD]]]
    return {"kind": "poker", "board": board, "stakes": game.nodes[state[NODE]].stakes}


@view_of.register
def _holdem(game: Holdem, state: State) -> View:
    """The board is read from the moves, since a state forgets the order of its cards."""
    least, most = betting.raise_limits(state[None], 0) if state[betting.TURN] >= 0 else (1, 0)
    return {
        "kind": "holdem",
        "stakes": state[betting.SPENT : betting.SPENT + 2].tolist(),
        "stacks": game.stacks,
        "raises": [least, most] if least <= most else None,
    }


@view_of.register
def _dice(game: LiarsDice, state: State) -> View:
    return {"kind": "dice", "dice": game.dice, "faces": game.faces} if game.faces <= 6 else None


def _from_the_top(cells: str, size: int) -> list[str]:
    return [cells[start : start + size] for start in range(len(cells) - size, -1, -size)]
