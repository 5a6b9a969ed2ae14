"""Scotland Yard at full size, as search sees it."""

from itertools import pairwise

import numpy as np
import pytest
import torch

from league.agents.requests import Position
from league.api.play.loaded_league import LoadedLeague
from league.nets.weights import load_weights
from league.recipes.registry import agent_for
from league.recipes.scotland_yard.network import ScotlandYardNet
from league.recipes.scotland_yard.selfplay import Step, corrected
from league.search.gtcfr.evaluator import Queries
from league_envs.core.game import PAD
from league_envs.core.table import open_table, sample_rows
from league_envs.games.scotland_yard.features import station_features
from league_envs.games.scotland_yard.rules import ROUND, STATIONS, TURN
from support.gtcfr import random_league
from support.leagues import random_states

LEAGUE = random_league("scotland-yard")
TEAM = agent_for(LEAGUE)
GAME, RULES = TEAM.game, TEAM.rules
STATES = np.concatenate([random_states(GAME, 3, plies, plies) for plies in (0, 7, 12, 40, 99)])


def beliefs_over(states):
    reach = np.random.default_rng(0).random((len(states), 2, 199)) * GAME.possible(states)
    return reach / reach.sum(axis=2, keepdims=True)


def test_each_hand_s_actions_are_the_game_s_under_other_numbers():
    for state in STATES:
        whole, searched = GAME.moves(state[None]), RULES.moves(state[None])
        for private in np.unique(whole.private):
            real, own = RULES.real_actions(state, private), whole.private == private
            kept = searched.private == private
            ends = dict(zip(whole.action[own], whole.next_private[own], strict=True))
            assert [ends[a] for a in real[searched.action[kept]]] == list(
                searched.next_private[kept]
            )
            assert np.count_nonzero(real != PAD) == kept.sum()
            assert set(ends.values()) == set(searched.next_private[kept])
            is_surfacing = state[TURN] == 0 and GAME.layout.surfaces[state[ROUND]]
            assert is_surfacing or kept.sum() == own.sum()


def hops_from(start, transports):
    hops, frontier = {start: 0}, [start]
    for here in frontier:
        for link in range(GAME.first[here], GAME.first[here + 1]):
            if GAME.transport[link] in transports and GAME.destination[link] not in hops:
                hops[GAME.destination[link]] = hops[here] + 1
                frontier.append(GAME.destination[link])
    return np.array([min(hops.get(station, 7), 7) for station in range(199)])


def test_station_features_count_detectives_and_safe_exits():
    beliefs = beliefs_over(STATES)[:, 0].copy()
    first, stations, features = station_features(RULES.layout, RULES.atlas, STATES, beliefs)
    for state, belief, (low, high) in zip(STATES, beliefs, pairwise(first), strict=True):
        assert stations[low:high].tolist() == np.flatnonzero(belief).tolist()
        purses = state[GAME.layout.tickets : GAME.layout.doubles].reshape(6, 4)[1:, :3]
        places = zip(state[STATIONS : STATIONS + 5], purses, strict=True)
        hops = np.array([hops_from(here, np.flatnonzero(purse)) for here, purse in places])
        is_due = (np.arange(1, 6) >= state[TURN]) & (state[TURN] > 0)
        near = (hops - is_due[:, None]).min(axis=0)
        for station, row in zip(stations[low:high], features[low:high], strict=True):
            moved = np.bincount(hops[~is_due, station], minlength=8)[:5]
            due = np.bincount(hops[is_due, station], minlength=8)[:6]
            assert row[3:14].tolist() == [*moved, *due]
            exits = list(set(GAME.destination[GAME.first[station] : GAME.first[station + 1]]))
            safe = [(near[exits] >= least).sum() for least in range(1, 5)]
            np.testing.assert_allclose(row[19:23], np.sqrt(safe) / 2, rtol=1e-5)
            assert row[0] == pytest.approx(belief[station], abs=1e-6)


