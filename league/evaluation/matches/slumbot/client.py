"""A player's hands against Slumbot."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from league.evaluation.matches.acpc.match_state import MatchState
from league.evaluation.matches.players import Concession, Player
from league.evaluation.matches.single_hands import result_of, with_result_so_far
from league.evaluation.matches.slumbot.connection import Connection, Situation
from league.evaluation.matches.slumbot.notation import format_move, read_situation
from league_envs import TERMINAL, InputError
from league_envs.games.holdem.betting import TURN
from league_envs.games.holdem.game import Holdem

_MAX_SHOWN = 120


def play_hands(
    game: Holdem,
    player: Player,
    slumbot: Connection,
    hands: int,
    on_hand: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """A session takes hours, so Ctrl-C or an error keeps the result so far."""
    winnings: list[int] = []
    try:
        for number in range(hands):
            winnings.append(_play_hand(game, player, slumbot, number))
            if on_hand:
                on_hand(number + 1)
    except InputError as error:
        raise with_result_so_far(error, winnings) from None
    except KeyboardInterrupt:
        if not winnings:
            raise
    return result_of(player, winnings, game.max_payoff, game.big_blind)


def _play_hand(game: Holdem, player: Player, slumbot: Connection, number: int) -> int:
    situation, played = slumbot.new_hand(), tuple[int, ...]()
    while situation.winnings is None:
        seen = _read_turn(game, situation, number, played)
        (branch,) = player.choose([seen.turn(game)])
        assert not isinstance(branch, Concession)
        situation, played = slumbot.act(format_move(game, seen, branch)), (*seen.branches, branch)
    with suppress(InputError):  # The winnings count even if the ending cannot be learned from.
        if (seen := read_situation(game, situation, number)).state[TURN] == TERMINAL:
            player.review([seen.seen()])
    return situation.winnings


def _read_turn(
    game: Holdem, situation: Situation, number: int, played: tuple[int, ...]
) -> MatchState:
    try:
        seen = read_situation(game, situation, number)
        if seen.branches[: len(played)] != played:
            raise InputError(f"it should go on from {game.format_line(None, played)}")
        if seen.state[TURN] != seen.seat:
            raise InputError("it has no winnings, and yet it is not this player's turn")
    except InputError as error:
        raise InputError(
            f"hand {number + 1:,} cannot be followed at {situation.action[:_MAX_SHOWN]!a}: "
            f"{error}. Check that --url is Slumbot's API"
        ) from None
    return seen
