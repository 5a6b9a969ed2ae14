"""`make_puzzles`: choosing who makes them, and collecting them from here or from a cluster."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count as count_from
from typing import Any, NamedTuple

import numpy as np

from league.agents.perfect.agent import SearchAgent
from league.api.league_names import names_a_league
from league.api.loading import LeagueSource, name_of, open_league
from league.api.measure.conformance import require_valid_rules
from league.api.measure.distributed import in_pieces, spread_over
from league.api.outputs import writer_for
from league.evaluation.puzzle_making.play import Begin, play
from league.evaluation.puzzle_making.puzzle_file import SUFFIXES, format_puzzles, network_marks
from league.evaluation.puzzle_making.sifting import (
    DEEPER,
    Candidate,
    MadePuzzle,
    hard_ones,
    proven_candidates,
    searched_candidates,
)
from league.population.league import League
from league.population.specialists import image_keys
from league.recipes.monte_carlo import PlayoutPlayer
from league.recipes.presets import builtin_path, presets, presets_of, read_source
from league.recipes.registry import agent_for
from league.search.config import TreeConfig
from league.search.interface import Scope
from league.storage.league_file import read_league
from league_base.errors import InputError
from league_base.notes import counted, notes
from league_base.outputs import Location
from league_envs import Game, HiddenGame, make_game

DEFAULT_COUNT, MAX_COUNT = 500, 100_000
_OWN_SOLVER_NODES, _GENERIC_SOLVER_NODES, _MAX_SOLVER_NODES = 100_000, 3000, 10**9
_SHALLOW, _SHALLOWER, _SHALLOWEST = 64, 16, 4  # Simulations
_PROVEN_GAMES, _SEARCHED_GAMES = 64, 8  # In a batch
_ENOUGH = _PROVEN_GAMES // 8  # Of the first games, so many should give a proven puzzle.
_BARREN_GAMES = 256  # After so many in a row with nothing new, the game has no more.
# A playout's value is mostly noise, so play's sharper backups would follow its luck.
_PLAYOUT_SEARCH = TreeConfig(exploration=3, unvisited_penalty=0)


@dataclass(frozen=True)
class Maker:
    """With no league, its search knows only the rules, and values a leaf by a random playout."""

    game: Game
    league: League | None
    name: str | None  # The league's
    seed: int
    solver_nodes: int
    is_proving: bool = True
    shallow: int = _SHALLOW

    @property
    def games(self) -> int:
        return _PROVEN_GAMES if self.is_proving else _SEARCHED_GAMES

    def __call__(self, batches: list[int]) -> list[MadePuzzle]:
        """A batch depends on its number alone, wherever it is made."""
        (batch,) = batches
        return self.hard_ones(self.candidates(batch), batch)

    def candidates(self, batch: int) -> list[Candidate]:
        rng = np.random.default_rng([self.seed, batch, 0])
        begin = self._searcher(rng)
        played = play(self.game, self.games, rng, begin if self.league else None)
        if self.is_proving or not played:
            return proven_candidates(self.game, played, self.solver_nodes)
        return searched_candidates(self.game, played, begin, self.shallow, rng)

    def hard_ones(self, candidates: list[Candidate], batch: int) -> list[MadePuzzle]:
        begin = self._searcher(np.random.default_rng([self.seed, batch, 1]))
        return hard_ones(candidates, begin, self.shallow)

    def describe(self) -> str:
        search = self.name or "a search by random playouts"
        fails = f"{search} fails each at {self.shallow} simulations or more"
        if self.is_proving:
            return f"Every answer is proven, and {fails}."
        return f"No answer is proven: {fails}, and gives the answer at {DEEPER * self.shallow:,}."

    def _searcher(self, rng: np.random.Generator) -> Begin:
        if self.league is None:
            player = PlayoutPlayer(self.game, rng, self.shallow, None)
            return lambda states, allowed: player.begin(
                states, Scope(allowed=allowed), _PLAYOUT_SEARCH
            )
        searcher = SearchAgent.required(agent_for(self.league), "make-puzzles").searcher
        return lambda states, allowed: searcher.begin(
            states, np.zeros(len(states), np.int32), None, Scope(allowed=allowed)
        )


class Made(NamedTuple):
    puzzles: list[MadePuzzle]
    maker: Maker


def make_puzzles(
    game: LeagueSource,
    out: Location,
    *,
    count: int = DEFAULT_COUNT,
    solver_nodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Write `count` puzzles to a CSV or JSON Lines file. Returns what `league make-puzzles` prints.

    `game` may be a league, which then plays and searches. The work stays in this process unless
    `workers` or `address` is given, and the file is the same either way.
    """
    output = writer_for("make-puzzles", game, force=force).claim(out, SUFFIXES)
    if isinstance(game, str) and not names_a_league(game):
        maker = maker_for(make_game(read_source(game)["game"] if game in presets() else game), seed)
    else:
        league = open_league(game)
        maker = replace(maker_for(league.game, seed), league=league, name=name_of(game))
    if solver_nodes is not None and not 1 <= solver_nodes <= _MAX_SOLVER_NODES:
        raise InputError(f"solver_nodes is {solver_nodes}; give 1 to {_MAX_SOLVER_NODES:,}")
    maker = replace(maker, solver_nodes=solver_nodes or maker.solver_nodes)
    check_count(count)
    with spread_over(address, workers if address else workers or 1) as place:
        puzzles, maker = collect(maker, count, place, on_progress)
    output.write(format_puzzles(maker.game, puzzles, maker.league, output.path.suffix))
    labels, levels = Counter(p.label for p in puzzles), Counter(p.difficulty for p in puzzles)
    return {
        "game": maker.game.spec,
        "out": str(output.path),
        "puzzles": len(puzzles),
        "proven": labels["proven"],
        "searched": labels["searched"],
        "by_difficulty": {str(level): levels[level] for level in sorted(levels)},
        "league": maker.name,
        "method": maker.describe(),
    }


