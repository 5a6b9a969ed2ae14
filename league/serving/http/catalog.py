"""The leagues on offer, each at the newest version that works."""

import logging
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from league.agents.agent import Agent
from league.population.league import League
from league.recipes.registry import agent_for
from league.serving.http.errors import Refusal
from league.serving.http.positions import big_blind_of, stack_of
from league.serving.http.schemas import LeagueFacts
from league.serving.http.settings import ANALYSIS_BUDGETS, ANALYSIS_QUESTIONS, ServiceSettings
from league.storage.league_file import read_league
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame

Stamp = tuple[int, int, int] | None
_DEEPER = 4  # A request may ask for this many times one question's budget, if memory allows.
_log = logging.getLogger(__name__)


class Source(NamedTuple):
    """A league as the operator gave it. Requests pick one by name and never reach a path."""

    name: str
    league: League
    alias: str | None = None  # such as builtin:chess
    path: Path | None = None  # the file to follow
    stamp: Stamp = None  # of that file, taken before it was read


class LeagueVersion(NamedTuple):
    agent: Agent
    version: str


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def version_of(league: League) -> LeagueVersion:
    checksum = zlib.crc32(repr((league.mixture_weights, league.specialists.openings)).encode())
    for name in sorted(league.weights):
        if not np.isfinite(league.weights[name]).all():
            raise InputError(f"the weights '{name}' are not all finite")
        checksum = zlib.crc32(league.weights[name].tobytes(), checksum)
    return LeagueVersion(agent_for(league), f"{league.learner_steps}-{checksum:08x}")


class Served:
    """A search reads `current` once, so a swap never mixes two versions in one answer."""

    def __init__(self, source: Source, settings: ServiceSettings) -> None:
        self.name, self.alias, self.game = source.name, source.alias, source.league.game
        self.current, self.is_stale = version_of(source.league), False
        self._path, self._stamp, self._settings = source.path, source.stamp, settings

    @property
    def max_simulations(self) -> int:
        agent = self.current.agent
        usual = max(agent.max_served_simulations, _DEEPER * agent.advice_simulations)
        usual = max(min(usual, agent.simulations_at_once), agent.advice_simulations)
        return min(self._settings.max_simulations or usual, agent.max_simulations)

    @property
    def default_simulations(self) -> int:
        """For a request on its own."""
        most = self.max_simulations
        return min(
            self.current.agent.advice_simulations, self._settings.default_simulations or most, most
        )

    @property
    def batch_simulations(self) -> int:
        return min(self.current.agent.default_simulations, self.default_simulations)

    @property
    def max_analysis_simulations(self) -> int:
        """Over all the moves of a game."""
        in_time = ANALYSIS_QUESTIONS * self.current.agent.advice_simulations
        return min(ANALYSIS_BUDGETS * self.max_simulations, in_time)

    def game_at(self, stack: float | None) -> Game:
        return self.current.agent.game_at(stack)

    def refresh(self) -> bool | None:
        """Whether a changed file was taken up; None if it has not changed."""
        if self._path is None or (stamp := stamp_of(self._path)) in (None, self._stamp):
            return None
        self._stamp = stamp
        try:
            league = read_league(self._path)
            if league.game.spec != self.game.spec:
                raise InputError(f"it plays {league.game.spec}, not {self.game.spec}")
            current = version_of(league)
            current.agent.warm_up()
        except Exception as error:  # Whatever is wrong with the new one, the old one works.
            _log.warning("%s stays at version %s: %s", self.name, self.current.version, error)
            self.is_stale = True
            return False
        self.current, self.is_stale = current, False
        _log.info("%s is now at version %s.", self.name, current.version)
        return True

    def facts(self) -> LeagueFacts:
        agent, version = self.current
        return LeagueFacts(
            name=self.name,
            game=self.game.spec,
            version=version,
            members=agent.league.members,
            counters=agent.counters,
            games=agent.league.games,
            learner_steps=agent.league.learner_steps,
            hidden_information=isinstance(self.game, HiddenGame),
            players=list(self.game.seat_names),
            max_payoff=self.game.max_payoff,
            stack=stack_of(self.game),
            stacks=agent.stacks,
            big_blind=big_blind_of(self.game),
            rules=list(agent.selector_rules),
            default_simulations=self.default_simulations,
            max_simulations=self.max_simulations,
            batch_simulations=self.batch_simulations,
            max_analysis_simulations=self.max_analysis_simulations,
            stale=self.is_stale,
        )


class Catalog:
    def __init__(self, sources: Sequence[Source], settings: ServiceSettings) -> None:
        self.leagues = [Served(source, settings) for source in sources]
        games = [served.game.name for served in self.leagues]
        self._by_name = {s.game.name: s for s in self.leagues if games.count(s.game.name) == 1}
        self._by_name |= {served.alias.lower(): served for served in self.leagues if served.alias}
        self._by_name |= {served.name.lower(): served for served in self.leagues}

    def find(self, name: str | None) -> Served:
        if name is None and len(self.leagues) == 1:
            return self.leagues[0]
        if name is not None and name.lower() in self._by_name:
            return self._by_name[name.lower()]
        names = ", ".join(served.name for served in self.leagues)
        if name is None:
            raise Refusal(422, f"several leagues are served; set `league` to one of: {names}")
        raise Refusal(404, f"no league is named '{name}'; choose from: {names}")
