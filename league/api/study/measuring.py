"""A study's puzzles and openings, and every run's measures on them, taken once."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from league import __version__
from league.agents.perfect.agent import SearchAgent
from league.agents.perfect.rules import ScoringRule
from league.api.loading import Loaded
from league.api.measure.distributed import in_pieces
from league.api.measure.player_specs import PlayerSpec
from league.api.measure.puzzle_making import MAX_COUNT, collect, maker_for
from league.api.measure.tournament import Tournament
from league.api.study.arms import Run
from league.api.study.folder import StudyFolder, digest
from league.evaluation.books import Opening, read_book
from league.evaluation.openings.listing import all_openings, without_repeats
from league.evaluation.puzzle_making.puzzle_file import (
    format_puzzles,
    makers_named_in,
    network_marks,
)
from league.evaluation.puzzles.puzzle import Puzzle, ReadOptions, Skipped
from league.evaluation.puzzles.reading import read_puzzles
from league.evaluation.study.measures import Design, Measures, measure_openings, measure_puzzles
from league.evaluation.study.tables import SINGLE, ArmMeasures
from league.population.league import League
from league.population.registries import SELECTORS
from league.recipes.registry import agent_for
from league_base.errors import InputError, suggest
from league_base.notes import notes
from league_base.outputs import stamped
from league_envs import Game

MADE_PUZZLES = "puzzles.csv"
_MOST_OPENINGS, _MOST_BOOK_OPENINGS = 32, 1000
_MATCH_GAMES = 50  # For each of the design's `games`.
_PUBLISHED_RULE = "lcb"

Arms = Mapping[str, list[Run]]


class Job(NamedTuple):
    league: League
    opponent: League | None
    number: int  # Of the run in its arm


@dataclass(frozen=True)
class Examiner:
    puzzles: Sequence[Puzzle]
    openings: Sequence[Opening]
    design: Design

    def __call__(self, jobs: list[Job]) -> Measures:
        ((league, opponent, number),) = jobs
        agent, design = agent_of(league), self.design._replace(seed=self.design.seed + number)
        found = measure_puzzles(agent, self.puzzles, design)
        if opponent is not None:
            players = [
                PlayerSpec(Loaded(each), {"simulations": design.game_simulations}, {})
                for each in (league, opponent)
            ]
            match = Tournament(league.game, players, _MATCH_GAMES * design.games, design.seed)
            found["match"] = np.array([match.run()["cross_table"][0][1]])
            if league.members > 1:
                found |= measure_openings(agent, agent_of(opponent), self.openings, design)
        return found

    def key(self, job: Job) -> str:
        """It changes with anything that the measures depend on."""
        leagues = [_identity(each) for each in (job.league, job.opponent) if each]
        puzzles = [
            [
                p.value,
                p.margin,
                p.mate_in,
                [(s.state.tolist(), sorted(s.points.items())) for s in p.steps],
            ]
            for p in self.puzzles
        ]
        facts = __version__, leagues, job.number, puzzles, self.openings, self.design
        return digest(json.dumps(facts, sort_keys=True, default=str).encode())


def agent_of(league: League) -> SearchAgent:
    return SearchAgent.required(agent_for(league), "a study")


def shared_rule(agents: Sequence[SearchAgent], rule: str | None) -> str:
    """One under which each member searches alone, as the curves by team size need."""
    usable = [
        name
        for name in agents[0].selector_rules
        if all(name in agent.selector_rules for agent in agents)
        and isinstance(found := SELECTORS.build(name, agents[0].league), ScoringRule)
        and found.lines == 1
    ]
    if rule is not None and rule not in usable:
        raise InputError(
            f"a study's curves cannot follow the rule '{rule}', though its report sets all of the "
            f"leagues' rules side by side. {suggest(rule, usable)}"
        )
    return rule or (_PUBLISHED_RULE if _PUBLISHED_RULE in usable else usable[0])


def read_exam(game: Game, path: Path, limit: int | None, given: Arms) -> list[Puzzle]:
    if not path.is_file():
        raise InputError(f"there is no puzzle file at {path}")
    if name := _made_by(path, given):
        raise InputError(
            f"{name} made the puzzles of {path}, which are those that it fails; make them from "
            "the game alone, or with a league that is not in the study"
        )
    puzzles: list[Puzzle] = []
    skipped: list[Skipped] = []
    for entry in read_puzzles(game, path, ReadOptions()):
        skipped.append(entry) if isinstance(entry, Skipped) else puzzles.append(entry)
        if len(puzzles) == (limit or MAX_COUNT + 1):
            break
    if skipped:
        first = f"line {skipped[0].line}: {skipped[0].reason}"
        notes.warning("Skipped %d of the entries of %s, such as %s", len(skipped), path, first)
    if not 2 <= len(puzzles) <= MAX_COUNT:
        raise InputError(
            f"a study takes 2 to {MAX_COUNT:,} puzzles, and {path} has "
            f"{'more; give a limit' if puzzles[2:] else 'too few that are usable'}"
        )
    return puzzles


def make_exam(
    game: Game,
    folder: StudyFolder,
    count: int,
    seed: int,
    given: Arms,
    address: str | None,
    tell: Callable[[str], None],
) -> tuple[list[Puzzle], str]:
    """The puzzles, and how they were made. They are made once, and kept in the folder."""
    path, kept, asked = (
        folder.path / MADE_PUZZLES,
        folder.record["puzzles"],
        [game.spec, count, seed],
    )
    if not (kept and kept["asked"] == asked and path.is_file() and not _made_by(path, given)):
        maker = maker_for(game, seed, [run.league for runs in given.values() for run in runs])
        tell("Making puzzles.")
        puzzles, maker = collect(
            maker, count, address, lambda done, due: tell(f"{done:,} of {due:,} puzzles are made.")
        )
        text = format_puzzles(game, puzzles, maker.league, path.suffix)
        folder.write({MADE_PUZZLES: stamped(text.encode(), "study")})
        folder.save(puzzles=(kept := {"asked": asked, "method": maker.describe()}))
    return read_exam(game, path, None, given), kept["method"]


def choose_openings(game: Game, book: Path | None, seed: int) -> list[Opening]:
    found = without_repeats(game, read_book(game, book) if book else all_openings(game, None))
    sample = np.random.default_rng(seed).permutation(len(found))
    return [found[at] for at in np.sort(sample[: _MOST_BOOK_OPENINGS if book else _MOST_OPENINGS])]


def opponent_arm(arms: Arms) -> str:
    return SINGLE if SINGLE in arms else next(iter(arms))


def measure_all(
    arms: Arms,
    examiner: Examiner,
    folder: StudyFolder,
    address: str | None,
    tell: Callable[[str], None],
) -> dict[str, ArmMeasures]:
    jobs = {
        arm: [Job(run.league, _opponent(arms, arm, at), at) for at, run in enumerate(runs)]
        for arm, runs in arms.items()
    }
    keys = {arm: list(map(examiner.key, own)) for arm, own in jobs.items()}
    by_key = {key: job for arm in arms for key, job in zip(keys[arm], jobs[arm], strict=True)}
    found = {key: kept for key in by_key if (kept := folder.measures(key))}
    due = [key for key in by_key if key not in found]
    tell(f"{len(found)} of {len(by_key)} runs are measured.")
    for key, measures in zip(
        due, in_pieces(examiner, map(by_key.get, due), 1, address), strict=True
    ):
        folder.keep(key, found.setdefault(key, measures))
        tell(f"{len(found)} of {len(by_key)} runs are measured.")
    return {
        arm: ArmMeasures([found[key] for key in keys[arm]], _own_rule(runs[0].league))
        for arm, runs in arms.items()
    }


def _opponent(arms: Arms, arm: str, number: int) -> League | None:
    """Each run has one of its own, so that the opponent's luck of training is counted too."""
    runs = arms[name := opponent_arm(arms)]
    if arm != name:
        return runs[number].league if number < len(runs) else None
    has_members = runs[0].league.members > 1 and len(runs) > 1
    return runs[(number + 1) % len(runs)].league if has_members else None


def _own_rule(league: League) -> str | None:
    return agent_of(league).selector_rules[0] if league.members > 1 else None


def _made_by(path: Path, arms: Arms) -> str | None:
    makers = makers_named_in(path) if arms else set()
    runs = (run for own in arms.values() for run in own)
    return next((name for name, league in runs if makers & set(network_marks(league))), None)


def _identity(league: League) -> list[Any]:
    weights = digest(b"".join(league.weights[name].tobytes() for name in sorted(league.weights)))
    return [weights, league.config.league_values(), league.mixture_weights, league.specialists]
