"""`study`, from its arguments to its report."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from league.api.loading import open_league
from league.api.measure.conformance import require_valid_rules
from league.api.measure.distributed import spread_over
from league.api.measure.puzzle_making import DEFAULT_COUNT, MAX_COUNT
from league.api.outputs import writer_for
from league.api.study import measuring, training
from league.api.study.arms import LIMITS, Run, Source, arm_settings, in_order, sort_sources
from league.api.study.folder import StudyFolder, digest
from league.api.train.setup import read_config
from league.api.train.trials import MAX_TRIALS, Experiment, Trial, plan_trial
from league.evaluation.report.study_page import OUTPUTS, REPORT, study_files
from league.evaluation.study.conclusions import conclude
from league.evaluation.study.measures import Design
from league.evaluation.study.tables import tabulate
from league.nets.weights import weights_of
from league.population.diversity import nearest_neighbours
from league.population.league import League
from league.recipes.presets import Values, merge, resolve_config
from league.recipes.registry import recipe_for
from league.storage.run_folder import flatten
from league.storage.store import locked
from league.training.recipe import seeded_network
from league_base.errors import InputError, suggest
from league_base.outputs import Location
from league_envs import HiddenGame

DEFAULT_MINUTES, DEFAULT_SIMULATIONS, DEFAULT_GAMES = 1.0, 100, 4
_MAX_GAMES, _USUAL_COPIES = 1000, 4


def study(
    *sources: Source | tuple[str, Source],
    out: Location,
    seeds: int = 3,
    minutes: float | None = None,
    puzzles: Location | None = None,
    limit: int | None = None,
    simulations: int = DEFAULT_SIMULATIONS,
    rule: str | None = None,
    games: int = DEFAULT_GAMES,
    book: Location | None = None,
    overrides: Mapping[str, Any] | None = None,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    only: Sequence[str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
    on_progress: Callable[[str], None] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Compare a lone agent with three kinds of league. Returns what `league study` prints.

    A source is the preset, game or config to train, or a trained league, perhaps with its arm as
    in ("wide", "runs/a"). Every run gets the simulations that take about `minutes` on one core,
    unless `overrides` has a limit such as max_simulations. `arms` gives settings for single arms,
    new or usual, and `only` names those to train. The same call again resumes.
    """
    tell = on_progress or (lambda _: None)
    _check_sizes(seeds, seed, minutes, limit, games)
    source, given = sort_sources(sources)  # type: ignore[arg-type]
    inputs = [source, puzzles, book, *(run.name for runs in given.values() for run in runs)]
    made = [] if puzzles else [measuring.MADE_PUZZLES]
    folder = StudyFolder(out, writer_for("study", *inputs, force=force), [*OUTPUTS, *made])
    settings = _settings(source, merge({}, overrides or {}), arms or {}, only, given)
    if len(settings) * seeds > MAX_TRIALS:
        raise InputError(f"a study has at most {MAX_TRIALS:,} runs, not {len(settings) * seeds:,}")
    if (
        workers is None
        and address is None
        and flatten(merge({}, overrides or {})).get("cluster.workers") == 0
    ):
        workers = 1

    def plan(changes: Values) -> dict[str, list[Trial]]:
        return {
            arm: [
                plan_trial(source, folder.path, merge(own, changes), arm, seed + number)
                for number in range(seeds)
            ]
            for arm, own in settings.items()
        }

    configs = [trials[0].checked for trials in plan({}).values()]
    untrained = [League(c, weights_of(seeded_network(recipe_for(c), 0))) for c in configs]
    examples = [*untrained, *(runs[0].league for runs in given.values())]
    design = _design(examples, simulations, rule, games, seed)
    game = examples[0].game
    exam = puzzles and measuring.read_exam(game, Path(puzzles).expanduser(), limit, given)
    openings = measuring.choose_openings(game, Path(book).expanduser() if book else None, seed)
    experiment = Experiment.of(folder.path, next(iter(configs), None))
    with locked(folder.path, str(folder.path)), spread_over(address, workers) as place:
        is_new = not folder.record["arms"]
        folder.save()
        method = None
        if not exam:
            count = limit or DEFAULT_COUNT
            exam, method = measuring.make_exam(game, folder, count, seed, given, place, tell)
        trials: dict[str, list[Trial]] = {}
        if configs:
            trials = plan(_budget(folder, configs[-1], minutes, tell))
            training.settle(folder, {arm: own[0].checked for arm, own in trials.items()})
            if is_new or not training.has_trained(folder):
                experiment.log("study", {"game": game.spec})
            due = [experiment.adopt(t) for same in zip(*trials.values(), strict=True) for t in same]
            training.train_all(due, place, tell)
        runs = given | {
            arm: [Run(Path(trial.out).name, open_league(trial.out)) for trial in own]
            for arm, own in trials.items()
        }
        runs = {arm: runs[arm] for arm in in_order(list(runs))}
        examiner = measuring.Examiner(exam, openings, design)
        measures = measuring.measure_all(runs, examiner, folder, place, tell)
        result = {
            "game": game.spec,
            "training": {k: v for k in LIMITS if trials and (v := getattr(due[0].checked, k))},
            "puzzles": {
                "count": len(exam),
                "searched": sum("searched" in puzzle.themes for puzzle in exam),
                "file": Path(puzzles or measuring.MADE_PUZZLES).name,
                "method": method,
            },
            "openings": len(openings),
            "opponent": measuring.opponent_arm(runs),
            **design._asdict(),
            "game_simulations": design.game_simulations,
        }
        result |= tabulate(measures, design, result["opponent"])
        for arm, own in runs.items():
            result["arms"][arm] |= _describe(own, settings.get(arm))
        result["conclusions"] = conclude(result)
        result["cpu_seconds"] = {arm: _mean_cost(own) for arm, own in trials.items()}
        tell("Writing the report.")
        leagues = {arm: own[0].league for arm, own in runs.items()}
        folder.write(files := study_files(result, measures, leagues, exam, openings))
        _log(experiment, folder, result, [folder.path / name for name in files])
    return result | {"report": str(folder.path / REPORT), "experiment": experiment.name}


