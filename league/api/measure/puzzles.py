"""Scoring a league on puzzles, from the files to the report."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from league.api.measure.distributed import RunLog, in_pieces
from league.api.measure.puzzle_making import DEFAULT_COUNT, check_count, collect, maker_for
from league.api.play.inspection import answer_rows
from league.api.plugins import WithAgent
from league.evaluation.puzzles.marking import Sheet, mark
from league.evaluation.puzzles.puzzle import Puzzle, ReadOptions, Skipped
from league.evaluation.puzzles.reading import read_puzzles
from league.evaluation.puzzles.scoring import Lineup, PuzzleScores, summarise
from league.evaluation.report.destination import Destination
from league.evaluation.report.extended_lineup import ExtendedLineup
from league.population.league import League
from league.population.registries import SELECTORS
from league.recipes.registry import agent_for
from league.recipes.student_of_games import puzzles as hidden
from league_base.errors import InputError
from league_base.notes import counted, notes
from league_envs.core.hidden_game import HiddenGame

Reader = Callable[[Path, ReadOptions], Iterator[Any]]  # Puzzles of either kind, or Skipped
MAX_REPORTED_PUZZLES = 100_000
_PUZZLES_AT_ONCE = 256
_SECONDS_BETWEEN_NOTES = 20


@dataclass(frozen=True)
class Exam:
    paths: list[Path]
    options: ReadOptions
    limit: int | None
    simulations: int | None
    per_member: bool
    rule: str | None
    search: Mapping[str, Any]
    seed: int
    address: str | None
    report: Destination | None
    log: RunLog | None


def score_puzzles(league: League, exam: Exam) -> PuzzleScores:
    agent = agent_for(league).with_search(exam.search)
    budget, rule = agent.check_simulations(exam.simulations), agent.check_rule(exam.rule)
    with_agent = partial(
        WithAgent, league=league, rule=SELECTORS.shipment(rule), search=exam.search
    )
    skipped: list[Skipped] = []
    puzzles, extended = _stream(league, exam, skipped), None
    if isinstance(league.game, HiddenGame):
        work = with_agent(
            partial(hidden.mark_decisions, simulations=budget, rule=rule, seed=exam.seed)
        )
        tables = list(in_pieces(work, puzzles, _PUZZLES_AT_ONCE, exam.address))
        scores: PuzzleScores = hidden.summarise(tables, skipped, budget, rule)
    else:
        total = agent.check_simulations(budget * league.members) if exam.per_member else budget
        lineup = Lineup.of(league.members, total, rule, exam.seed)
        extended = ExtendedLineup.of(agent, lineup) if exam.report else None
        solvers = (extended or lineup).solvers
        marking = with_agent(partial(mark, solvers=solvers, keep_puzzles=extended is not None))
        sheet = Sheet.join(list(in_pieces(marking, puzzles, _PUZZLES_AT_ONCE, exam.address)))
        scores = summarise(sheet, lineup, skipped)
    scores = replace(scores, simulations=budget, per_member=exam.per_member)
    if exam.report:
        from league.evaluation.report.pages import puzzle_report

        sources = [path.name for path in exam.paths]
        exam.report.write(*puzzle_report(agent, sources, scores, extended and (extended, sheet)))
    if exam.log:
        exam.log.send(
            league.learner_steps, _metrics(scores), exam.report.paths if exam.report else ()
        )
    return scores


def puzzle_rows(league: League, exam: Exam) -> list[dict[str, Any]]:
    if isinstance(league.game, HiddenGame):
        raise InputError("under hidden information an answer is a mixed strategy; use puzzles()")
    agent = agent_for(league).with_search(exam.search)
    budget, rule = agent.check_simulations(exam.simulations), agent.check_rule(exam.rule)
    work = partial(answer_rows, agent, simulations=budget, rule=rule)
    return list(chain(*in_pieces(work, _stream(league, exam, []), _PUZZLES_AT_ONCE, None)))


def _stream(league: League, exam: Exam, skipped: list[Skipped]) -> Iterator[Any]:
    """At least one puzzle. `skipped` goes on filling as they are read."""
    game, limit = league.game, exam.limit
    if limit is not None and limit < 1:
        raise InputError(f"the limit is {limit}; give at least 1")
    for path in exam.paths:  # Before any search, so that a misspelt last file costs no time.
        if not path.exists() or path.is_dir():
            raise InputError(f"there is no puzzle file at {path}")
    read: Reader = partial(read_puzzles, game)
    generate: Callable[[int], Iterator[Any]] = partial(_made, league, exam)
    if isinstance(game, HiddenGame):
        examiner = hidden.examiner_for(game)
        read, generate = examiner.read, examiner.generate
    source = _usable(read, exam, skipped) if exam.paths else generate(exam.seed)
    limit = limit or (sys.maxsize if exam.paths else DEFAULT_COUNT)
    stream = islice(source, min(limit, sys.maxsize))
    head = list(islice(stream, MAX_REPORTED_PUZZLES + 1 if exam.report else 1))
    if not head:
        raise InputError(_nothing_to_score(exam.paths, skipped))
    if len(head) > MAX_REPORTED_PUZZLES:
        raise InputError(f"a report takes at most {MAX_REPORTED_PUZZLES:,} puzzles; give a limit")
    return chain(head, stream)


def _made(league: League, exam: Exam, seed: int) -> Iterator[Puzzle]:
    check_count(count := exam.limit or DEFAULT_COUNT)
    maker = maker_for(league.game, seed, [league])
    notes.info("Making %s. league make-puzzles would keep them.", counted(count, "puzzle"))
    due = time.monotonic() + _SECONDS_BETWEEN_NOTES

    def show(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + _SECONDS_BETWEEN_NOTES
            notes.info("%d of %d are made.", done, total)

    puzzles, maker = collect(maker, count, exam.address, show)
    notes.info("%s", maker.describe())
    for puzzle in puzzles:
        yield puzzle.as_puzzle(league.game.format_line(None, puzzle.position.branches))


def _usable(read: Reader, exam: Exam, skipped: list[Skipped]) -> Iterator[Any]:
    for path in exam.paths:
        for entry in read(path, exam.options):
            if isinstance(entry, Skipped):
                skipped.append(entry)
            else:
                yield entry


def _nothing_to_score(paths: list[Path], skipped: list[Skipped]) -> str:
    names = ", ".join(map(str, paths))
    if not skipped:
        return f"there is no puzzle in {names}, or none that passes the filters"
    first = f"line {skipped[0].line}: {skipped[0].reason}"
    return f"all {len(skipped):,} entries of {names} were skipped, such as {first}"


def _metrics(scores: PuzzleScores) -> dict[str, float]:
    values = asdict(scores.solved)
    values |= {f"member_{member}": share for member, share in enumerate(values.pop("members"))}
    values |= {"count": scores.puzzles, "mean_simulations": scores.mean_simulations}
    return {f"puzzles/{name}": value for name, value in values.items() if value is not None}
