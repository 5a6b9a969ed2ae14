"""Counter-strategies in poker, and the selector that picks one between hands."""

import io
import json
from functools import cache
from itertools import repeat

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

import league
from league.agents.poker.counter_selector import CounterSelector
from league.agents.poker.opponent_models import log_likelihoods
from league.agents.requests import SeenHand
from league.api.loading import open_league
from league.evaluation.books import Opening
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.players import RandomPlayer
from league.evaluation.matches.teams import LeaguePlayer
from league.population.joining import join_leagues
from league.recipes.presets import resolve_config
from league.recipes.registry import agent_for, recipe_for
from league.recipes.student_of_games.exploitability import as_profile
from league.search.gtcfr.resolving import compose_policy
from league.solvers.sequence_form.unroll import unroll
from league_envs import InputError
from support.gtcfr import public_tree, random_league, saved

FICKLE = {"counters": {"odds": 1.5, "memory": 3}}  # The member changes at most reviews.
STATION = [{"seat": 0, "hand": "Ks", "moves": "rc/Qh/rc", "shown": "Js"}] * 12


@cache
def shipped():
    return agent_for(open_league("builtin:leduc"))


def policy_of(agent, member, simulations):
    tree = public_tree(agent.game.spec)
    return compose_policy(agent.searcher(member), tree, (member, member), simulations)


def kind_policy(agent, member):
    tree, model = public_tree(agent.game.spec), agent.counter_selector.model(member)
    policy, ranges = tree.uniform(), {0: tree.game.prior()}
    for node, mover in enumerate(tree.nodes.player[: tree.forest.num_nodes]):
        if mover >= 0:
            flawed, sound = model.policies(tree.nodes.state[node, None], ranges[node][None])
            np.testing.assert_allclose(flawed.sum(axis=2), 1)
        for edge in range(tree.nodes.first[node], tree.nodes.last[node]):
            after = ranges[tree.edges.child[edge]] = ranges[node].copy()
            if mover >= 0:
                after[mover] *= sound[0, :, tree.edges.branch[edge]]
                policy[edge] = flawed[0, :, tree.edges.branch[edge]] * (policy[edge] > 0)
    return policy


def shortfalls(agent, member, simulations):
    """By seat: how far the member is from the LP's best blend of worst case and gain."""
    tree, unrolled = public_tree(agent.game.spec), unroll(agent.game)
    policies = policy_of(agent, member, simulations), kind_policy(agent, member)
    own, kind = (as_profile(tree, policy, unrolled) for policy in policies)
    form, chance, found = unrolled.form, agent.counter_selector.kinds[member].chance, []
    for seat in range(2):
        mine, theirs = (form.trees[s].conservation() for s in (seat, 1 - seat))
        gains, points = chance * form.gradient(seat, kind), theirs.shape[0]
        best = -linprog(
            -np.append(gains, (1 - chance) * np.eye(1, points)),
            sparse.hstack([-form.matrices[seat].T, theirs.T]),
            np.zeros(theirs.shape[1]),
            sparse.hstack([mine, sparse.csr_array((mine.shape[0], points))]),
            np.eye(1, mine.shape[0])[0],
            [(0, None)] * len(gains) + [(None, None)] * points,
        ).fun
        worst = -form.best_response(1 - seat, own)[0]
        found.append(best - gains @ form.trees[seat].flow(own[seat]) - (1 - chance) * worst)
    return found, form.exploitability(own)


def test_each_member_is_the_lp_s_restricted_response_in_kuhn():
    agent = agent_for(random_league("kuhn"))
    assert agent.counters == {"loose": 3, "tight": 4, "aggressive": 5, "passive": 6}
    for member in agent.counters.values():
        assert np.abs(shortfalls(agent, member, 300)[0]).max() < 0.001


@pytest.mark.parametrize(
    "kind",
    [
        "loose",
        *(pytest.param(k, marks=pytest.mark.extended) for k in ("tight", "aggressive", "passive")),
    ],
)
def test_the_shipped_members_are_near_the_lp_and_within_their_bound(kind):
    gaps, exploitability = shortfalls(shipped(), shipped().counters[kind], 300)
    assert max(gaps) < 0.02 and 0.03 < exploitability < 0.15


def test_a_kind_shifts_the_network_s_moves_by_its_shares():
    kinds = [{"name": "plain"}, {"name": "odd", "fold_to_call": 0.5, "call_to_raise": 0.25}]
    agent = agent_for(random_league("leduc", counters={"kinds": kinds}))
    tree, (plain, odd) = public_tree("leduc"), (kind_policy(agent, m) for m in (3, 4))
    edges = tree.forest.edges_of(np.array([tree.find([2])]))
    fold, call, bet = plain[edges]
    np.testing.assert_allclose(odd[edges], [fold / 2, fold / 2 + 0.75 * call, bet + call / 4])
    edges = tree.forest.edges_of(np.array([tree.find([2, 2])]))  # No raise is left.
    np.testing.assert_allclose(odd[edges][0], plain[edges][0] / 2)


