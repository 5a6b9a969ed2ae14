"""Facts about a position: whose turn it is, its legal moves, and how it looks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from league.evaluation.books import Opening
from league.evaluation.formats.registry import formats_of
from league.evaluation.matches.live import LiveGame
from league.serving.http.schemas import PositionRequest
from league.serving.http.settings import MAX_MOVES
from league_base.arrays import State, States
from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame

Facts = dict[str, Any]


def read_moves(game: Game, moves: str | Sequence[str] | None) -> Sequence[str]:
    names = game.split_moves(moves) if isinstance(moves, str) else moves or []
    if len(names) > MAX_MOVES:
        raise InputError(f"the history has {len(names):,} moves; the limit is {MAX_MOVES:,}")
    return names


def big_blind_of(game: Game) -> int | None:
    """In hold'em."""
    return getattr(game, "big_blind", None)


def stack_of(game: Game) -> float | None:
    """The shorter one, in big blinds."""
    return game.max_payoff / big_blind if (big_blind := big_blind_of(game)) else None


def describe(game: Game, request: PositionRequest) -> Facts:
    """The fields of a `PositionReply` that depend on the position."""
    position, moves, record = request.position or None, request.moves, None
    if request.text is not None:
        if position or moves:
            raise InputError("give either `text`, or `position` and `moves`")
        position, moves, players, result, *_ = formats_of(game).read_record(request.text)
        record = {"players": players, "result": result}
    names = read_moves(game, moves)
    for field, cards in ("hand", request.hand), ("board", request.board):
        if cards is not None and not isinstance(game, HiddenGame):
            raise InputError(f"{game.spec} hides nothing, so leave out the {field}")
        if cards is not None and request.deal is not None:
            raise InputError(f"a deal decides the {field}; give either `deal` or `{field}`")
    if request.deal is not None:
        return _describe_deal(game, position, names, request) | {"record": record}
    if request.board and isinstance(game, HiddenGame):
        moves = game.with_board(moves if isinstance(moves, str) else " ".join(names), request.board)
    return _describe(game, position, moves or [], request) | {"record": record}


def _describe(
    game: Game, position: str | None, moves: str | Sequence[str], request: PositionRequest
) -> Facts:
    states, branches = game.history(position, moves)
    state = states[-1]
    player, legal = int(game.player(state[None])[0]), list(game.legal_moves(state))
    facts: Facts = {
        "position": position,
        "stack": stack_of(game),
        "moves": list(map(game.format_move, states, branches)),
        "current": game.format_position(state),
        "board": game.render(state),
        "view": game.view(state),
        "player": {TERMINAL: None, CHANCE: "chance"}.get(player, player),
        "number": game.move_number(state),
        "finished": player == TERMINAL,
        "result": _result(game, state) if player == TERMINAL else None,
        "legal_moves": legal,
        "probabilities": None,
        "is_hidden": isinstance(game, HiddenGame),
        "hands": [],
        "seat_hands": [],
        "hand": None,
        "shown": None,
        "shown_hands": [],
        "dealt": None,
        "history": None,
        "secret_moves": {},
        "next_hands": {},
    }
    if player == CHANCE:
        weights = game.chance(state[None])[0, : len(legal)].astype(np.float64)
        facts["probabilities"] = (weights / weights.sum()).tolist()
    if isinstance(game, HiddenGame):
        facts |= _private_facts(game, state, facts, request)
    if request.details:
        facts["history"] = _history(game, states, branches)
        secrecy = {"has_secret_moves": isinstance(game, HiddenGame) and game.secret_actions}
        details = game.view_details(states, branches, request.count)
        facts["view"] = (game.view(state) or {}) | secrecy | details
    return facts


def _history(game: Game, states: States, branches: Sequence[int]) -> list[Facts]:
    players = ["chance" if player == CHANCE else player for player in game.player(states).tolist()]
    moves = zip(states, players, game.move_labels(states, branches), strict=False)
    return [
        {"player": player, "label": label, "number": game.move_number(state)}
        for state, player, label in moves
    ]


def _result(game: Game, state: State) -> float | None:
    """In a hidden game it is known if no hand changes it, as after a fold."""
    if not isinstance(game, HiddenGame):
        return float(game.payoff(state[None])[0])
    possible = game.possible(state[None])
    reach = possible * np.random.default_rng(0).uniform(1, 2, possible.shape)
    weights = game.compatible(state[None], reach)
    values = game.terminal_values(state[None], reach) * [[1], [-1]]
    payoffs = values[weights > 1e-6] / weights[weights > 1e-6]
    is_settled = payoffs.size and np.ptp(payoffs) < 1e-9 * game.max_payoff
    return round(float(payoffs[0]), 6) if is_settled else None


