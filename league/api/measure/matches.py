"""Matches between two players, and a game against a league."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from league.api.loading import LeagueSource
from league.api.measure.player_specs import PlayerSpec, agreed_game
from league.api.outputs import writer_for
from league.api.plugins import named_rule
from league.api.stacks import StackLike
from league.evaluation.books import Opening, read_book
from league.evaluation.matches import openings
from league.evaluation.matches.aivat_tally import AivatTally
from league.evaluation.matches.arena import Tally, in_order, play_games
from league.evaluation.matches.records import RecordFile
from league.evaluation.matches.sprt import Sprt
from league.recipes.holdem.check_down import check_down
from league.recipes.holdem.stakes import depth_of
from league_base.outputs import Location
from league_envs import Game, InputError

DEFAULT_GAMES, DEFAULT_SPRT_GAMES, MAX_GAMES = 100, 20_000, 1_000_000
MAX_TIMEOUT = 86_400


def match(
    a: LeagueSource,
    b: LeagueSource,
    *,
    game: str | None = None,
    stack: StackLike = None,
    games: int | None = None,
    sprt: tuple[float, float] | None = None,
    sprt_error: float = 0.05,
    simulations: int | None = None,
    rule: str | None = None,
    settings_a: Mapping[str, object] | None = None,
    settings_b: Mapping[str, object] | None = None,
    book: Location | None = None,
    opening_plies: int | None = None,
    out: Location | None = None,
    timeout: float = 30,
    seed: int = 0,
    on_game: Callable[[int], None] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Play A against B, in pairs of games with seats swapped. Returns what `league match` prints.

    A player is a league, `random`, `call`, `fold`, `mcts`, `uci:COMMAND` or `gtp:COMMAND`.
    `simulations` and `rule` apply to each league unless its own settings differ. `on_game` is given
    the count of finished games. `games` is 100 by default. With `sprt`, two Elo leads such as
    (0, 20), it is only a limit, by default 20,000: the match ends when one lead is accepted.
    In hold'em, `stack` is each player's in big blinds.
    """
    test = None if sprt is None else Sprt(*sprt, error=sprt_error)
    if games is None:
        games = DEFAULT_SPRT_GAMES if test else DEFAULT_GAMES
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"a match has from 1 to {MAX_GAMES:,} games, not {games:,}")
    check_timeout(timeout)
    shared = {"simulations": simulations, "rule": named_rule(rule)}
    entrants = [
        PlayerSpec(a, settings_a, shared),
        PlayerSpec(b, settings_b, shared),
    ]
    rules = agreed_game(entrants, game, stack)
    writer = writer_for("match", a, b, game, book, rule, settings_a, settings_b, force=force)
    records = None if out is None else RecordFile(writer, out, rules)
    opening_rng, *rngs, runout_rng = np.random.default_rng(seed).spawn(4)
    lines, pairs = opening_book(rules, book, opening_plies), (games + 1) // 2
    starts: Iterable[Opening]
    if lines:
        starts = openings.from_book(rules, lines, pairs, opening_rng)
    elif test:
        starts = openings.as_needed(rules, opening_plies, opening_rng)
    else:
        starts = openings.at_random(rules, pairs, opening_plies, opening_rng)

    tally, aivat = Tally(rules), AivatTally(rules)
    has_league = any(entrant.league for entrant in entrants)
    with ExitStack() as started:
        players = [
            started.enter_context(closing(entrant.player(rules, timeout, rng)))
            for entrant, rng in zip(entrants, rngs, strict=True)
        ]
        names = [entrant.label(player) for entrant, player in zip(entrants, players, strict=True)]
        if names[0] == names[1]:
            names = [f"{name} ({side})" for name, side in zip(names, "AB", strict=True)]
        finished = play_games(rules, players, starts, games, seed)
        for count, played in enumerate(in_order(finished) if test else finished, start=1):
            tally.add(played)
            if has_league and (values := check_down(rules, runout_rng)):
                aivat.add(played, values)
            if records:
                records.add(played, names[::-1] if played.number % 2 else names)
            if on_game:
                on_game(count)
            if test and played.number % 2:
                test.add(fmean(tally.pair_scores(played.number // 2)), tally.distinct)
                if test.accepted or test.is_exhausted:
                    break
    result = {"game": rules.spec, "a": names[0], "b": names[1], **tally.summary()} | aivat.summary()
    if depth := depth_of(rules):
        result["stack"] = depth
    members = {side: p.hands_by_member() for side, p in zip("ab", players, strict=True) if p.adapts}
    if members and not test:  # A test may end the match before its last hands are reviewed.
        result["members"] = members
    return result | {"sprt": test.summary()} if test else result


def opening_book(game: Game, book: Location | None, plies: int | None) -> list[Opening] | None:
    if book is not None and plies is not None:
        raise InputError("give either a book or a number of opening plies, not both")
    return None if book is None else read_book(game, Path(book))


def check_timeout(timeout: float) -> None:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise InputError(f"the timeout is above 0 and at most {MAX_TIMEOUT:,} s, not {timeout:g}")
