"""Turning the names of a match's players, and their settings, into players."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from league.api.loading import LeagueSource, name_of, open_league
from league.api.plugins import named_rule, named_search
from league.api.stacks import StackLike, read_stack
from league.evaluation.matches.gtp import GtpPlayer
from league.evaluation.matches.players import Player
from league.evaluation.matches.teams import LeaguePlayer
from league.evaluation.matches.uci import UciPlayer
from league.population.league import League
from league.recipes.baselines import BASELINES, Baseline, baseline_player
from league.recipes.holdem.stakes import at_stakes, check_stakes, depth_of, with_stack
from league.recipes.registry import agent_for
from league_base.errors import suggest
from league_envs import Game, InputError, make_game

_ENGINES = {"uci": (UciPlayer, "chess"), "gtp": (GtpPlayer, "go")}
_LEAGUE_SETTINGS = ("member", "simulations", "rule")


class PlayerSpec:
    """A player that has been named and checked, but not started."""

    def __init__(
        self,
        source: LeagueSource,
        settings: Mapping[str, object] | None,
        league_defaults: Mapping[str, object],
    ) -> None:
        spec = name_of(source)
        prefix, _, self._command = spec.partition(":")
        self._spec, self._engine = spec, _ENGINES.get(prefix.lower()) if ":" in spec else None
        is_league = not self._engine and spec.lower() not in BASELINES
        self.league = open_league(source) if is_league else None
        self._settings = {
            key.strip().lower(): " ".join(str(value).split())
            for given in (league_defaults if is_league else {}, settings or {})
            for key, value in given.items()
            if value is not None
        }
        baseline = BASELINES.get(spec.lower())  # A league's search checks its own settings.
        for key in self._settings:
            if not re.fullmatch(r"[ -~]+", key):
                raise InputError(f"{key!r} is not the name of a setting")
            if baseline and key not in baseline.settings:
                raise InputError(
                    f"{spec} has no setting '{key}'. {suggest(key, baseline.settings)}"
                )

    @property
    def usual_game(self) -> str | None:
        return (
            self._engine[1]
            if self._engine
            else BASELINES.get(self._spec.lower(), Baseline()).usual_game
        )

    def player(self, game: Game, timeout: float, rng: np.random.Generator) -> Player:
        if self._engine:
            return self._engine[0](game, self._command, self._settings, timeout)
        if self.league is None:
            return self._baseline(game, rng)
        simulations, member = self._whole_number("simulations"), self._whole_number("member")
        rule = named_rule(self._settings.get("rule"))
        search = {k: v for k, v in self._settings.items() if k not in _LEAGUE_SETTINGS}
        agent = agent_for(at_stakes(self.league, game))
        if game.spec != self.league.game.spec:  # Its specialists know only its own game's openings.
            rule = agent.check_rule(rule)
        try:
            agent = agent.with_search(named_search(search))
        except InputError:
            for key in search:
                if get_close_matches(key, _LEAGUE_SETTINGS, cutoff=0.75):
                    remedy = suggest(key, _LEAGUE_SETTINGS)
                    raise InputError(f"{self._spec} has no setting '{key}'. {remedy}") from None
            raise
        return LeaguePlayer(agent, simulations, rule, member, rng)

    def label(self, player: Player) -> str:
        settings = (f"{key}={value}" for key, value in self._settings.items())
        return " ".join([self._spec if self.league else player.name, *settings])

    def _baseline(self, game: Game, rng: np.random.Generator) -> Player:
        name = self._spec.lower()
        given = {"simulations": self._whole_number("simulations"), "seconds": self._seconds()}
        return baseline_player(game, name, rng, **{k: given[k] for k in BASELINES[name].settings})

    def _seconds(self) -> float | None:
        text = self._settings.get("seconds")
        if text is not None and not re.fullmatch(r"[0-9]{0,9}\.?[0-9]+(e-[0-9]{1,2})?", text):
            raise InputError(f"seconds is a number above 0, such as 0.5, not '{text}'")
        return None if text is None else float(text)

    def _whole_number(self, key: str) -> int | None:
        text = self._settings.get(key)
        if text is not None and not re.fullmatch(r"-?[0-9]{1,18}", text):
            raise InputError(f"{key} is a whole number, not '{text}'")
        return None if text is None else int(text)


def agreed_game(players: Sequence[PlayerSpec], spec: str | None, stack: StackLike = None) -> Game:
    """The game that is asked for, or the leagues' own, or the one that the other players play."""
    asked = [make_game(spec)] if spec else []  # First, since naming a user's file trusts it.
    leagues = [player.league for player in players if player.league]
    games = [league.game for league in leagues]
    usual = next((player.usual_game for player in players if player.usual_game), None)
    if stack is not None:
        if spec and re.search(r"[:,]\s*stack\s*=", spec, re.IGNORECASE):
            raise InputError(f"the game {spec} names its stacks; give either those or a stack")
        depth = read_stack(stack, *map(agent_for, leagues))
        assert depth is not None
        asked = [with_stack([*asked, *games, make_game(usual or "holdem")][0], depth)]
    if asked and all(_plays(league, asked[0]) for league in leagues):
        return asked[0]
    games += asked
    if len({game.spec for game in games}) > 1:
        names = " and ".join(dict.fromkeys(game.spec for game in games))
        raise InputError(f"a match is of one game, but this one names {names}")
    if games:
        return games[0]
    if usual is None:
        raise InputError("neither player implies a game; name it, as in --game connect-four")
    return make_game(usual)


def _plays(league: League, game: Game) -> bool:
    """Hold'em that the league does not cover is refused here, where the reason is known."""
    if game.is_variant_of(league.game):
        return True
    if not (depth_of(game) and depth_of(league.game)):
        return False
    check_stakes(agent_for(league), game)
    return True
