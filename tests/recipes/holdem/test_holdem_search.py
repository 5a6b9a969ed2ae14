"""Hold'em as search sees it: groups, bet sizes, the network and re-solving."""

import numpy as np
import pytest
import torch

import league
from league.api.play.loaded_league import LoadedLeague
from league.nets.weights import load_weights
from league.recipes.holdem.network import HoldemNet
from league.recipes.holdem.recipe import HoldemRecipe
from league.recipes.holdem.samples import deal_samples, search_samples
from league.recipes.presets import resolve_config
from league.recipes.registry import agent_for
from league.recipes.student_of_games.samples import TABLE
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.evaluator import Queries
from league.search.gtcfr.following import carried
from league_envs import CHANCE, InputError, make_game
from league_envs.core.game import PAD
from league_envs.games.holdem.betting import BOARD, RAISE
from league_envs.games.holdem.buckets import buckets_of, runouts
from league_envs.games.holdem.cards import HAND_BITS, hand_of, parse_cards
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.evaluator import strengths
from league_envs.games.holdem.searched import SearchedHoldem
from support.gtcfr import random_league

LEAGUE = random_league("holdem", network={"width": 32})
TEAM = agent_for(LEAGUE)
GAME, RULES = TEAM.game, TEAM.rules
TURN = "r300c/AsKd7h/cr900c/6h"
RIVER = f"{TURN}/cc/2s"
APART = HAND_BITS[:, None] & HAND_BITS == 0


def hand(text):
    return hand_of(*parse_cards(text))


def ranged(*lines, seed=0):
    states = np.stack([GAME.replay(moves=line) for line in lines])
    reach = np.random.default_rng(seed).random((len(lines), 2, 1326)) ** 3 * GAME.possible(states)
    return Roots.known(states, reach / reach.sum(axis=2, keepdims=True), 1)


def queries_of(roots):
    states = roots.states
    facts = RULES.player(states), RULES.observe(states), RULES.at_stake(states), roots.members
    return Queries(states, *facts, roots.beliefs, RULES.compatible(states, roots.beliefs))


@pytest.mark.parametrize("line", [TURN, RIVER])
def test_a_boards_buckets_equal_the_sum_over_all_pairs_and_rivers(line):
    board = int(GAME.replay(moves=line)[BOARD])
    buckets, some = buckets_of(board, 48, 98), np.arange(0, 1326, 13)
    wins, meetings = np.zeros((2, len(some), 1326))
    for full in runouts(board):
        power, is_live = strengths(HAND_BITS | full), HAND_BITS & full == 0
        meets = APART[some] * is_live * is_live[some, None]
        wins, meetings = wins + np.sign(power[some, None] - power) * meets, meetings + meets
    members = (buckets.group == np.arange(48)[:, None]) & (HAND_BITS & board == 0)
    slow = members @ (wins / np.maximum(meetings, 1)).T / members.sum(axis=1).clip(1)[:, None]
    np.testing.assert_allclose(buckets.edge[:, some], slow, atol=1e-5)


@pytest.mark.parametrize(("cards", "equity"), [("AsAd", 0.852), ("AsKs", 0.670), ("7s2d", 0.346)])
def test_an_all_in_before_the_flop_has_the_published_equity(cards, equity):
    ending = GAME.replay(moves="r20000c")[None], np.ones((1, 2, 1326))
    won = (RULES.terminal_values(*ending) / RULES.compatible(*ending))[0, 0, hand(cards)]
    assert 0.5 + won / 40_000 == pytest.approx(equity, abs=0.012)


@pytest.mark.parametrize("stack", ["100/250", "150", "201", "450/300", "1200", "20000/900"])
def test_abstract_bets_are_legal_and_distinct(stack):
    game, rng = make_game(f"holdem:stack={stack}"), np.random.default_rng(0)
    rules = SearchedHoldem(game, HoldemConfig(bets=(0.01, 0.3, 0.33, 1, 5), raises=(0.5, 0.6)))
    decisions = 0
    for _ in range(30):
        state = game.initial()
        while (player := rules.player(state)[0]) >= CHANCE:
            whole = searched = game.legal(state)[0]
            if player != CHANCE:
                state = rules.offer(state, rules.odd_branches(state, rng.random(1)))
                searched, decisions = rules.legal(state)[0], decisions + 1
            searched = searched[searched != PAD]
            assert len(set(searched)) == len(searched) and np.isin(searched, whole).all()
            assert set(whole[(whole != PAD) & (whole < RAISE)]) <= set(searched)
            state = game.step(state, rng.choice(searched, 1))
    assert decisions >= 30


@pytest.mark.parametrize("rules", [GAME, RULES])
def test_bets_of_different_sizes_give_different_inputs(rules):
    state = GAME.replay(moves="r300c/AsKd7h")[None]
    raises = GAME.legal(state)[0, 1:19_602]
    assert (raises[0], raises[-1]) == (RAISE + 400, RAISE + 20_000)
    features = rules.observe(GAME.step(state.repeat(len(raises), axis=0), raises))
    assert len(np.unique(features, axis=0)) == len(raises)


