"""What the page shows beyond a game's own view: what depends on the history, or on an estimate."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np

from league.evaluation.analysis.notation import common_name, move_number
from league.serving.http.map_layout import drawn_map
from league_envs._util.arrays import State, States
from league_envs._util.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL, Game
from league_envs.games.chess import fen
from league_envs.games.chess import rules as chess_rules
from league_envs.games.chess.game import Chess
from league_envs.games.go import layout
from league_envs.games.go.game import Go
from league_envs.games.holdem import betting
from league_envs.games.holdem.game import Holdem
from league_envs.games.limit_poker import LimitPoker
from league_envs.games.scotland_yard import rules as yard_rules
from league_envs.games.scotland_yard.game import ScotlandYard

Details = dict[str, Any]

_ENDINGS = {
    chess_rules.CHECKMATE: "checkmate",
    chess_rules.STALEMATE: "stalemate",
    chess_rules.INSUFFICIENT_MATERIAL: "insufficient material",
    chess_rules.SEVENTY_FIVE_MOVES: "the seventy-five-move rule",
    chess_rules.FIVEFOLD_REPETITION: "fivefold repetition",
}
_CLAIMS = {
    chess_rules.FIFTY_MOVES: "the fifty-move rule",
    chess_rules.THREEFOLD_REPETITION: "threefold repetition",
}


class Played(NamedTuple):
    states: States
    branches: Sequence[int]
    wants_count: bool = False


def history_of(game: Game, played: Played) -> list[Details]:
    states, branches, _ = played
    return [
        {
            "player": "chance" if player == CHANCE else player,
            "label": _label(game, state, branch),
            "number": move_number(game, state),
        }
        for state, branch, player in zip(
            states, branches, game.player(states).tolist(), strict=False
        )
    ]


@singledispatch
def _label(game: Game, state: State, branch: int) -> str:
    return common_name(game, state, branch) or game.format_move(state, branch)


@_label.register
def _limit_label(game: LimitPoker, state: State, branch: int) -> str:
    move, (first, second) = game.format_move(state, branch), (game.view(state) or {})["stakes"]
    words = ("check", "bet") if first == second else ("call", "raise")
    return {"f": "fold", "c": words[0], "r": words[1]}.get(move, move)


@_label.register
def _holdem_label(game: Holdem, state: State, branch: int) -> str:
    """An amount is left to `_holdem`, which knows what went in on earlier streets."""
    owes = state[betting.SPENT] != state[betting.SPENT + 1]
    words = {betting.FOLD: "fold", betting.CALL: "call" if owes else "check"}
    return words.get(branch) or game.format_move(state, branch)


@singledispatch
def details_of(game: Game, played: Played, history: list[Details]) -> Details:
    """More keys for the view. It may also reword the labels in `history`."""
    return {}


@details_of.register
def _chess(game: Chess, played: Played, history: list[Details]) -> Details:
    states, branches, _ = played
    state = states[-1]
    if game.player(state[None])[0] == CHANCE:
        return {"is_undealt": True}
    unclaimed = game.after(states[-2], branches[-1]) if branches else state
    king = fen.diagram(state).index("Kk"[state[chess_rules.TURN]])
    flip, castling = fen.flip_of(state), {}
    for name, branch in game.legal_moves(state).items():
        origin, target, _ = chess_rules.unpack(branch)
        if fen.board_of(state).ours >> target & 1:  # The king takes its own rook.
            castling[fen.SQUARES[origin ^ flip] + fen.SQUARES[target ^ flip]] = name
    return {
        "check": fen.SQUARES[king] if _is_in_check(game, state) else None,
        "ending": _ENDINGS.get(state[chess_rules.STATUS]),
        "claim": _CLAIMS.get(unclaimed[chess_rules.STATUS]),
        "castling": castling,
    }


def _is_in_check(game: Chess, state: State) -> bool:
    """A FEN is refused if the side that is not to move is in check."""
    pieces, side, *_ = fen.format_fen(state).split()
    try:
        game.parse_position(f"{pieces} {'b' if side == 'w' else 'w'} - - 0 1")
    except InputError:
        return True
    return False


@details_of.register
def _go(game: Go, played: Played, history: list[Details]) -> Details:
    state = played.states[-1]
    details: Details = {"komi": float(state[layout.KOMI] / 2), "count": None}
    if played.wants_count or game.player(state[None])[0] == TERMINAL:
        from league_envs.games.go.status import judge  # It is slow to import.

        found = judge(game, state)
        marks = np.array(list(".XO"))[found.owners].reshape(game.size, -1)
        details["count"] = {
            "owners": list(map("".join, marks[::-1])),
            "areas": [int((found.owners == sign).sum()) for sign in (1, -1)],
            "dead": int(found.dead.sum()),
            "lead": found.lead,
        }
    return details


@details_of.register
def _holdem(game: Holdem, played: Played, history: list[Details]) -> Details:
    """`earlier` is what each player put in before this street."""
    earlier = 0
    for state, branch, entry in zip(
        played.states, [*played.branches, None], [*history, {}], strict=True
    ):
        faced = int(state[betting.SPENT : betting.SPENT + 2].max())
        if state[betting.TURN] == CHANCE:
            earlier = faced
        elif branch is not None and branch >= betting.RAISE:
            amount = branch - betting.RAISE - earlier
            entry["label"] = f"{'bet' if faced == earlier else 'raise to'} {amount:,}"
    dealt = int(played.states[-1, betting.DEALT])
    return {"earlier": earlier, "street": betting.ROUNDS[min(3, max(1, dealt - 1))]}


@details_of.register
def _scotland_yard(game: ScotlandYard, played: Played, history: list[Details]) -> Details:
    state, columns = played.states[-1], game.layout
    purses = state[columns.tickets : columns.doubles].reshape(-1, columns.kinds).tolist()
    kinds = [kind for kind in range(columns.kinds) if game.map.links[game.transports[kind]]]
    tickets = [{game.ticket_names[kind]: purse[kind] for kind in kinds} for purse in purses]
    if game.map.doubles:
        tickets[0]["double"] = int(state[columns.doubles])
    own = [entry["label"] for entry in history if entry["player"] == 0]
    return {
        "kind": "scotland-yard",
        **drawn_map(game),
        "detectives": (state[yard_rules.STATIONS : columns.tickets] + 1).tolist(),
        "suspects": (np.flatnonzero(state[columns.suspects :]) + 1).tolist(),
        "turn": int(state[yard_rules.TURN]),
        "rounds": game.rounds,
        "reveals": list(game.reveals),
        "tickets": tickets,
        "log": [move for move in own if move not in ("double", "caught", "pass")],
        "shows_belief_to": 1,
    }
