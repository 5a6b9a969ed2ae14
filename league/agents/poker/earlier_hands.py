"""Finished hands of poker, as a user writes them."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from league.agents.poker.counters import MAX_MEMORY
from league.agents.requests import SeenHand
from league_base.documents import parse_json
from league_base.errors import InputError
from league_base.files import read_lines
from league_base.settings import Settings
from league_envs.core.game import TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.open_game import with_private_states

MAX_MOVES_TEXT = 1000
_EXAMPLE = '{"seat": 0, "hand": "Ks", "moves": "rc/Qh/cc", "shown": "Js"}'


class EarlierHand(Settings):
    seat: int = Field(ge=0, le=1, description="The asker's own seat in that hand.")
    moves: str = Field(max_length=MAX_MOVES_TEXT, description="The whole hand, as in rc/Qh/cc.")
    hand: str = Field(max_length=20, description="The asker's own cards.")
    board: str | None = Field(None, max_length=40, description="If not among the moves.")
    shown: str | None = Field(None, max_length=20, description="The opponent's, if it showed them.")
    stack: float | None = Field(None, description="Hold'em: in big blinds, if not the present one.")

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        return super()._explain(problem).replace("config key", "key")


def read_earlier(
    game_at: Callable[[float | None], Game], hands: Sequence[Any], stack: float | None = None
) -> list[SeenHand]:
    """`game_at` gives the game for a stack, which is `stack` unless a hand has its own."""
    if isinstance(hands, str | Mapping):
        raise InputError("earlier is a list of hands, each with its seat, moves and hand")
    if len(hands) > MAX_MEMORY:
        raise InputError(f"there are {len(hands):,} earlier hands; give the latest {MAX_MEMORY:,}")
    seen = []
    for number, hand in enumerate(hands, start=1):
        try:
            if not isinstance(hand, EarlierHand | Mapping):
                raise InputError("give a mapping with its seat, moves and hand")
            parsed = EarlierHand.parse(dict(hand))
            game = game_at(stack if parsed.stack is None else parsed.stack)
            seen.append(_read(with_private_states(game), parsed)._replace(game=game))
        except InputError as error:
            raise InputError(f"earlier hand {number}: {error}") from None
    return seen


def read_hands_file(path: Path) -> list[Any]:
    """The latest hands of a JSON Lines file, which may grow through a session of any length."""
    hands = deque[Any](maxlen=MAX_MEMORY)
    for number, line in read_lines(path):
        try:
            hands.extend([EarlierHand.parse(parse_json(line))] if line.strip() else [])
        except (ValueError, InputError) as error:
            raise InputError(
                f"{path}, line {number}: {error}. Each line is a hand, as in {_EXAMPLE}"
            ) from None
    return list(hands)


def _read(game: HiddenGame, hand: EarlierHand) -> SeenHand:
    moves = game.with_board(hand.moves, hand.board) if hand.board else hand.moves
    states, branches = game.history(None, moves)
    if game.player(states[-1:])[0] != TERMINAL:
        raise InputError(f"'{hand.moves}' is not over; give finished hands, with their boards")
    private = game.parse_private(states[-1], hand.seat, hand.hand)
    if not hand.shown:
        return SeenHand(hand.seat, tuple(branches), private)
    shown = game.parse_private(states[-1], 1 - hand.seat, hand.shown)
    own = np.zeros((1, 2, game.num_private))
    own[0, hand.seat, private] = 1
    if game.compatible(states[-1:], own)[0, 1 - hand.seat, shown] < 0.5:
        raise InputError(f"the hand '{hand.hand}' and the shown '{hand.shown}' share a card")
    return SeenHand(hand.seat, tuple(branches), private, shown)