@pytest.mark.parametrize(("moves", "shown"), [("crc/Qh/rrf", None), ("rf", None), ("rc/Js/cc", 4)])
def test_a_hand_s_likelihood_sums_over_the_cards_that_were_not_shown(moves, shown):
    agent, tree = agent_for(random_league("leduc")), public_tree("leduc")
    branches, kind = tuple(agent.game.history(None, moves)[1]), agent.counter_selector.kinds[5]
    reach = tree.reach(kind_policy(agent, 5))[tree.find(branches)]
    for seat in range(2):
        cards = [card for card in range(6) if card != 2] if shown is None else [shown]
        hand = SeenHand(seat, branches, 2, shown)
        (found,) = log_likelihoods(agent.game, agent.rules, agent.search.evaluator, [kind], hand)
        assert np.exp(found) == pytest.approx(reach[1 - seat, cards].sum())


@pytest.fixture
def told(monkeypatch):
    """The hands that the selector was given, each time."""
    calls, choose = [], CounterSelector.choose
    monkeypatch.setattr(
        CounterSelector, "choose", lambda self, hands: calls.append([*hands]) or choose(self, hands)
    )
    return calls


def against_random(agent, games):
    rng = np.random.default_rng(0)
    players = LeaguePlayer(agent, 3, None, None, rng), RandomPlayer(rng)
    played = play_games(agent.game, players, repeat(Opening("", None, ())), games, 0)
    return sorted(played, key=lambda game: game.number)


def test_in_a_match_the_selector_sees_no_card_that_was_not_shown(told):
    agent = agent_for(random_league("leduc"))
    games = against_random(agent, 40)
    assert [len(hands) for hands in told] == [10, 20, 30, 40]  # No pair of hands is split.
    for game, seen in zip(games, told[-1], strict=True):
        seat = game.number % 2
        shown = None if game.actions[-1] == "f" else game.deal[1 - seat]
        assert seen == SeenHand(seat, game.branches, game.deal[seat], shown)
    assert 0 < sum(seen.shown is None for seen in told[-1]) < 40


def test_in_a_match_one_member_plays_each_whole_hand():
    agent, tree = agent_for(random_league("leduc", **FICKLE)), public_tree("leduc")
    policies = {member: policy_of(agent, member, 3) for member in (0, *agent.counters.values())}
    players = set()
    for game in against_random(agent, 80):
        nodes = [tree.find(game.branches[:ply]) for ply in range(len(game.branches))]
        decisions = [node for node in nodes if tree.nodes.player[node] >= 0]
        fitting = set(policies)
        for node, answer in zip(decisions, game.answers, strict=True):
            if tree.nodes.player[node] == game.number % 2:
                edges, used = tree.forest.edges_of(np.array([node])), [*answer.strategy.values()]
                fitting = {m for m in fitting if np.allclose(policies[m][edges], used)}
        assert fitting
        players |= fitting if len(fitting) == 1 else set()
    assert len(players) > 2


def test_a_match_adapts_unless_a_member_is_named(cli):
    options = "builtin:leduc", "call", "--games", 40, "--simulations", 2
    assert "A's hands by member: 0: 10, loose: 30" in cli("match", *options).out
    assert "members" not in cli("match", *options, "--set-a", "member=0", "--json").json


def test_only_measured_counter_strategies_play_unasked():
    def adapts(team, rule=None):
        return LeaguePlayer(agent_for(team), 1, rule, None, np.random.default_rng(0)).adapts

    holdem, joined = random_league("holdem"), join_leagues([random_league("kuhn")] * 2)
    assert not adapts(holdem) and not adapts(joined)
    assert adapts(holdem, "adapt") and adapts(joined, "adapt")
    assert adapts(random_league("holdem", counters={"kinds": ["tight"]}))


def test_at_the_terminal_the_selector_sees_the_person_s_card_only_at_a_showdown(
    cli, monkeypatch, told, tmp_path
):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n" + "f\nc\n" * 40))
    options = "--games", 12, "--simulations", 2, "--seed", 0, "--out", tmp_path / "hands.jsonl"
    screen = cli("play", "untrained:kuhn", *options).out
    records = list(map(json.loads, (tmp_path / "hands.jsonl").read_text().splitlines()))
    assert "After 12 of 12 games" in screen and "hands by member: 0: " in screen
    for record, seen in zip(records, told[-1], strict=True):
        person = "First" if seen.seat else "Second"
        shown = None if record["moves"].endswith("f") else "JQK".index(record[f"{person}Hand"])
        assert (record[person], seen.shown) == ("Human", shown)
    assert {(seen.seat, seen.shown is None) for seen in told[-1]} >= {(0, True), (1, False)}


