"""An accumulator network under alpha-beta search, alone or as a team that shares one table."""

from dataclasses import replace

import numpy as np

from league.nets.accumulator.weights import DRAW, TILT, VALUE, AccumulatorWeights
from league.population.joining import parts_of
from league.population.league import League
from league.recipes.alphabeta.config import AlphaBetaConfig
from league.search.alphabeta.positions import (
    NODES_PER_SIMULATION,
    SIMULATIONS_PER_SLICE,
    AlphaBetaSearch,
    Member,
    one_ply_policy,
)
from league.search.alphabeta.workers import rules_of
from league.search.interface import (
    ALL_LINES,
    JOINT,
    Credit,
    JointSearch,
    Predictor,
    Ranges,
    Scope,
    Search,
    Searcher,
)
from league.search.roots import Roots
from league_base.arrays import Array, Doubles, Floats, Ints, States
from league_envs.core.game import PAD

_ROWS_AT_ONCE = 256  # Each has about 2 MB of histories and frames.
_JUDGED_LINES = 4


class AccumulatorValues(Predictor):
    predicts_draws = True

    def __init__(self, league: League, sharpness: float) -> None:
        super().__init__(league.game, league.members)
        self._sharpness = sharpness
        self.parts = [
            AccumulatorWeights.of(
                rules_of(self.game), part.config.network.width, part.members, part.weights
            )
            for part in parts_of(league)
        ]

    def for_turns(self, states: States, is_own_turn: Array | bool) -> Floats:
        """[B, M] each member's value for the side to move, which may be its opponent."""
        outputs = np.concatenate([part.outputs(states) for part in self.parts], axis=1)
        signs = np.where(is_own_turn, 1, -1).reshape(-1, 1)
        scores = outputs[:, :, VALUE] + signs * outputs[:, :, TILT]
        return np.tanh(self._sharpness * scores).astype(np.float32)

    def values(self, states: States, members: Ints) -> Floats:
        return self.for_turns(states, True)[np.arange(len(states)), members]

    def policies(self, states: States) -> Floats:
        legal, game = self.game.legal(states), self.game
        rows, slots = np.nonzero(legal != PAD)
        children = game.step(states[rows], legal[rows, slots])
        payoffs = game.payoff(children) * (1 - 2 * game.player(states)[rows]) / game.max_payoff
        values = np.zeros((len(states), self.members, legal.shape[1]))
        is_over = game.player(children)[:, None] < 0
        values[rows, :, slots] = np.where(
            is_over, payoffs[:, None], -self.for_turns(children, False)
        )
        return one_ply_policy(values, legal[:, None] != PAD)

    def draw_chances(self, states: States) -> Doubles:
        main = self.parts[0].outputs(states)[:, 0].astype(np.float64)
        undecided = 1 - np.abs(np.tanh(self._sharpness * main[:, VALUE]))
        return undecided * (1 + np.tanh(main[:, DRAW] / 2)) / 2


