"""Hold'em's counter-strategies: what each gains from a flawed opponent, and who the selector picks.

The opponent is the league's own searched strategy with a kind's flaws, so it is not the model that
the member assumes. Member 0 and the kind's member play the same deals, and AIVAT scores both.
"""

import argparse

import numpy as np
from scipy import stats

from league.agents.poker.opponent_models import with_flaws
from league.agents.requests import SeenHand
from league.api.loading import open_league
from league.evaluation.aivat import Step, aivat
from league.recipes.holdem.check_down import HoldemCheckDown
from league.recipes.holdem.local_best_response import league_policy
from league.recipes.registry import agent_for
from league_base.blas import one_blas_thread
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.core.table import sample_rows
from league_envs.games.holdem.betting import CALL, DEAL, FOLD, FOLDER, NOBODY, TURN
from league_envs.games.holdem.cards import DECK, HANDS, hand_of

HANDS_SEEN = 25, 50, 100, 200


def flawed(policy, kind):
    def play(state, branches):
        sound = policy(state, branches)
        order = [FOLD, CALL, *(branch for branch in sound if branch > CALL)]
        # A kind shifts shares only between the moves that it finds above 0.
        table = np.array([sound[b] + 1e-9 if b in sound else np.zeros(HANDS) for b in order]).T
        shifted = with_flaws(table, kind).T
        return {
            branch: shares for branch, shares in zip(order, shifted, strict=True) if branch in sound
        }

    return play


def play_hand(game, own, other, seat, seed):
    """The seat's winnings in mbb by AIVAT, and what it saw."""
    rng, steps, state = np.random.default_rng(seed), [], game.initial()[0]
    deck = rng.permutation(DECK).tolist()
    deal = [hand_of(deck.pop(), deck.pop()) for _ in range(2)]
    while (mover := state[TURN]) != TERMINAL:
        if mover == CHANCE:
            steps.append(Step(DEAL + deck.pop()))
        else:
            strategy = (own if mover == seat else other)(state, tuple(s.branch for s in steps))
            odds = np.array([[shares[deal[mover]] for shares in strategy.values()]])
            steps.append(Step(list(strategy)[sample_rows(odds, rng)[0]], strategy))
        state = game.after(state, steps[-1].branch)
    won = aivat(HoldemCheckDown(game, np.random.default_rng([*seed, 1])), steps, deal)
    shown = deal[1 - seat] if state[FOLDER] == NOBODY else None
    seen = SeenHand(seat, tuple(step.branch for step in steps), deal[seat], shown)
    return (1 - 2 * seat) * 1000 * won / game.big_blind, seen


def interval(by_hand):
    pairs = np.reshape(by_hand, (-1, 2)).mean(axis=1)
    return f"{pairs.mean():+,.0f} ± {stats.t.ppf(0.975, len(pairs) - 1) * stats.sem(pairs):,.0f}"


@one_blas_thread()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:holdem")
    parser.add_argument("--kinds", nargs="+")
    parser.add_argument("--hands", type=int, default=400)
    parser.add_argument("--simulations", type=int)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    agent = agent_for(open_league(asked.league))
    budget, selector = agent.check_simulations(asked.simulations), agent.counter_selector
    sound, names = league_policy(agent, (0, 0), budget), {m: n for n, m in agent.counters.items()}

    def picks(seen):
        return [names.get(selector.choose(seen[:count]).member) for count in HANDS_SEEN]

    print(f"The selector's picks are after {HANDS_SEEN} hands.")
    deals = np.ndindex(max(HANDS_SEEN) // 2, 2)
    seen = [play_hand(agent.game, sound, sound, seat, [asked.seed, n])[1] for n, seat in deals]
    print(f"against the league itself: {picks(seen)}", flush=True)
    for name in asked.kinds or agent.counters:
        member = agent.counters[name]
        opponent, counter = (
            flawed(sound, selector.kinds[member]),
            league_policy(agent, (member, member), budget),
        )
        hands = [
            [
                play_hand(agent.game, own, opponent, seat, [asked.seed, pair])
                for own in (sound, counter)
            ]
            for pair, seat in np.ndindex(asked.hands // 2, 2)
        ]
        usual, adapted = np.array([[won for won, _ in both] for both in hands]).T
        print(
            f"{name}: member 0 wins {interval(usual)}, its member {interval(adapted)}, a gain of "
            f"{interval(adapted - usual)}; picks {picks([both[0][1] for both in hands])}",
            flush=True,
        )


if __name__ == "__main__":
    main()