def test_the_selector_needs_evidence_and_returns_to_member_0_without_it():
    team = league.load("builtin:leduc")
    sound = [
        {"seat": 0, "hand": "Qs", "moves": "rf"},
        {"seat": 1, "hand": "Qs", "moves": "rc/Kh/rc", "shown": "Ks"},
        {"seat": 0, "hand": "Js", "moves": "cc/Qh/cc", "shown": "Jh"},
    ] * 67

    def advised(earlier, **options):
        return team.advise(hand="Js", simulations=4, earlier=earlier, **options)

    assert (advised(STATION[:1]).member, advised(STATION + sound).member) == (0, 0)
    assert advised(STATION[:1]).reason == "No kind of opponent is clear from 1 earlier hand."
    chosen = advised(STATION)
    assert chosen.member == team.counters["loose"] and "'loose'" in chosen.reason
    assert chosen.candidates == advised(None, member=chosen.member).candidates
    assert advised(STATION, member=1).member == 1


def test_given_the_same_earlier_hands_no_card_or_move_changes_the_member():
    team = league.load("builtin:leduc")
    chosen = {
        team.advise(moves, hand=hand, simulations=2, earlier=STATION).member
        for moves in ("", "r", "cr", "rc/Qh/r")
        for hand in ("Js", "Kh")
    }
    assert chosen == {team.counters["loose"]}


def test_a_joined_league_counters_its_frozen_rival():
    rival = random_league("kuhn", seed=1)
    rival.weights["policy.bias"][:] = np.tile([3, 0, -3], 3)  # It folds and checks.
    agent, tree = agent_for(join_leagues([random_league("kuhn"), rival])), public_tree("kuhn")
    member, unrolled = agent.counters["rival-3"], unroll(agent.game)
    frozen, plain, counter = (
        as_profile(tree, policy, unrolled)
        for policy in (
            kind_policy(agent, member),
            policy_of(agent, 0, 200),
            policy_of(agent, member, 200),
        )
    )
    assert (
        unrolled.form.value([counter[0], frozen[1]])
        > unrolled.form.value([plain[0], frozen[1]]) + 0.1
    )
    folds = [SeenHand(0, (2, 0), card) for card in range(3)]
    assert agent.counter_selector.choose(10 * folds).member == member


def test_in_holdem_all_ins_and_long_raising_wars_are_read():
    team = league.load("untrained:holdem")
    shove = {"seat": 0, "hand": "AsAd", "moves": "r20000c", "board": "Qh9s4d2c2d", "shown": "7c3h"}
    war = {"seat": 1, "hand": "AsAd", "moves": "cr200r300r400r500r600f"}
    advice = team.advise(hand="KsKd", simulations=2, earlier=[shove, war] * 20)
    assert advice.member == team.counters["aggressive"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"moves": "rc/Qh/r"}, "earlier hand 2: 'rc/Qh/r' is not over"),
        ({"moves": "rrr"}, "illegal"),
        ({"shown": "Ks"}, "share a card"),
        ({"shown": "Qh"}, "clashes with the board"),
        ({"seat": 2}, "line 2: key 'seat'"),
        ({"showed": "Js"}, "showed"),
    ],
)
def test_a_bad_earlier_hand_is_refused_by_name(cli, tmp_path, change, message):
    hands = STATION[0], STATION[0] | change
    (path := tmp_path / "hands.jsonl").write_text("\n".join(map(json.dumps, hands)))
    assert message in cli("advise", "builtin:leduc", "--hand", "Ks", "--earlier", path).refusal


def test_only_poker_with_kinds_takes_earlier_hands(tmp_path):
    bare = saved(random_league("kuhn", counters={"kinds": []}), tmp_path)
    for source in "untrained:liars-dice:faces=3", bare:
        with pytest.raises(InputError, match="no counter-strategies"):
            league.load(source).advise(hand="1", earlier=STATION)
    with pytest.raises(InputError, match="give the latest 1,000"):
        league.load("builtin:leduc").advise(hand="Ks", earlier=STATION * 84)


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        (["lose"], "loose"),
        (["tight", "tight"], "one name"),
        ([{"name": "twin", "like": 3}], "not trained"),
    ],
)
def test_a_bad_kind_is_refused_before_training(kinds, message):
    with pytest.raises(InputError, match=message):
        recipe_for(resolve_config({"game": "kuhn"}, {"counters": {"kinds": kinds}}))
