"""`rate`: a tournament of players, or of one run's leagues along its training."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from league.api.loading import LeagueSource, Loaded, name_of, open_league
from league.api.measure.matches import check_timeout
from league.api.measure.player_specs import PlayerSpec, agreed_game
from league.api.measure.tournament import MAX_PLAYERS, Tournament
from league.api.outputs import writer_for
from league.api.plugins import named_rule
from league.evaluation.plot_file import claim_plot
from league.evaluation.ratings.plot import write_plot
from league.recipes.registry import agent_for
from league.storage.locations import is_url
from league.storage.run_folder import RunFolder
from league.tracking.results import log_to_run
from league.tracking.tracker import Link
from league_base.outputs import Location
from league_envs import InputError

DEFAULT_GAMES = 40
_RUN_SIMULATIONS, _RUN_MAX_GAP = 64, 3
_WITH_SETTINGS = re.compile(r"(.+)#([^#=,]+=[^#=,]*(?:,[^#=,]+=[^#=,]*)*)")
_RUN_PLOT = "ratings.png"

Contestant = LeagueSource | tuple[LeagueSource, Mapping[str, object]]


class _Entry(NamedTuple):
    source: LeagueSource
    settings: Mapping[str, object]
    facts: dict[str, Any]  # Its name, and whatever else goes beside its rating.


def rate(
    *players: Contestant,
    games: int = DEFAULT_GAMES,
    simulations: int | None = None,
    rule: str | None = None,
    members: bool = False,
    game: str | None = None,
    book: Location | None = None,
    opening_plies: int | None = None,
    plot: Location | None = None,
    timeout: float = 30,
    seed: int = 0,
    address: str | None = None,
    on_pairing: Callable[[int, int], None] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Rate players by `games` games in each pairing. Returns what `league rate` prints.

    A player is as in `match`, with any settings of its own as in "runs/a#member=1,simulations=50"
    or ("runs/a", {"member": 1}). `members` adds each league's members. A run alone has the leagues
    of its training rated, and the curve logged to MLflow. The first player is rated 0.
    """
    check_timeout(timeout)
    entries = [_entry(player) for player in players]
    inputs = [given for entry in entries for given in (entry.source, entry.settings)]
    writer = writer_for("rate", *inputs, game, book, rule, force=force)
    run = entries[0] if len(entries) == 1 and not members else None
    if run:
        entries = _series(run)
        agent = agent_for(open_league(entries[0].source))
        if simulations is None:
            simulations = min(_RUN_SIMULATIONS, agent.default_simulations)
    shared = {"simulations": simulations, "rule": named_rule(rule)}
    if members:
        entries = [each for entry in entries for each in _with_members(entry)]
    if not entries:
        raise InputError("name two or more players, or one run")
    entrants = [PlayerSpec(entry.source, entry.settings, shared) for entry in entries]
    folder = Path(name_of(run.source)).expanduser() if run else None
    if folder and not (folder.is_dir() and os.access(folder, os.W_OK)):
        folder = None
    picture = claim_plot(writer, plot or (folder and folder / _RUN_PLOT))
    rules, max_gap = agreed_game(entrants, game), _RUN_MAX_GAP if run else MAX_PLAYERS
    tournament = Tournament(rules, entrants, games, seed, book, opening_plies, timeout, max_gap)
    result: dict[str, Any] = {"game": rules.spec} | tournament.run(address, on_pairing)
    named = zip(entries, _distinct_names(entries), result["ratings"], strict=True)
    result["ratings"] = [entry.facts | {"name": name} | rating for entry, name, rating in named]
    if picture:
        write_plot(picture, result["ratings"])
    if folder and picture:
        _log_curve(folder, result["ratings"], picture.path)
    return result | {"plot": picture and str(picture.path)}


def _entry(player: Contestant) -> _Entry:
    settings: Mapping[str, object] = {}
    if isinstance(player, tuple) and len(player) == 2 and isinstance(player[1], Mapping):
        player, settings = player
    elif isinstance(player, str) and not os.path.exists(player):
        found = _WITH_SETTINGS.fullmatch(player)
        if found:
            player, settings = found[1], dict(item.split("=") for item in found[2].split(","))
    if not isinstance(player, str | os.PathLike | Loaded):
        raise InputError(
            f"a player is a name or a league, each its own argument, not {player!r:.60}"
        )
    name = " ".join([name_of(player), *(f"{key}={value}" for key, value in settings.items())])
    return _Entry(player, settings, {"name": name})


def _with_members(entry: _Entry) -> list[_Entry]:
    league = PlayerSpec(entry.source, entry.settings, {}).league
    if league is None or league.members == 1 or "member" in entry.settings:
        return [entry]
    name, source = entry.facts["name"], Loaded(league)
    return [entry] + [
        _Entry(source, {**entry.settings, "member": m}, {"name": f"{name} {league.name_of(m)}"})
        for m in range(league.members)
    ]


def _series(run: _Entry) -> list[_Entry]:
    name = name_of(run.source)
    is_place = is_url(name) or os.path.isdir(os.path.expanduser(name))
    if not (is_place and (folder := RunFolder(name)).exists):
        raise InputError(
            f"{name} is not a run folder, and one player cannot be rated alone; name a second, "
            "such as random, or add --members"
        )
    by_steps = {}
    for seconds in reversed(folder.series.seconds()):
        league = folder.series.league(seconds)
        facts = {"name": f"{seconds:,.1f} s", "seconds": seconds}
        facts |= {"learner_steps": league.learner_steps, "training_games": league.games}
        by_steps[league.learner_steps] = _Entry(Loaded(league), run.settings, facts)
    if len(by_steps) < 2:
        raise InputError(
            f"{name} has kept fewer than two different leagues; train it on, with "
            "retention.series above 0, or name a second player"
        )
    return sorted(by_steps.values(), key=lambda entry: entry.facts["seconds"])


def _distinct_names(entries: list[_Entry]) -> list[str]:
    names = [entry.facts["name"] for entry in entries]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({at + 1})" for at, name in enumerate(names)]


def _log_curve(run: Path, ratings: list[dict[str, Any]], picture: Path) -> None:
    if Link.read(run).run_id is not None:
        measures = [
            (f"rating/{name}", value, rating["learner_steps"])
            for rating in ratings
            for name, value in zip(
                ("seconds", "elo", "elo_low", "elo_high"),
                (rating["seconds"], rating["elo"], *rating["elo_interval"]),
                strict=True,
            )
        ]
        log_to_run(run.resolve(), measures, [picture])
