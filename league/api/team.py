"""A league in use: asking it for a move, and scoring it on puzzles."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from league.api.loading import LeagueSource, Loaded, name_of, open_league
from league.api.plugins import named_rule
from league.evaluation.puzzles.puzzle import DEFAULT_MARGIN, DEFAULT_SOLVER_NODES, ReadOptions
from league.recipes.registry import agent_for
from league.team.advice import Advice
from league.team.agent import Agent
from league.team.questions import Ask

if TYPE_CHECKING:
    from league.evaluation.puzzles.scoring import PuzzleScores

Location = str | PathLike[str]


def load(league: LeagueSource) -> "LoadedLeague":
    """Open a run folder, an exported file, `builtin:NAME` or `untrained:GAME`."""
    return LoadedLeague(open_league(league), name_of(league))


class LoadedLeague(Loaded):
    """Made by `load`."""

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
        rule: str | type | Mapping[str, Any] | None = None,
        member: int | None = None,
        allowed: str | Sequence[str] | None = None,
        hand: str | None = None,
        board: str | None = None,
        purify: bool = False,
        threshold: float | None = None,
        seed: int | None = None,
        search: Mapping[str, Any] | None = None,
        level: int | None = None,
    ) -> Advice:
        """The move to play after `moves` from `position`, by the selector or by one `member`.

        `seconds` is a budget in time, and `allowed` limits the choice to some legal moves.
        Under hidden information, `hand` is the mover's own private state, and `seed` draws the
        move from the probabilities that are left after `purify` or `threshold`. `search`
        overrides settings of the search, as in {"exploration": 2}. A `level` below 10 plays
        weaker and varied moves, which `seed` also draws.
        """
        ask = Ask(
            moves=moves,
            position=position,
            hand=hand,
            board=board,
            simulations=simulations,
            seconds=seconds,
            rule=named_rule(rule),
            member=member,
            allowed=allowed,
            purify=purify,
            threshold=threshold,
            seed=seed,
            search=search,
            level=level,
        )
        return self._agent.advise(ask)

    def puzzles(
        self,
        files: Location | Iterable[Location] = (),
        *,
        simulations: int | None = None,
        rule: str | type | Mapping[str, Any] | None = None,
        limit: int | None = None,
        themes: Collection[str] = (),
        min_rating: int | None = None,
        max_rating: int | None = None,
        margin: float = DEFAULT_MARGIN,
        solver_nodes: int = DEFAULT_SOLVER_NODES,
        seed: int = 0,
        address: str | None = None,
        report: Location | None = None,
        log: bool = False,
        per_member: bool = False,
        search: Mapping[str, Any] | None = None,
    ) -> "PuzzleScores":
        """Score the first `limit` usable puzzles. With no file, the game's solver makes some.

        `address` spreads the work over a Ray cluster. `report` names an HTML page to write, with a
        CSV beside it. `log` sends the result to the run's MLflow. With `per_member`,
        `simulations` is each member's budget, and not the whole team's.
        """
        from league.api.puzzling import Exam, score_puzzles
        from league.api.spreading import RunLog
        from league.evaluation.report.destination import Destination

        paths = [Path(f) for f in ([files] if isinstance(files, str | PathLike) else files)]
        themes = [themes] if isinstance(themes, str) else themes
        options = ReadOptions(themes, min_rating, max_rating, margin, solver_nodes)
        outputs = Destination.of(report), RunLog(self._source) if log else None
        searching = simulations, per_member, named_rule(rule), search or {}
        exam = Exam(paths, options, limit, *searching, seed, address, *outputs)
        return score_puzzles(self._league, exam)

    @cached_property
    def _agent(self) -> Agent:
        return agent_for(self._league)
