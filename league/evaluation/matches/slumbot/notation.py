"""Slumbot's betting, such as b200c/kb400, which is ACPC's r200c/cr600.

`k` checks, and a bet names the player's chips for the street and not for the hand.
"""

import re

from league.evaluation.matches.acpc.match_state import MatchState
from league.evaluation.matches.slumbot.connection import Situation
from league_envs import InputError
from league_envs.games.holdem.betting import CALL, FOLD, FOLDER, NOBODY, RAISE, may_fold
from league_envs.games.holdem.cards import parse_cards
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.notation import spent_on_earlier_streets

_MOVE = re.compile("[kcf/]|b[0-9]{1,5}")


def acpc_betting(game: Holdem, action: str) -> str:
    if _MOVE.sub("", action):
        raise InputError("it is not betting, such as b200c/kb400")
    moves, earlier, faced = [], 0, game.big_blind
    for move in _MOVE.findall(action):
        if move == "/":
            earlier = faced
        elif move[0] == "b":
            faced = earlier + int(move[1:])
        moves.append(f"r{faced}" if move[0] == "b" else move.replace("k", "c"))
    return "".join(moves)


def read_situation(game: Holdem, situation: Situation, number: int) -> MatchState:
    """Slumbot may name its cards after a fold. A player sees them only at a showdown."""
    board, seat = "".join(situation.board), situation.client_pos
    moves = game.with_board(acpc_betting(game, situation.action), board)
    states, branches = game.history(None, moves)
    is_shown = situation.winnings is not None and states[-1, FOLDER] == NOBODY
    own, other = "".join(situation.hole_cards), "".join(situation.bot_hole_cards or [])
    other = other if is_shown else ""
    parse_cards(own + other + board, "the deal")
    hands: list[int | None] = [None, None]
    hands[seat] = game.parse_private(states[-1], seat, own)
    hands[1 - seat] = game.parse_private(states[-1], 1 - seat, other) if other else None
    return MatchState(seat, number, states[-1], tuple(branches), tuple(hands))


def format_move(game: Holdem, seen: MatchState, branch: int) -> str:
    if branch == CALL:
        return "c" if may_fold(seen.state[None], 0) else "k"
    if branch == FOLD:
        return "f"
    states, _ = game.history(None, game.format_line(None, seen.branches))
    return f"b{branch - RAISE - spent_on_earlier_streets(states)[-1]}"
