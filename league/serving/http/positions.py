"""Facts about a position: whose turn it is, its legal moves, and how it looks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from league.evaluation.books import Opening
from league.evaluation.matches.live import LiveGame
from league.serving.http.schemas import PositionRequest
from league.serving.http.settings import MAX_MOVES
from league_envs._util.arrays import State
from league_envs._util.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame


def read_moves(game: Game, moves: str | Sequence[str] | None) -> Sequence[str]:
    names = game.split_moves(moves) if isinstance(moves, str) else moves or []
    if len(names) > MAX_MOVES:
        raise InputError(f"the history has {len(names):,} moves; the limit is {MAX_MOVES:,}")
    return names


def describe(game: Game, request: PositionRequest) -> dict[str, Any]:
    """The fields of a `PositionReply` that depend on the position."""
    position, moves = request.position or None, request.moves
    if request.text is not None:
        if position or moves:
            raise InputError("give either `text`, or `position` and `moves`")
        position, moves = game.read_pasted(request.text.replace("\ufeff", "").strip())
    names = read_moves(game, moves)
    for field, cards in ("hand", request.hand), ("board", request.board):
        if cards is not None and not isinstance(game, HiddenGame):
            raise InputError(f"{game.spec} hides nothing, so leave out the {field}")
        if cards is not None and request.deal is not None:
            raise InputError(f"a deal decides the {field}; give either `deal` or `{field}`")
    if request.deal is not None:
        return _describe_deal(game, position, names, request.deal)
    if request.board and isinstance(game, HiddenGame):
        moves = game.with_board(moves if isinstance(moves, str) else " ".join(names), request.board)
    return _describe(game, position, moves or [], request.hand)


def _describe(
    game: Game, position: str | None, moves: str | Sequence[str], hand: str | None
) -> dict[str, Any]:
    states, branches = game.history(position, moves)
    state = states[-1]
    player, legal = int(game.player(state[None])[0]), list(game.legal_moves(state))
    is_settled = player == TERMINAL and not isinstance(game, HiddenGame)
    facts = {
        "position": position,
        "moves": list(map(game.format_move, states, branches)),
        "current": game.format_position(state),
        "board": game.render(state),
        "view": game.view(state),
        "player": {TERMINAL: None, CHANCE: "chance"}.get(player, player),
        "finished": player == TERMINAL,
        "result": float(game.payoff(state[None])[0]) if is_settled else None,
        "legal_moves": legal,
        "probabilities": None,
        "hands": [],
        "secret_moves": {},
        "dealt": None,
    }
    if player == CHANCE:
        weights = game.chance(state[None])[0, : len(legal)].astype(np.float64)
        facts["probabilities"] = (weights / weights.sum()).tolist()
    elif player != TERMINAL and isinstance(game, HiddenGame):
        facts |= _private_facts(game, state, player, hand)
    return facts


def _private_facts(game: HiddenGame, state: State, seat: int, hand: str | None) -> dict[str, Any]:
    possible = np.flatnonzero(game.possible(state[None])[0, seat]).tolist()
    facts: dict[str, Any] = {"hands": [game.format_private(seat, held) for held in possible]}
    if hand is not None:
        private = game.parse_private(state, seat, hand)
        facts["legal_moves"] = list(game.private_actions(state, private))
    if game.secret_actions:
        moves = game.moves(state[None])
        pairs = zip(moves.action.tolist(), moves.branch.tolist(), strict=True)
        seen = {game.format_action(state, a): game.format_move(state, b) for a, b in pairs}
        facts["secret_moves"] = {own: public for own, public in seen.items() if own != public}
    return facts


def _describe_deal(
    game: Game, position: str | None, actions: Sequence[str], seed: int
) -> dict[str, Any]:
    live = LiveGame(game, 0, Opening("", position, ()), [seed])
    for number, name in enumerate(actions, start=1):
        try:
            if live.is_over:
                raise InputError("the game is already over")
            live.play(live.parse_action(name))
        except InputError as error:
            raise InputError(f"move {number}, '{name}', is illegal: {error}") from None
    moves = game.split_moves(game.format_line(position, live.branches))
    if not isinstance(game, HiddenGame):
        return _describe(game, position, moves, None)
    dealt = [game.format_private(seat, live.private(seat)) for seat in range(2)]
    facts = _describe(game, position, moves, None if live.is_over else dealt[live.seat])
    return facts | {"dealt": dealt, "result": live.payoff if live.is_over else None}
