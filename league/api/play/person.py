"""Games between a person at the terminal and a league."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from league.api.measure.matches import MAX_TIMEOUT
from league.api.measure.player_specs import PlayerSpec, agreed_game
from league.api.outputs import writer_for
from league.api.stacks import StackLike
from league.evaluation.books import Opening
from league.evaluation.matches.person import Session, Voice
from league.evaluation.matches.poker import listed
from league.evaluation.matches.records import RecordFile
from league.recipes.holdem.stakes import depth_of
from league.recipes.holdem.voice import HoldemVoice
from league_base.errors import suggest
from league_envs import Game, HiddenGame, InputError


def play_in_terminal(
    spec: str,
    settings: Mapping[str, object],
    seat_name: str,
    position: str | None,
    moves: str,
    out: Path | None,
    seed: int | None,
    games: int = 1,
    force: bool = False,
    stack: StackLike = None,
) -> None:
    """The seats swap after each game."""
    entrant = PlayerSpec(spec, None, settings)
    if entrant.league is None:
        raise InputError(f"play needs a league, such as untrained:tic-tac-toe, not {spec}")
    game = agreed_game([entrant], None, stack)
    if isinstance(game, HiddenGame) and (position or moves):
        raise InputError(f"a game of {game.name} starts at the deal; leave out the position")
    first, seed = _parse_seat(game, seat_name), secrets.randbits(64) if seed is None else seed
    writer = writer_for("play", spec, settings, force=force)
    records = None if out is None else RecordFile(writer, out, game)
    opponent = adviser = entrant.player(game, MAX_TIMEOUT, np.random.default_rng([seed, 1]))
    if opponent.adapts and games > 1:  # A hint must not be the counter to the person's own play.
        adviser = entrant.player(game, MAX_TIMEOUT, np.random.default_rng([seed, 2]))
    opening, total = Opening("", position, tuple(game.split_moves(moves))), 0.0
    voice = HoldemVoice(game) if depth_of(game) else Voice(game)
    for number in range(games):
        seat = (first + number) % 2
        session = Session(game, opponent, seat, input, print, adviser, voice)
        played = session.play(opening, seed + number)
        if played is None:
            return
        if records:
            names = ["Human", entrant.label(opponent)]
            records.add(replace(played, number=number), names[::-1] if seat else names)
        total += played.payoff * (1 - 2 * seat)
        if games > 1:
            standing = "+" * (total >= 0) + voice.amount(total)
            print(f"After {number + 1} of {games} games you are at {standing}.\n")
    if opponent.adapts and games > 1:
        print(f"The league's hands by member: {listed(opponent.hands_by_member())}.")


def _parse_seat(game: Game, name: str) -> int:
    seats = {"first": 0, "second": 1} | {s.lower(): n for n, s in enumerate(game.seat_names)}
    if name.lower() not in seats:
        raise InputError(f"{game.name} has no seat '{name}'. {suggest(name, seats)}")
    return seats[name.lower()]
