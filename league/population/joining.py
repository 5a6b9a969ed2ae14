"""Several leagues of one game as one. Each keeps its own network, as a part."""

from collections.abc import Sequence

import numpy as np

from league.population.config import LeagueConfig
from league.population.diversity import IntrinsicReward, intrinsic_reward
from league.population.league import League
from league.population.mixture_weights import MixtureWeights
from league.population.payoff_table import PayoffTable
from league.population.roles import MAIN
from league_base.arrays import Array, Doubles
from league_base.errors import InputError

MAX_MEMBERS = 64


def join_leagues(leagues: Sequence[League]) -> League:
    """The members come in order. The settings of search and of the selector are the first's."""
    parts = [part for league in leagues for part in parts_of(league)]
    if len(games := dict.fromkeys(part.config.game for part in parts)) > 1:
        raise InputError(f"only leagues of one game can be joined, not of {' and '.join(games)}")
    if (members := sum(part.members for part in parts)) > MAX_MEMBERS:
        raise InputError(f"a league has at most {MAX_MEMBERS} members, and these have {members}")
    values, name = parts[0].config.league_values(), parts[0].game.name
    if any(part.config.league_values().get(name) != values.get(name) for part in parts):
        raise InputError(f"these leagues differ in their '{name}' settings; train them alike")
    values["population"] |= {"members": members, "roles": _roles(parts)}
    values["network"]["draws"] = all(part.config.network.draws for part in parts)
    values["play"]["style"] = 0  # Members were never kept apart from those of other parts.
    return League(
        LeagueConfig.parse(values),
        {f"{at}/{name}": w for at, part in enumerate(parts) for name, w in part.weights.items()},
        _standings(parts),
        sum(part.games for part in parts),
        sum(part.learner_steps for part in parts),
        mixture_weights=_mixture_weights(leagues),
        parts=tuple(part.config for part in parts),
    )


def parts_of(league: League) -> list[League]:
    """A league that was never joined is its own one part."""
    if not league.parts:
        return [league]
    parts, start = [], 0
    for at, config in enumerate(league.parts):
        prefix, own = f"{at}/", slice(start, start := start + config.population.members)
        weights = {
            n.removeprefix(prefix): w for n, w in league.weights.items() if n.startswith(prefix)
        }
        standings = {
            name: table[own, own] if name.startswith("payoff") else table[own]
            for name, table in league.standings.items()
        }
        counts = (league.games, league.learner_steps) if at == 0 else (0, 0)  # Only sums are kept.
        parts.append(League(config, weights, standings, *counts))
    if start != league.members or any(c.game != league.config.game for c in league.parts):
        raise InputError("this league's parts do not make up the whole; join them again")
    return parts


def rewards_as_trained(league: League, occupancy: Doubles) -> IntrinsicReward:
    """A member was kept apart from those of its own part alone."""
    populations = [config.population for config in league.parts or [league.config]]
    shares = np.split(occupancy, np.cumsum([each.members for each in populations])[:-1])
    rewards = map(intrinsic_reward, shares, populations)
    return IntrinsicReward(*map(np.concatenate, zip(*rewards, strict=True)))


def _roles(parts: list[League]) -> list[dict]:
    each = [part.config.population.member_roles for part in parts]
    filled = (roles or [MAIN] * part.members for roles, part in zip(each, parts, strict=True))
    return [role.model_dump() for roles in filled for role in roles] if any(each) else []


def _mixture_weights(leagues: Sequence[League]) -> MixtureWeights:
    """Each league has an equal say, which it shares among its members as it did."""
    each = [
        league.mixture_weights
        or MixtureWeights.by_roles(league.config.population.member_roles, league.members)
        for league in leagues
    ]
    policy, value = (np.hstack([own[at] for own in each]) / len(each) for at in (1, 2))
    return MixtureWeights.of(np.mean([own.bounds for own in each], axis=0), policy, value)


def _standings(parts: list[League]) -> dict[str, Array]:
    """Members of different parts have played no games. Other features cannot be compared."""
    features = {part.config.population.diversity_features for part in parts}
    if len(features) > 1 and parts[0].config.search.method == "gtcfr":
        raise InputError("GT-CFR members play by their diversity features, so these must agree")
    if len(features) > 1 or not any(part.standings for part in parts):
        return {}
    from scipy.linalg import block_diag

    game = parts[0].config.with_diversity(parts[0].game)
    own = [part.standings or PayoffTable(game, part.config.population).arrays() for part in parts]
    tables = {name: [standings[name] for standings in own] for name in own[0]}
    return {
        name: block_diag(*each) if name.startswith("payoff") else np.concatenate(each)
        for name, each in tables.items()
    }
