"""A league in use: asking it for a move, and scoring it on puzzles."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from league.api.loading import open_league
from league.evaluation.puzzles.generated import generate_puzzles
from league.evaluation.puzzles.hidden import examiner_for, score_hidden_puzzles
from league.evaluation.puzzles.puzzle import (
    DEFAULT_MARGIN,
    DEFAULT_SOLVER_NODES,
    ReadOptions,
    Skipped,
)
from league.evaluation.puzzles.reading import read_puzzles
from league.evaluation.puzzles.scoring import PuzzleScores, score_puzzles
from league.population.advice import Advice
from league.population.league_file import League
from league.population.resolving_team import (
    ResolvingTeam,
    check_budget,
    check_seat_rule,
)
from league.population.rules import check_rule
from league.population.selector import Team, check_simulations
from league.serving.advisor import Advisor, Ask, advisor_for
from league_envs.errors import InputError
from league_envs.hidden_game import HiddenGame

Location = str | PathLike[str]
Reader = Callable[[Path, ReadOptions], Iterator[Any]]  # Puzzles of either kind, or Skipped
GENERATED_PUZZLES = 500


def load(league: Location) -> "LoadedLeague":
    """Open a run folder, an exported file, `builtin:NAME` or `untrained:GAME`."""
    return LoadedLeague(open_league(league))


class LoadedLeague:
    """Made by `load`."""

    def __init__(self, league: League) -> None:
        self._league = league

    def __repr__(self) -> str:
        return f"<league of {self.members} for {self.game}>"

    @property
    def game(self) -> str:
        return self._league.config.game

    @property
    def members(self) -> int:
        return self._league.members

    def advise(
        self,
        moves: str | Sequence[str] = (),
        *,
        position: str | None = None,
        simulations: int | None = None,
        seconds: float | None = None,
        rule: str | None = None,
        member: int | None = None,
        allowed: str | Sequence[str] | None = None,
        hand: str | None = None,
        board: str | None = None,
        purify: bool = False,
        threshold: float | None = None,
        seed: int | None = None,
    ) -> Advice:
        """The move to play after `moves` from `position`, by the selector or by one `member`.

        `seconds` is a budget in time, and `allowed` limits the choice to some legal moves.
        Under hidden information, `hand` is the mover's own private state, and `seed` draws the
        move from the probabilities that are left after `purify` or `threshold`.
        """
        ask = Ask(
            moves=moves,
            position=position,
            hand=hand,
            board=board,
            simulations=simulations,
            seconds=seconds,
            rule=rule,
            member=member,
            allowed=allowed,
            purify=purify,
            threshold=threshold,
            seed=seed,
        )
        return self._advisor.advise(ask)

    def puzzles(
        self,
        files: Location | Iterable[Location] = (),
        *,
        simulations: int | None = None,
        rule: str | None = None,
        limit: int | None = None,
        themes: Collection[str] = (),
        min_rating: int | None = None,
        max_rating: int | None = None,
        margin: float = DEFAULT_MARGIN,
        solver_nodes: int = DEFAULT_SOLVER_NODES,
        seed: int = 0,
    ) -> PuzzleScores:
        """Score the first `limit` usable puzzles. With no file, the game's solver makes some."""
        paths = [Path(f) for f in ([files] if isinstance(files, str | PathLike) else files)]
        if isinstance(self._team, ResolvingTeam):
            budget, rule = check_budget(simulations), check_seat_rule(rule)
        else:
            budget, rule = check_simulations(simulations), check_rule(rule)
        _check_reading(paths, limit)
        themes = [themes] if isinstance(themes, str) else themes
        options = ReadOptions(themes, min_rating, max_rating, margin, solver_nodes)
        skipped: list[Skipped] = []
        game = self._league.game
        read: Reader = partial(read_puzzles, game)
        generate: Callable[[int], Iterator[Any]] = partial(generate_puzzles, game)
        score: Callable[..., PuzzleScores] = score_puzzles
        if isinstance(game, HiddenGame):
            examiner = examiner_for(game)
            read, generate, score = examiner.read, examiner.generate, score_hidden_puzzles
        if paths:
            stream = islice(
                _usable(read, paths, options, skipped), limit and min(limit, sys.maxsize)
            )
        else:
            stream = islice(generate(seed), limit or GENERATED_PUZZLES)
        if (first := next(stream, None)) is None:
            raise InputError(_nothing_to_score(paths, skipped))
        return score(self._team, chain([first], stream), skipped, budget, rule, seed)

    @cached_property
    def _advisor(self) -> Advisor:
        return advisor_for(self._league)

    @property
    def _team(self) -> Team | ResolvingTeam:
        return self._advisor.team


def _usable(
    read: Reader, paths: list[Path], options: ReadOptions, skipped: list[Skipped]
) -> Iterator[Any]:
    for path in paths:
        for entry in read(path, options):
            if isinstance(entry, Skipped):
                skipped.append(entry)
            else:
                yield entry


def _check_reading(paths: list[Path], limit: int | None) -> None:
    """Before any search, so that a misspelt last file costs no time."""
    if limit is not None and limit < 1:
        raise InputError(f"the limit is {limit}; give at least 1")
    for path in paths:
        if not path.exists() or path.is_dir():
            raise InputError(f"there is no puzzle file at {path}")


def _nothing_to_score(paths: list[Path], skipped: list[Skipped]) -> str:
    names = ", ".join(map(str, paths))
    if not skipped:
        return f"there is no puzzle in {names}, or none that passes the filters"
    first = f"line {skipped[0].line}: {skipped[0].reason}"
    return f"all {len(skipped):,} entries of {names} were skipped, such as {first}"