def check_count(count: int) -> None:
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"the count of puzzles is {count}; give 1 to {MAX_COUNT:,}")


def maker_for(game: Game, seed: int, scored: Collection[League] = ()) -> Maker:
    """A game with no solver of its own takes a builtin league, but none that is to be `scored`."""
    if isinstance(game, HiddenGame):
        raise InputError(
            f"{game.name} has hidden information, where a position has no one right move; "
            "league puzzles scores such a league on the decisions of an equilibrium"
        )
    require_valid_rules(game.spec)
    if game.solvable_plies is not None:
        return Maker(game, None, None, seed, _OWN_SOLVER_NODES)
    barred = {mark for league in scored for mark in network_marks(league)}
    for name, league in _builtin_leagues(game):
        if barred.isdisjoint(network_marks(league)):
            return Maker(game, league, name, seed, _GENERIC_SOLVER_NODES)
    return Maker(game, None, None, seed, _GENERIC_SOLVER_NODES)


def collect(
    maker: Maker,
    count: int,
    address: str | None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Made:
    """Fewer than `count` if the game has no more. A larger count only adds to a smaller one."""
    maker, first = _suited_to_the_game(maker)
    found: dict[str, MadePuzzle] = {}
    while True:
        barren = 0
        for batch in chain([first], in_pieces(maker, count_from(1), 1, address)):
            before = len(found)
            for puzzle in batch:
                found.setdefault(min(image_keys(maker.game, puzzle.position.state)), puzzle)
            barren = 0 if len(found) > before else barren + maker.games
            if on_progress and not barren:
                on_progress(min(len(found), count), count)
            if len(found) >= count or barren >= _BARREN_GAMES:
                break
        if len(found) >= count or maker.shallow == _SHALLOWEST or not maker.is_proving:
            break
        maker, first = replace(maker, shallow=maker.shallow // 4), []  # Easier ones fill it up.
    if not found:
        raise InputError(
            f"{barren} games of {maker.game.name} had no position in which few "
            "moves keep the result and a shallow search fails; give a puzzle file of your own"
        )
    if len(found) < count:
        notes.warning("Play gave only %s, not %d.", counted(len(found), "different puzzle"), count)
    return Made(list(found.values())[:count], maker)


def _suited_to_the_game(maker: Maker) -> tuple[Maker, list[MadePuzzle]]:
    """The first batch shows whether proofs can be had, and how shallow a search must be to fail."""
    proven = maker.candidates(0)
    if len(proven) < _ENOUGH and maker.game.solvable_plies is None:
        shallow = _SHALLOW // 2 if maker.league else _SHALLOWER  # Playouts are slow.
        maker = replace(maker, is_proving=False, shallow=shallow)
        return maker, maker([0])
    for shallow in _SHALLOW, _SHALLOWER, _SHALLOWEST:
        maker = replace(maker, shallow=shallow)
        if len(puzzles := maker.hard_ones(proven, 0)) >= _ENOUGH:
            break
    return maker, puzzles


def _builtin_leagues(game: Game) -> Iterator[tuple[str, League]]:
    for name in sorted(presets_of(game.name), key=len):
        try:
            league = read_league(builtin_path(name))
        except InputError:
            continue
        if league.game.spec == game.spec:
            yield f"builtin:{name}", league
