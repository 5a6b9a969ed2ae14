"""A player's hands against Slumbot."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from league.evaluation.matches.acpc.match_state import MatchState
from league.evaluation.matches.players import Concession, Player
from league.evaluation.matches.single_hands import result_of, with_result_so_far
from league.evaluation.matches.slumbot.connection import Connection, RefusedError, Situation
from league.evaluation.matches.slumbot.notation import format_move, read_situation
from league_envs import TERMINAL, InputError
from league_envs.games.holdem.betting import TURN
from league_envs.games.holdem.game import Holdem

_MAX_SHOWN = 120
_MAX_SPOILT_IN_A_ROW = 5


def play_hands(
    game: Holdem,
    player: Player,
    slumbot: Connection,
    hands: int,
    on_hand: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """A session takes hours, so Ctrl-C or an error keeps the result so far."""
    winnings: list[int] = []
    baselines: list[float | None] = []
    spoilt = in_a_row = 0
    try:
        while len(winnings) < hands:
            ending = _play_hand(game, player, slumbot, len(winnings))
            if ending is None or ending.winnings is None:
                spoilt, in_a_row = spoilt + 1, in_a_row + 1
                if in_a_row == _MAX_SPOILT_IN_A_ROW:
                    raise InputError(f"lost replies spoilt {in_a_row} hands in a row; try later")
                continue
            in_a_row = 0
            winnings.append(ending.winnings)
            baselines.append(ending.baseline_winnings)
            if on_hand:
                on_hand(len(winnings))
    except InputError as error:
        raise with_result_so_far(error, winnings) from None
    except KeyboardInterrupt:
        if not winnings:
            raise
    known = [chips for chips in baselines if chips is not None]
    return result_of(player, winnings, game.max_payoff, game.big_blind) | {
        "unscored_hands": spoilt,
        "baseline_chips": sum(known) if len(known) == len(winnings) else None,
    }


def _play_hand(game: Holdem, player: Player, slumbot: Connection, number: int) -> Situation | None:
    """Its ending. None if a move that was sent again had arrived before, and so was refused or
    made twice. Such a hand is still played out where it can be, to keep the session in step."""
    situation, played, sent = slumbot.new_hand(), tuple[int, ...](), 0
    while situation.winnings is None:
        seen = _read_turn(game, situation, number, played)
        (branch,) = player.choose([seen.turn(game)])
        assert not isinstance(branch, Concession)
        try:
            situation = slumbot.act(format_move(game, seen, branch))
        except RefusedError:
            if slumbot.is_in_doubt:
                return None
            raise
        played, sent = (*seen.branches, branch), sent + 1
    with suppress(InputError):  # The winnings count even if the ending cannot be learned from.
        seen = read_situation(game, situation, number)
        states, _ = game.history(None, game.format_line(None, seen.branches))
        if slumbot.is_in_doubt and (states[:-1, TURN] == seen.seat).sum() > sent:
            return None
        if seen.state[TURN] == TERMINAL:
            player.review([seen.seen()])
    return situation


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
