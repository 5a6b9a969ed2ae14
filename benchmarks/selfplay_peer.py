"""pgx + mctx's side of selfplay_speed.py. It prints simulations per CPU second."""

import sys
import time
from itertools import pairwise

import jax
import jax.numpy as jnp
import mctx
import pgx
from pgx.experimental import auto_reset

env = pgx.make(sys.argv[1])
inputs, batch, simulations = map(int, sys.argv[2:5])
seconds = float(sys.argv[5])
key = jax.random.key(0)
sizes = [inputs, 256, 256, 256, env.num_actions + 1]
layers = [(jax.random.normal(key, (a, b)) / a**0.5, jnp.zeros(b)) for a, b in pairwise(sizes)]


def evaluate(layers, state):
    """The input is cut or padded to the size of ours."""
    hidden = state.observation.reshape(batch, -1)[:, :inputs].astype(jnp.float32)
    hidden = jnp.pad(hidden, ((0, 0), (0, inputs - hidden.shape[1])))
    for weights, bias in layers[:-1]:
        hidden = jax.nn.relu(hidden @ weights + bias)
    outputs = hidden @ layers[-1][0] + layers[-1][1]
    logits = jnp.where(state.legal_action_mask, outputs[:, 1:], -1e9)
    return logits, jnp.where(state.terminated, 0, jnp.tanh(outputs[:, 0]))


def expand(layers, _, action, state):
    child = jax.vmap(env.step)(state, action)
    reward = child.rewards[jnp.arange(batch), state.current_player]
    discount = jnp.where(child.terminated, 0.0, -1.0)
    logits, value = evaluate(layers, child)
    step = mctx.RecurrentFnOutput(
        reward=reward, discount=discount, prior_logits=logits, value=value
    )
    return step, child


@jax.jit
def play(layers, state, key):
    key, search_key, reset_key = jax.random.split(key, 3)
    logits, value = evaluate(layers, state)
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=state)
    found = mctx.gumbel_muzero_policy(
        layers, search_key, root, expand, simulations, invalid_actions=~state.legal_action_mask
    )
    step = jax.vmap(auto_reset(env.step, env.init))
    return step(state, found.action, jax.random.split(reset_key, batch)), key


state = jax.jit(jax.vmap(env.init))(jax.random.split(key, batch))
for _ in range(2):  # Both compile: the first state's types are weaker than the later ones'.
    state, key = jax.block_until_ready(play(layers, state, key))
moves, began = 0, time.process_time()
while time.process_time() - began < seconds:
    state, key = jax.block_until_ready(play(layers, state, key))
    moves += batch
print(moves * simulations / (time.process_time() - began))