def test_the_learner_s_network_has_no_loss_on_the_search_s_own_answers():
    """So the two compute one function, and a sample's sums stand for all of its hands."""
    roots, evaluator = ranged("r250", TURN, f"{RIVER}/r1500"), TEAM.search.evaluator
    queries, solution = queries_of(roots), TEAM.search.search(roots, 1)
    evs, odds = evaluator.evs(queries), np.exp(evaluator.logits(queries))
    answers = solution._replace(beliefs=roots.beliefs, evs=evs, policy=odds)
    samples = search_samples(RULES, roots, answers)
    network = HoldemNet(RULES, LEAGUE.config.network, LEAGUE.members)
    load_weights(network, LEAGUE.weights)
    batch = {name: torch.tensor(column).float() for name, column in samples.items()}
    with torch.no_grad():
        level, slope, logits = network(*map(batch.get, ("features", "member", "shares", "centres")))
    is_used, is_spread = batch["weight"] > 0, batch["lead_variance"] > 1e-3
    shifts = level + slope * batch["lead"] - batch["evs"]
    for shift, used in zip(shifts, is_used, strict=True):  # The search makes the sum 0.
        np.testing.assert_allclose(shift[used], shift[used].mean(), atol=0.01)
    fitted = batch["covariance"] / batch["lead_variance"]
    assert is_spread.sum() > 10
    np.testing.assert_allclose(fitted[is_spread], slope[is_spread], atol=0.02)
    np.testing.assert_allclose(logits.softmax(2)[0, 0], batch["policy"][0, 0], atol=0.01)
    expected = (evs * roots.beliefs * queries.compatible).sum(axis=2)
    np.testing.assert_allclose(expected[:, 0], -expected[:, 1], atol=1e-6)
    losses = HoldemRecipe(resolve_config({"game": "holdem"})).losses(
        network, {TABLE: {name: torch.tensor(column) for name, column in samples.items()}}
    )
    assert losses["value"] < shifts[is_used].square().max()


def test_sampled_deals_are_right_in_the_mean():
    """If the river is checked down, the worth before it is the mean showdown after it."""
    before = ranged(f"{TURN}/cc")
    cards = GAME.legal(before.states)[0, :48]
    many = before.take(np.zeros(48, int))
    after = carried(RULES, many, cards)
    endings = np.stack([GAME.after(GAME.after(state, 1), 1) for state in after.states])
    met = GAME.compatible(endings, after.beliefs)
    evs = GAME.terminal_values(endings, after.beliefs) / np.maximum(met, 1e-12)
    solution = TEAM.search.search(after.take([0]), 1)
    solution = solution._replace(evs=evs, policy=solution.policy.repeat(48, axis=0))
    samples = deal_samples(RULES, many, after, solution)
    weight, sampled = (samples[name].astype(float) for name in ("weight", "evs"))
    cfv = GAME.terminal_values(endings, many.beliefs * GAME.possible(endings)).sum(axis=0) / 44
    members = buckets_of(int(before.states[0, BOARD]), 48, 98).group[:, None] == np.arange(48)
    met = GAME.compatible(before.states, before.beliefs)[0] @ members
    mean = (weight * sampled).sum(axis=0) / weight.sum(axis=0).clip(1e-9)
    np.testing.assert_allclose(mean, cfv @ members / 900 / met.clip(1e-9), atol=0.02)
    assert np.median(sampled.std(axis=0)) < 0.01  # The river's luck is gone.


def test_a_river_search_agrees_with_the_spot_solver():
    roots = Roots.fresh(RULES, GAME.replay(moves=RIVER)[None])
    rules = {"bets": [1], "raises": [1], "max_raises": 2, "all_in": 0}
    search = agent_for(random_league("holdem", holdem=rules, network={"width": 8})).search
    solution = search.search(roots, 300)
    deals = solution.beliefs * GAME.compatible(roots.states, solution.beliefs)
    value = (solution.evs * deals)[0, 0].sum() / deals[0, 0].sum()
    sizes = {"bets": [1], "raises": [1], "max_raises": 1}
    spot = league.solve_spot("AsKd7h6h2s", pot=1800, **sizes, target="0.05%")
    assert value == pytest.approx(spot.value, abs=3)


def test_an_opposing_bet_is_solved_at_its_true_size():
    """A full house that loses to quads alone wins the bet that was made, whatever its size."""
    team, line = LoadedLeague(LEAGUE), "cc/KsKd7h/cc/7s/cc/2c"
    for total in 217, 1033, 19_999:
        advice = team.advise(f"{line}/r{total}", hand="KhKc", simulations=24, member=0)
        values = {candidate.move: candidate.value for candidate in advice.candidates}
        assert values["c"] == pytest.approx(total) and values["f"] == pytest.approx(-100)
        assert f"r{min(3 * total, 20_000)}" in values


def test_allowed_moves_must_be_among_the_sizes():
    team, ask = LoadedLeague(LEAGUE), {"hand": "7s2d", "simulations": 4, "member": 0}
    assert team.advise(allowed="r300", **ask).move == "r300"
    with pytest.raises(InputError, match="does not weigh r333; allow some of f c "):
        team.advise(allowed="c r333", **ask)
