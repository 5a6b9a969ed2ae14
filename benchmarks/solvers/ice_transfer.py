"""ICE on the routing game: log-loss beside smoothed counts, and in transfer beside logistic models.

The drivers mind only the time spent stopped, and play the correlated equilibrium with the most
entropy + 0.01 × welfare. Every model sees the same observations, of the unchanged game only.
"""

import argparse
import copy
from dataclasses import replace

import numpy as np
import yaml
from scipy.optimize import minimize
from scipy.special import entr, log_softmax, logsumexp, softmax

from benchmarks.support import common
from league.solvers.ice import solver as ice
from league.solvers.ice.feature_game import load_feature_game

ROUTING = yaml.safe_load((common.ROOT / "examples" / "routing.yaml").read_text())
WEIGHTS = np.array([0, 0, 0, -1.0])
PENALTIES = (0.01, 0.1, 0.3, 1.0, 10.0)
PAPER_PRICE = 3.0  # of slack: the best for that rule on seeds 100 to 104


def changed_games():
    extra, shortage, congested = (copy.deepcopy(ROUTING) for _ in range(3))
    extra["players"][0]["count"] += 1
    del extra["observations"]
    for road in shortage["resources"].values():  # Fuel now means queuing at the coordinator.
        for costs in filter(None, [road["base"], road.get("per_user")]):
            costs[3] += 0.4 * costs[2]
    congested["resources"]["valley"]["per_user"] = [0.5, 0, 1, 2]
    return {
        "new highway": load_feature_game(common.ROOT / "examples" / "routing-highway.yaml"),
        "extra driver": load_feature_game(extra),
        "fuel shortage": load_feature_game(shortage),
        "congestion": load_feature_game(congested),
    }


def true_play(game, welfare=0.01):
    """By the dual, with one multiplier for each deviation."""
    utility = (game.utilities @ WEIGHTS)[..., None]
    deviations, bonus = ice.Deviations(utility), welfare * utility.sum(axis=0)[..., 0]

    def dual(prices):
        logits = bonus - deviations.priced(prices[:, None])
        return logsumexp(logits), -deviations.regrets(softmax(logits))[:, 0]

    start = np.zeros(deviations.count)
    prices = minimize(dual, start, jac=True, bounds=[(0, None)] * len(start)).x
    return softmax(bonus - deviations.priced(prices[:, None]))


def observe(game, truth, count, seed):
    draws = np.random.default_rng(seed).choice(truth.size, count, p=truth.ravel())
    return replace(game, observations=np.stack(np.unravel_index(draws, truth.shape), axis=1))


def log_loss(truth, play):
    return float(-(truth * np.log(np.maximum(play, 1e-300))).sum())


def smoothed_counts(game):
    counts = ice.frequencies(game) * len(game.observations) + 1
    return counts / counts.sum()


def logistic_weights(game, penalty):
    """For play in proportion to exp(w · the players' summed features), with a ridge penalty."""
    features = game.utilities.sum(axis=0).reshape(-1, len(game.features))
    spread = features.std(axis=0)
    features, count = (features - features.mean(axis=0)) / spread, len(game.observations)
    seen = ice.frequencies(game).ravel() @ features

    def loss(w):
        logs = log_softmax(features @ w)
        value = count * (logsumexp(features @ w) - seen @ w) + penalty * w @ w / 2
        return value, count * (np.exp(logs) @ features - seen) + penalty * w

    return minimize(loss, np.zeros(len(spread)), jac=True).x / spread


def interval(values):
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.3f}"


def paper_transfer(fitted, game):
    """The paper's rule: no more regret than was observed, for all weights at once."""
    deviations = ice.Deviations(game.utilities / fitted.units)
    prices = ice.hull_prices(deviations, fitted.hull, PAPER_PRICE, ice.STEPS)
    return softmax(-deviations.priced(prices))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--observations", type=int, default=16)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=2000)  # ICE was tuned below 200.
    parser.add_argument("--welfare", type=float, default=0.01)
    options = parser.parse_args()
    routing = load_feature_game(ROUTING)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    truth = true_play(routing, options.welfare)
    samples = [observe(routing, truth, options.observations, seed) for seed in seeds]
    fits = [ice.fit(sample) for sample in samples]
    logistics = {p: [logistic_weights(sample, p) for sample in samples] for p in PENALTIES}
    print("Log-loss in nats, ± one standard error. ICE's weights on average:")
    print(np.mean([fitted.weights for fitted in fits], axis=0).round(2))
    losses = {}
    for name, game in {"unchanged": routing, **changed_games()}.items():
        summed = game.utilities.sum(axis=0)
        if game is routing:
            plays = {"ICE": [f.play for f in fits], "counts": map(smoothed_counts, samples)}
        else:
            plays = {"ICE": [ice.transfer(fitted, game) for fitted in fits]}
            plays["the paper's transfer"] = [paper_transfer(fitted, game) for fitted in fits]
        for penalty, weights in logistics.items():
            plays[f"logistic, penalty {penalty}"] = [softmax(summed @ w) for w in weights]
        truth = true_play(game, options.welfare)
        losses[name] = {who: [log_loss(truth, play) for play in plays[who]] for who in plays}
        report(f"{name} (entropy {entr(truth).sum():.3f})", losses[name])
    del losses["unchanged"]
    means = {who: np.mean([loss[who] for loss in losses.values()], axis=0) for who in plays}
    report("mean of the four transfers", means)


def report(title, losses):
    print(title)
    for who, loss in losses.items():
        lead = f"; ICE leads by {interval(np.subtract(loss, losses['ICE']))}"
        print(f"  {who:24}{interval(loss)}{lead * (who != 'ICE')}", flush=True)


if __name__ == "__main__":
    main()
