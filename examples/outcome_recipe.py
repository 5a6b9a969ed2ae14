"""A whole recipe: fit a linear value to the outcomes of random games, and play by tree search.

league train examples/hex.py --out runs/outcomes --set recipe=examples/outcome_recipe.py
"""

from typing import ClassVar

import numpy as np

from league.plugins import Evaluation, Recipe, SelfPlayDriver, Settings, TreeAgent


class OutcomeSettings(Settings):
    shrinkage: float = 1e-4  # As in --set outcomes.shrinkage=0.01


class RandomGames(SelfPlayDriver):
    table = "outcomes"

    def __init__(self, config, rng):
        super().__init__(config, rng)
        self.seen = [[] for _ in range(config.self_play.games)]  # each live game's states

    def _advance(self):
        games = np.arange(len(self.seen))
        for _ in range(self._config.self_play.plies):
            states, movers, mask = (self._info[key] for key in ("state", "player", "action_mask"))
            for seen, state in zip(self.seen, states, strict=True):
                seen.append(state.copy())
            actions = (mask * (1 + self._rng.random(mask.shape))).argmax(axis=1)
            _, _, is_over, _, self._info = self._env.step(actions)
            self._count_moves(games, movers, self._info["next_state"])
            self.finish(games[is_over], self._info["payoff"][is_over])
        return 0  # Nothing was searched.

    def finish(self, games, payoffs):
        for game, payoff in zip(games, payoffs, strict=True):
            states, self.seen[game] = np.stack(self.seen[game]), []
            signs = 1 - 2 * self._game.player(states)
            values = (signs * payoff / self._game.max_payoff).astype(np.float32)
            self._samples.append({"state": states, "value": values})
        self._report(games, payoffs)
        self._begin(games)


class Outcomes(Recipe):
    sections: ClassVar = {"outcomes": OutcomeSettings}

    def network(self):
        import torch

        return torch.nn.Linear(int(np.prod(self.game.observation_shape)), 1)

    def self_play(self, rng):
        return RandomGames(self.config, rng)

    def encode(self, samples):
        states = samples["state"]
        return {"features": self.game.observe(states).reshape(len(states), -1)}

    def losses(self, network, batches):
        batch, settings = batches["outcomes"], self.config.section("outcomes", OutcomeSettings)
        errors = network(batch["features"])[:, 0].tanh() - batch["value"]
        size = network.weight.square().sum()
        return {"value": errors.square().mean(), "size": settings.shrinkage * size}

    def agent(self, league):
        def evaluate(states, legal, members):
            features = self.encode({"state": states})["features"]
            values = np.tanh(features @ league.weights["weight"][0] + league.weights["bias"])
            logits = np.zeros(legal.shape, np.float32)
            return Evaluation(logits, values, np.zeros((len(states), 2), np.float32))

        return TreeAgent(league, evaluate)