def test_the_search_computes_what_the_learner_s_network_does():
    beliefs, members = beliefs_over(STATES), np.arange(len(STATES), dtype=np.int32) % 3
    public, own = RULES.observe(STATES), beliefs[:, 0].copy()
    facts = GAME.player(STATES), public, GAME.at_stake(STATES), members
    evs = TEAM.search.evaluator.evs(Queries(STATES, *facts, beliefs, None))
    first, stations, features = station_features(RULES.layout, RULES.atlas, STATES, own)
    owners = np.repeat(np.arange(len(STATES)), np.diff(first))
    network = ScotlandYardNet(RULES, LEAGUE.config.network, LEAGUE.members)
    load_weights(network, LEAGUE.weights)
    inputs = public, members, owners, features, own[owners, stations].astype(np.float32)
    with torch.no_grad():
        expected = network(*map(torch.tensor, inputs))
    assert expected.std() > 0.05
    np.testing.assert_allclose(evs[owners, 0, stations], expected, atol=1e-4)
    np.testing.assert_allclose((evs * beliefs).sum(axis=(1, 2)), 0, atol=1e-6)


def test_the_true_station_always_has_positive_belief():
    """Mr X moves at random, so the detectives' picture of him is always wrong."""
    rng, memory, asked = np.random.default_rng(1), {}, 0
    table = open_table(GAME, 3, rng)
    while len(live := np.flatnonzero(table.player() >= 0)):
        if len(rows := np.flatnonzero(table.player() == 1)):
            questions = [Position(table.states[r], tuple(table.branches[r]), 0) for r in rows]
            decisions = TEAM.solve(questions, [0] * len(rows), 1, memory=memory)
            for row, decision in zip(rows, decisions, strict=True):
                assert decision.beliefs[0, table.privates[row, 0]] > 0
                asked += 1
        table.play(sample_rows(table.action_mask()[live], rng), live)
    assert asked > 100


def test_the_detectives_advice_holds_their_belief(cli):
    state, moves = GAME.initial()[0], []
    for _ in range(5):
        moves.append(next(iter(GAME.legal_moves(state))))
        state = GAME.replay(moves=moves)
    team, after = LoadedLeague(LEAGUE), GAME.replay(moves=[*moves, "taxi"])
    advice = team.advise([*moves, "taxi"], simulations=2)
    suspects = np.flatnonzero(GAME.possible(after[None])[0, 0]) + 1
    assert sorted(map(int, advice.belief)) == suspects.tolist()
    assert sum(advice.belief.values()) == pytest.approx(1) and min(advice.belief.values()) > 0
    assert advice.move in GAME.legal_moves(after)
    start = int(GAME.possible(state[None])[0, 0].argmax())
    own = team.advise(moves, hand=str(start + 1), simulations=2)
    assert own.belief is None and own.move in GAME.private_actions(state, start)
    text = cli("advise", "untrained:scotland-yard", "--moves", " ".join([*moves, "taxi"])).out
    assert "Mr X is at" in text


def test_later_searches_correct_earlier_ones():
    """Station 0 rides to 1, where a search expected 0.2; the next search found 0.5, and so on."""

    def step(evs, expected, source, target, share):
        sample = {"evs": np.float16([evs])}
        return Step(sample, np.array(expected), *map(np.array, ([source], [target], [share])))

    steps = [
        step([0.25, 0], [0, 0.25], 0, 1, 0.5),
        step([0, 0.5], [0.5, 0], 1, 0, 1.0),
        step([1, 0], [1, 0], 0, 0, 1.0),
    ]
    assert corrected(steps, 1)["evs"].tolist() == [[0.625, 0], [0, 1], [1, 0]]
    assert corrected(steps, 0.5)["evs"].tolist() == [[0.375, 0], [0, 0.75], [1, 0]]
    assert corrected(steps, 0)["evs"].tolist() == [[0.25, 0], [0, 0.5], [1, 0]]
