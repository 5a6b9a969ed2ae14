"""Facts about games and positions."""

from typing import Any

from league.api.solve.solver_games import TRANSIT, describe_solver_game
from league_base.arrays import State
from league_envs import CHANCE, TERMINAL, Game, HiddenGame, InputError, make_game
from league_envs.core.options import option_defaults
from league_envs.core.perft import perft
from league_envs.core.registry import GAMES, game_class
from league_envs.own.library import installed
from league_envs.tabular.solvable import is_for_solvers_only

MAX_PERFT_PATHS = 10**10
_PERFT_PROBE = 100_000


def list_games() -> list[dict[str, Any]]:
    from league.recipes.presets import presets_of

    playable = [
        {
            "name": name,
            "summary": entry.summary,
            "information": "hidden" if issubclass(game_class(name), HiddenGame) else "perfect",
            "options": option_defaults(game_class(name)),
            "presets": presets_of(name),
            "gymnasium_id": f"league/{entry.env_name}-v0",
        }
        for name, entry in GAMES.items()
    ]
    unknown: dict[str, Any] = {
        "information": "",
        "options": {},
        "presets": [],
        "gymnasium_id": None,
    }
    own = [  # Listing them runs none of their code.
        {"name": name, "summary": f"installed: {target}", **unknown}
        for name, target in installed().items()
        if name not in GAMES
    ]
    return [*playable, *own, TRANSIT]


def describe_position(
    spec: str,
    position: str | None,
    moves: str,
    depth: int | None,
    board: str | None = None,
    hand: str | None = None,
) -> dict[str, Any]:
    """`result` is player 0's payoff: None until the end, or where it rests on private states."""
    if is_for_solvers_only(spec):
        if board or hand is not None:
            raise InputError(f"{spec} takes no board or hand; give the deal among the moves")
        return describe_solver_game(spec, position, moves, depth)
    game = make_game(spec)
    if isinstance(game, HiddenGame):
        moves = game.with_board(moves, board) if board else moves
    elif board or hand is not None:
        raise InputError(f"{game.spec} hides nothing, so leave out the board and the hand")
    state = game.replay(position, moves)
    player = int(game.player(state[None])[0])
    is_settled = player == TERMINAL and not isinstance(game, HiddenGame)
    facts = {
        "game": game.spec,
        "board": game.render(state),
        "position": game.format_position(state),
        "legal_moves": list(game.legal_moves(state)),
        "player": {TERMINAL: None, CHANCE: "chance"}.get(player, player),
        "finished": player == TERMINAL,
        "result": float(game.payoff(state[None])[0]) if is_settled else None,
        "perft": None if depth is None else _bounded_perft(game, state, depth),
    }
    if hand is not None and isinstance(game, HiddenGame):
        facts |= _describe_hand(game, state, player, hand)
    return facts


def _describe_hand(game: HiddenGame, state: State, player: int, hand: str) -> dict[str, Any]:
    """The hand is the mover's. If no player is to move, it is taken as player 0's."""
    seat = max(player, 0)
    private = game.parse_private(state, seat, hand)
    facts: dict[str, Any] = {"hand": game.format_private(seat, private)}
    if player >= 0:
        facts["legal_moves"] = list(game.private_actions(state, private))
    return facts


def _bounded_perft(game: Game, state: State, depth: int) -> int:
    """Count shallow depths first, so that a count that would take hours is refused at once."""
    count, growth, reached = 1, 1.0, 0
    while reached < depth and 0 < count < _PERFT_PROBE:
        reached += 1
        count, before = _count_paths(game, state, reached), count
        growth = count / before
    if reached == depth or count == 0:
        return count
    if count * growth ** (min(depth, game.max_plies, 100) - reached) > MAX_PERFT_PATHS:
        raise InputError(
            f"depth {depth} has more than about {MAX_PERFT_PATHS:,} paths; choose a smaller one"
        )
    return _count_paths(game, state, depth)


def _count_paths(game: Game, state: State, depth: int) -> int:
    count = game.count_paths(state, depth)
    return perft(game, state[None], depth) if count is None else count
