"""A Leduc league's counter-strategies: what each risks and gains, and what the selector wins.

All figures are in mbb/hand, over both seats. They are exact, of the strategy that the member's
searches really play, but for those called "played".
"""

import argparse
from collections import Counter

import numpy as np
from scipy import sparse, stats

from benchmarks.support.flawed_leduc import flawed_players
from league.api.loading import open_league
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.openings import at_random
from league.evaluation.matches.players import Player
from league.evaluation.matches.teams import LeaguePlayer
from league.recipes.registry import agent_for
from league.recipes.student_of_games.exploitability import as_profile
from league.search.gtcfr.resolving import compose_policy
from league.search.gtcfr.whole_tree import PublicTree
from league.solvers.constrained.constraints import LinearConstraints
from league.solvers.constrained.solver import ConstrainedCFR
from league.solvers.sequence_form.unroll import unroll

STEP, ITERATIONS, HALVINGS = 0.1, 1000, 5


class TablePlayer(Player):
    name = "table"

    def __init__(self, unrolled, profile, rng):
        self.rng, self.shares = rng, {}
        for ends, behaviour in zip(unrolled.sequences, profile, strict=True):
            for node, private, action, share in zip(*ends[:3], behaviour[1:], strict=True):
                point = unrolled.states[node].tobytes(), private
                self.shares.setdefault(point, {})[int(action)] = share

    def choose(self, turns):
        options = [self.shares[turn.state.tobytes(), turn.private] for turn in turns]
        return [int(self.rng.choice(list(each), p=list(each.values()))) for each in options]


def winnings(form, own, other):
    return 500 * (form.value([own[0], other[1]]) - form.value([other[0], own[1]]))


def policy_of(model, tree):
    """A kind of opponent, at every public state."""
    policy, ranges = tree.uniform(), {0: tree.game.prior()}
    for node, mover in enumerate(tree.nodes.player[: tree.forest.num_nodes]):
        if mover >= 0:
            flawed, sound = model.policies(tree.nodes.state[node, None], ranges[node][None])
        for edge in range(tree.nodes.first[node], tree.nodes.last[node]):
            after = ranges[tree.edges.child[edge]] = ranges[node].copy()
            if mover >= 0:
                after[mover] *= sound[0, :, tree.edges.branch[edge]]
                policy[edge] = flawed[0, :, tree.edges.branch[edge]] * (policy[edge] > 0)
    return policy


def restricted_response(form, kind, chance):
    """By constrained CFR: the opponent's flow is at least `chance` times the kind's."""
    profile = []
    for seat in range(2):
        least = chance * form.trees[1 - seat].flow(kind[1 - seat])
        limits = LinearConstraints(1 - seat, -sparse.eye_array(len(least), format="csr"), -least)
        solver = ConstrainedCFR(form, limits, step=STEP)
        solver.run(ITERATIONS)
        profile.append(solver.profile()[seat])
    return profile


def best_within(form, kind, bound):
    """The most that a strategy so exploitable wins from `kind`: a mix of two nearby responses."""
    low, high, points = 0.0, 1.0, []
    for _ in range(HALVINGS):
        response = restricted_response(form, kind, chance := (low + high) / 2)
        points.append((1000 * form.exploitability(response), winnings(form, response, kind)))
        low, high = (chance, high) if points[-1][0] < bound else (low, chance)
    return np.interp(bound, *zip(*sorted(points), strict=True), left=np.nan, right=np.nan)


def remember_searches(agent):
    """A search never varies, so all the matches can share one memory."""
    solve, shared = agent.solve, {}
    agent.solve = lambda *asked, memory: solve(*asked, memory=shared)


def play(agent, unrolled, opponent, member, simulations, hands, seed):
    """The payoff of each pair of hands, and how many hands each member played."""
    own, other = np.random.default_rng(seed).spawn(2)
    player = LeaguePlayer(agent, simulations, None, member, own)
    players = player, TablePlayer(unrolled, opponent, other)
    starts, pairs = at_random(agent.game, hands // 2, None, own), np.zeros(hands // 2)
    for played in play_games(agent.game, players, starts, hands, seed):
        pairs[played.number // 2] += 500 * played.payoff_of_a
    return pairs, Counter(player.hands_by_member())


def interval(values):
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{np.mean(values):+.0f} ± {margin:.0f}"


def report_members(agent, unrolled, tree, members):
    form = unrolled.form
    print("member         exploitable  gain from its kind  best gain within the same bound")
    print(f"{'0':15}{1000 * form.exploitability(members['0']):11.0f}")
    for name, member in agent.counters.items():
        kind = as_profile(tree, policy_of(agent.counter_selector.model(member), tree), unrolled)
        bound, usual = 1000 * form.exploitability(members[name]), winnings(form, members["0"], kind)
        gain, best = winnings(form, members[name], kind), best_within(form, kind, bound)
        print(f"{name:15}{bound:11.0f}{gain - usual:20.0f}{best - usual:12.0f}", flush=True)


def report_selector(agent, unrolled, members, arguments):
    form, budget = unrolled.form, (arguments.simulations, arguments.hands)
    print(
        "\nopponent   exploitable  member 0  best member's lead  picked members' lead  played lead"
    )
    flawed, leads, played_leads = flawed_players(unrolled), [], []
    for name, opponent in (flawed | {"member 0": members["0"]}).items():
        worth = {member: winnings(form, own, opponent) for member, own in members.items()}
        picks, lead, played = Counter(), [], []
        for run in range(arguments.runs):
            seed = arguments.runs * len(leads) + run
            pairs, hands = play(agent, unrolled, opponent, None, *budget, seed)
            played += list(pairs - play(agent, unrolled, opponent, 0, *budget, seed)[0])
            lead.append(sum(n * worth[m] for m, n in hands.items()) / hands.total() - worth["0"])
            picks += hands
        shares = ", ".join(f"{m} {n / picks.total():.0%}" for m, n in picks.most_common())
        print(
            f"{name:11}{1000 * form.exploitability(opponent):11.0f}{worth['0']:10.0f}"
            f"{max(worth.values()) - worth['0']:20.0f}{interval(lead):>22}{interval(played):>13}"
            f"  {shares}",
            flush=True,
        )
        leads.append(lead)
        played_leads.append(played)
    means = (interval(np.mean(each[: len(flawed)], axis=0)) for each in (leads, played_leads))
    print("{:52}{:>22}{:>13}".format("mean of the five", *means))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:leduc")
    parser.add_argument("--simulations", type=int, help="by default the league's own")
    parser.add_argument("--hands", type=int, default=1000, help="in a match; 0 plays none")
    parser.add_argument("--runs", type=int, default=3, help="matches against each opponent")
    arguments = parser.parse_args()
    agent = agent_for(open_league(arguments.league))
    unrolled, tree = unroll(agent.game), PublicTree(agent.game)
    simulations, members = agent.check_simulations(arguments.simulations), {}
    for name, member in ({"0": 0} | agent.counters).items():
        policy = compose_policy(agent.searcher(member), tree, (member, member), simulations)
        members[name] = as_profile(tree, policy, unrolled)
    report_members(agent, unrolled, tree, members)
    if arguments.hands:
        remember_searches(agent)
        report_selector(agent, unrolled, members, arguments)


if __name__ == "__main__":
    main()