def _private_facts(
    game: HiddenGame, state: State, public: Facts, request: PositionRequest
) -> Facts:
    mover = public["player"] if public["player"] in (0, 1) else None
    seat = mover if request.seat is None else request.seat
    facts: Facts = {}
    if mover is not None:
        facts["hands"] = _hands(game, state, mover)
    if request.seat is not None:
        facts["seat_hands"] = _hands(game, state, request.seat)
    private = None
    if request.hand is not None and seat is not None:
        private = game.parse_private(state, seat, request.hand)
        facts["hand"] = game.format_private(seat, private)
        if seat == mover:
            facts["legal_moves"] = list(game.private_actions(state, private))
        elif public["player"] == "chance":
            facts |= _outcomes_beside(game, state, seat, private, public)
        elif public["finished"] and public["result"] is None:
            facts |= _showdown(game, state, seat, private, request.shown)
    if game.secret_actions and mover is not None:
        facts |= _secret_moves(game, state, mover, private if seat == mover else None)
    return facts


def _hands(game: HiddenGame, state: State, seat: int) -> list[str]:
    possible = np.flatnonzero(game.possible(state[None])[0, seat]).tolist()
    return [game.format_private(seat, held) for held in possible]


def _outcomes_beside(game: HiddenGame, state: State, seat: int, held: int, public: Facts) -> Facts:
    """Chance cannot deal a card that the seat holds."""
    branches = game.legal(state[None])[0, : len(public["legal_moves"])]
    children = game.step(state[None].repeat(len(branches), axis=0), branches)
    is_free = game.possible(children)[:, seat, held]
    weights = np.array(public["probabilities"])[is_free]
    moves = np.array(public["legal_moves"])[is_free].tolist()
    return {"legal_moves": moves, "probabilities": (weights / weights.sum()).tolist()}


def _showdown(game: HiddenGame, state: State, seat: int, held: int, shown: str | None) -> Facts:
    reach = np.zeros(game.possible(state[None]).shape)
    reach[0, seat, held] = 1
    others = np.flatnonzero(game.compatible(state[None], reach)[0, 1 - seat] > 0).tolist()
    facts: Facts = {"shown_hands": [game.format_private(1 - seat, other) for other in others]}
    if shown is None and len(others) != 1:
        return facts
    other = others[0] if shown is None else game.parse_private(state, 1 - seat, shown)
    if other not in others:
        raise InputError(f"'{shown}' cannot be held beside {game.format_private(seat, held)}")
    reach[0, 1 - seat, other] = 1
    payoff = float(game.terminal_values(state[None], reach)[0, seat, held]) * (1 - 2 * seat)
    return facts | {"shown": game.format_private(1 - seat, other), "result": round(payoff, 6) + 0.0}


def _secret_moves(game: HiddenGame, state: State, mover: int, private: int | None) -> Facts:
    seen, next_hands = {}, {}
    _, *columns = game.moves(state[None])
    for held, action, branch, after in zip(*(column.tolist() for column in columns), strict=True):
        own, public = game.format_action(state, action), game.format_move(state, branch)
        if own != public:
            seen[own] = public
        if held == private:
            next_hands[own] = game.format_private(mover, after)
    return {"secret_moves": seen, "next_hands": next_hands}


def _describe_deal(
    game: Game, position: str | None, actions: Sequence[str], request: PositionRequest
) -> Facts:
    live = LiveGame(game, 0, Opening("", position, ()), [request.deal or 0])
    for number, name in enumerate(actions, start=1):
        try:
            if live.is_over:
                raise InputError("the game is already over")
            live.play(live.parse_action(name))
        except InputError as error:
            raise InputError(f"move {number}, '{name}', is illegal: {error}") from None
    moves = game.split_moves(game.format_line(position, live.branches))
    if not isinstance(game, HiddenGame):
        return _describe(game, position, moves, request)
    dealt = [game.format_private(seat, live.private(seat)) for seat in range(2)]
    movers = {"seat": None, "hand": None if live.is_over else dealt[live.seat]}
    facts = _describe(game, position, moves, request.model_copy(update=movers))
    return facts | {"dealt": dealt, "hand": None, "result": live.payoff if live.is_over else None}