class AlphaBetaSearcher(Searcher):
    section = "alphabeta"
    rules = JOINT, "visit", "value", "lcb", "gap"
    advice_simulations, max_served_simulations, max_simulations = 32_000, 400_000, 2_000_000_000
    simulations_at_once, simulations_per_slice = 400_000, SIMULATIONS_PER_SLICE
    nodes_per_simulation = NODES_PER_SIMULATION
    network: AccumulatorValues
    settings: AlphaBetaConfig

    def __init__(self, league: League) -> None:
        self.settings = league.config.section(self.section, AlphaBetaConfig)
        super().__init__(league, AccumulatorValues(league, self.settings.sharpness))
        self.sharpness = self.settings.sharpness
        networks = [part.quantised() for part in self.network.parts]
        self._members = [Member(each, n) for each in networks for n in range(len(each.scales))]

    def begin(self, states: States, members: Ints, seeds: Array | None, scope: Scope) -> Search:
        noise = [None] * len(states) if seeds is None else seeds.tolist()
        threads = scope.threads if len(states) == 1 else 1
        teams = [
            [self._members[member]._replace(seed=seed)] * threads
            for member, seed in zip(members.tolist(), noise, strict=True)
        ]
        return AlphaBetaSearch(self.game, states, teams, self._kept(scope), self.settings)

    def begin_jointly(self, states: States, members: list[int], scope: Scope) -> JointSearch:
        team = [self._members[members[at % len(members)]] for at in range(scope.threads)]
        return _SharedTable(self, states, [team] * len(states), self._kept(scope), members)

    def tuning_ranges(self, is_joint: bool) -> Ranges:
        margin, reduction = self.settings.margin, self.settings.reduction
        return {"margin": (margin / 2, 2 * margin), "reduction": (reduction / 2, 2 * reduction)}

    def positions_at_once(self, simulations: int) -> int:
        return min(super().positions_at_once(simulations), _ROWS_AT_ONCE // self.league.members)

    def _kept(self, scope: Scope) -> Scope:
        return scope if self.settings.keep_tree else replace(scope, earlier=None)


class _SharedTable(AlphaBetaSearch, JointSearch):
    """Each thread is a member. One that has no thread judges where the best lines end."""

    def __init__(
        self,
        searcher: AlphaBetaSearcher,
        states: States,
        teams: list[list[Member]],
        scope: Scope,
        members: list[int],
    ) -> None:
        super().__init__(searcher.game, states, teams, scope, searcher.settings)
        self._network, self._heard = searcher.network, members
        self._judged = _JUDGED_LINES if scope.lines == ALL_LINES else 1

    def credit(self, roots: Roots) -> Credit:
        count, best = len(self._heard), roots.best_slots()
        proposals, places = best[:, None].repeat(count, axis=1), np.zeros(len(best), int)
        for at, row in enumerate(self.rows):
            if self._judged > 1 and not roots.is_solved[at]:
                proposals[at] = self._judge(at, roots.rows(slice(at, at + 1)))
            slots = np.flatnonzero(roots.is_allowed[at])
            for place, thread in enumerate(row.threads[:count]):
                proposals[at, place] = slots[thread.scores.argmax()]
            places[at] = row.threads.index(row.leader) % count
            proposals[at, places[at]] = best[at]
        return Credit(places, proposals)

    def _judge(self, at: int, roots: Roots) -> Array:
        """[K] each line's value, moved by how far the member differs from main at its end."""
        game, slots = self._network.game, np.argsort(-roots.ranking()[0])[: self._judged]
        slots = slots[roots.is_allowed[0, slots]]
        lines, ends = self.lines(np.full(len(slots), at), slots), self.states[[at] * len(slots)]
        for moves in lines.T[: (lines != PAD).sum(axis=1).max()]:
            ends[moves != PAD] = game.step(ends[moves != PAD], moves[moves != PAD])
        is_own_turn = (lines != PAD).sum(axis=1) % 2 == 0
        values = self._network.for_turns(ends, is_own_turn)[:, self._heard]
        signs = (2 * is_own_turn - 1) * (game.player(ends) >= 0) * (roots.proof[0, slots] == 0)
        return slots[(roots.values[0, slots] + signs * (values.T - values[:, 0])).argmax(axis=1)]

    def reason(self, credit: Credit, row: int, names: list[str]) -> str:
        threads, name = self.rows[row].threads, names[credit.places[row]]
        depth = max(1, self.rows[row].leader.worker["finished_depth"])
        how = f", with {len(threads)} threads sharing one table" if len(threads) > 1 else ""
        agreeing = int((credit.proposals[row] == credit.proposals[row, credit.places[row]]).sum())
        return (
            f"{name.capitalize()} searched to depth {depth}{how}. "
            f"Of the {len(names)} members, {agreeing} would play this move."
        )