def _check_sizes(
    seeds: int, seed: int, minutes: float | None, limit: int | None, games: int
) -> None:
    if seeds < 1 or seed < 0:
        raise InputError("a study needs at least one seed, counted from 0 or above")
    if minutes is not None and not (math.isfinite(minutes) and 0 < minutes < training.NO_CLOCK):
        raise InputError(f"minutes is {minutes}; give a time above 0")
    if limit is not None and not 2 <= limit <= MAX_COUNT:
        raise InputError(f"the limit is {limit}; give 2 to {MAX_COUNT:,} puzzles")
    if not 2 <= games <= _MAX_GAMES:
        raise InputError(f"games is {games}; give 2 to {_MAX_GAMES:,}")


def _settings(
    source: Any,
    common: Values,
    own: Mapping[str, Mapping[str, Any]],
    only: Sequence[str] | None,
    given: measuring.Arms,
) -> dict[str, Values]:
    """Of the arms that are to be trained."""
    if source is None:
        if own or only:
            raise InputError("with no preset nothing is trained; leave out the arms' settings")
        return {}
    if "minutes" in common:
        raise InputError("a run of a study ends by its work, not by the clock; give --minutes")
    common = {"device": "cpu"} | common  # As on Ray, where a run is given no GPU.
    settings = arm_settings(resolve_config(read_config(source), common), common, own)
    for arm in only or ():
        if arm not in settings:
            raise InputError(f"there is no arm '{arm}'. {suggest(arm, settings)}")
    if both := own.keys() & given.keys():
        raise InputError(f"the arm {min(both)} has trained leagues, so it takes no settings")
    return {arm: s for arm, s in settings.items() if arm in (only or settings) and arm not in given}


def _design(
    leagues: list[League], simulations: int, rule: str | None, games: int, seed: int
) -> Design:
    """From a league of each arm, so that what cannot be measured is refused before training."""
    if len(specs := dict.fromkeys(league.game.spec for league in leagues)) > 1:
        raise InputError(f"a study is of one game, but this one names {' and '.join(specs)}")
    if isinstance(game := leagues[0].game, HiddenGame):
        raise InputError(
            f"a study needs a game of perfect information; for {game.name}, compare settings "
            "by league sweep and league exploit"
        )
    require_valid_rules(game.spec)
    agents, most = list(map(measuring.agent_of, leagues)), max(each.members for each in leagues)
    copies = most if most > 1 else _USUAL_COPIES
    for agent in agents:
        agent.check_simulations(copies * agent.check_simulations(simulations))
    return Design(simulations, measuring.shared_rule(agents, rule), copies, games, seed)


def _budget(folder: StudyFolder, config: Any, minutes: float | None, tell: Callable) -> Values:
    """Minutes become simulations once, so that a busy machine or a resume changes nothing."""
    if limits := [key for key in LIMITS if getattr(config, key) is not None]:
        if minutes:
            tell(f"Each run ends at its {limits[0]}, so the minutes are not used.")
        return {"minutes": training.NO_CLOCK}
    pace = folder.record["pace"]
    minutes = minutes or (pace["minutes"] if pace else DEFAULT_MINUTES)
    if pace and training.has_trained(folder):
        if minutes != pace["minutes"]:
            raise InputError(
                f"{folder.path} holds another study, of {pace['minutes']:g} minutes a run; repeat "
                "that, or give a new folder"
            )
    else:
        tell("Timing the training.")
        pace = {"minutes": minutes, "simulations": training.simulations_in(minutes, config)}
        folder.save(pace=pace)
    tell(f"Each run gets {pace['simulations']:,} simulations of self-play.")
    return {"minutes": training.NO_CLOCK, "max_simulations": pace["simulations"]}


def _describe(runs: list[Run], settings: Values | None) -> dict[str, Any]:
    league = runs[0].league
    occupancies = [r.league.standings["occupancy"] for r in runs if r.league.standings]
    distances = [float(nearest_neighbours(each)[1].mean()) for each in occupancies]
    return {
        "runs": [run.name for run in runs],
        "is_trained_here": settings is not None,
        "members": league.members,
        "population": league.config.population.model_dump(mode="json"),
        "training_games": fmean(run.league.games for run in runs),
        "distance": fmean(distances) if distances else None,
        "occupancy": occupancies[0].round(5).tolist() if occupancies else [],  # The first run's
    }


def _mean_cost(trials: list[Trial]) -> float | None:
    known = [seconds for seconds in map(training.cpu_seconds, trials) if seconds]
    return fmean(known) if known else None


def _log(experiment: Experiment, folder: StudyFolder, result: dict[str, Any], files: list) -> None:
    """Once for each different result."""
    if (mark := digest(json.dumps(result).encode())) == folder.record["logged"]:
        return
    metrics = [
        (f"{row['a']}/{row['b']}/{row['measure']}{suffix}", row[key], 0)
        for row in result["comparisons"]
        for key, suffix in (("value", ""), ("low", "_low"), ("high", "_high"))
    ]
    metrics += [(f"{a}/solved", arm["solved"]["value"], 0) for a, arm in result["arms"].items()]
    params = {key: result[key] for key in ("game", *Design._fields)} | result["training"]
    if experiment.log("results", params, metrics, files):
        folder.save(logged=mark)
