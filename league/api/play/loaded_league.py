"""A league in use: asking it for a move, and scoring it on puzzles."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from league.agents.advice import Advice
from league.agents.agent import Agent
from league.agents.requests import MoveRequest
from league.api.arguments import with_clear_errors
from league.api.loading import LeagueSource, Loaded, name_of, open_league
from league.api.outputs import writer_for
from league.api.plugins import named_rule, named_search
from league.api.stacks import StackLike, read_stack
from league.evaluation.puzzles.puzzle import DEFAULT_MARGIN, DEFAULT_SOLVER_NODES, ReadOptions
from league.recipes.registry import agent_for
from league_base.arrays import Array

if TYPE_CHECKING:
    from league.api.play.inspection import Outputs
    from league.api.play.opponents import LeagueOpponent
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

    @property
    def counters(self) -> dict[str, int]:
        """In poker: the member for each kind of opponent. They follow the trained `members`."""
        return dict(self._agent.counters)

    @property
    def stacks(self) -> tuple[float, float] | None:
        """In hold'em: the least and the most that it plays, in big blinds."""
        return self._agent.stacks

    @with_clear_errors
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
        stack: StackLike = None,
        chart: bool = False,
        purify: bool = False,
        threshold: float | None = None,
        seed: int | None = None,
        search: Mapping[str, Any] | None = None,
        level: int | None = None,
        earlier: Sequence[Mapping[str, Any]] | None = None,
    ) -> Advice:
        """The move to play after `moves` from `position`, by the selector or by one `member`.

        `seconds` is a budget in time, and `allowed` limits the choice to some legal moves.
        Under hidden information, `hand` is the mover's own private state, and `seed` draws the
        move from the probabilities that are left after `purify` or `threshold`. `search`
        overrides settings of the search, as in {"exploration": 2}. A `level` below 10 plays
        weaker and varied moves, which `seed` also draws. In poker the selector picks a
        counter-strategy from the `earlier` hands against this opponent, oldest first. Each has the
        asker's `seat` and `hand`, the `moves`, and perhaps a `board` and the cards `shown`.

        In hold'em, `stack` is each player's in big blinds, and `hand` may be a class such as AKs.
        `chart` adds the play of the whole range, and then `hand` may be left out. `moves` and
        `allowed` may hold words, such as "raise 2.5", "bet 33%" and "all in".
        """
        depth = read_stack(stack, self._agent)
        if self._agent.stacks:
            from league.recipes.holdem.history import question_in_acpc

            moves, allowed = question_in_acpc(self._agent.game_at(depth), moves, board, allowed)
        request = MoveRequest(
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
            search=named_search(search),
            level=level,
            earlier=earlier,
            stack=depth,
            chart=chart,
        )
        return self._agent.advise(request)

    @with_clear_errors
    def puzzles(
        self,
        files: Location | Iterable[Any] = (),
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
        force: bool = False,
    ) -> "PuzzleScores":
        """Score the first `limit` usable puzzles. With no file, some are made for the game.

        `files` may also be a data frame or a list of mappings, with the columns of a puzzle file.
        `address` spreads the work over a Ray cluster. `report` names an HTML page to write, with a
        CSV beside it. `log` sends the result to the run's MLflow. With `per_member`,
        `simulations` is each member's budget, and not the whole team's.
        """
        from league.api.measure.distributed import RunLog
        from league.api.measure.puzzles import Exam, score_puzzles
        from league.api.play.inspection import puzzle_files
        from league.evaluation.report.destination import Destination

        themes = [themes] if isinstance(themes, str) else themes
        options = ReadOptions(themes, min_rating, max_rating, margin, solver_nodes)
        searching = simulations, per_member, named_rule(rule), named_search(search)
        with puzzle_files(files) as paths:
            page = Destination.claim(writer_for("puzzles", self, rule, *paths, force=force), report)
            outputs = page, RunLog(self._source) if log else None
            exam = Exam(paths, options, limit, *searching, seed, address, *outputs)
            return score_puzzles(self._league, exam)

    @with_clear_errors
    def puzzle_rows(
        self,
        files: Location | Iterable[Any] = (),
        *,
        simulations: int | None = None,
        rule: str | type | Mapping[str, Any] | None = None,
        limit: int | None = None,
        seed: int = 0,
        search: Mapping[str, Any] | None = None,
    ) -> list[dict[str, Any]]:
        """For each puzzle, a row for the selector and one for each member, ready for pandas.

        Each of them has all the `simulations`.
        """
        from league.api.measure.puzzles import Exam, puzzle_rows
        from league.api.play.inspection import puzzle_files

        searching = simulations, False, named_rule(rule), named_search(search)
        with puzzle_files(files) as paths:
            exam = Exam(paths, ReadOptions(), limit, *searching, seed, None, None, None)
            return puzzle_rows(self._league, exam)

    @with_clear_errors
    def evaluate(self, positions: Iterable[Any]) -> "Outputs":
        """Every member's raw policy and value, with no search.

        A position is its moves, or a mapping with `position` and `moves`, or a data frame's row.
        """
        from league.api.play.inspection import evaluate

        return evaluate(self._agent, positions)

    @with_clear_errors
    def module(self, part: int | None = None) -> Any:
        """A copy of the network, as a torch module. A joined league has one for each `part`."""
        from league.api.play.inspection import module_of

        return module_of(self._league, part)

    @property
    def payoff_table(self) -> Array:
        """[M, M] the first seat's mean payoff in self-play; NaN for members that have not met."""
        from league.api.play.inspection import statistic

        return statistic(self._league, "payoffs", "payoff_games") * self._league.game.max_payoff

    @property
    def occupancies(self) -> Array:
        """[M, D] the mean diversity features of each member's moves in self-play."""
        from league.api.play.inspection import statistic

        return statistic(self._league, "occupancy", "occupancy_games")

    @with_clear_errors
    def opponent(
        self, *, member: int | None = None, simulations: int | None = None, rule: str | None = None
    ) -> "LeagueOpponent":
        """For the `opponent` of a Gymnasium environment: the team, or one `member`."""
        from league.api.play.opponents import LeagueOpponent

        return LeagueOpponent(self._league, simulations, named_rule(rule), member)

    @cached_property
    def _agent(self) -> Agent:
        return agent_for(self._league)
