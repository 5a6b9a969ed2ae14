"""pgx + mctx's side of selfplay_speed.py and gpu.py: GAME INPUTS|tower BATCH SIMULATIONS SECONDS.

With an MLP of so many inputs, it prints simulations per CPU second. With a tower of 6 × 128 in
bfloat16, it works as a part of gpu.py does, and goes by the clock.
"""

import json
import math
import os
import sys
import time
from itertools import pairwise

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax
import jax.numpy as jnp
import mctx
import pgx
from pgx.experimental import auto_reset

env = pgx.make(sys.argv[1])
is_tower = sys.argv[2] == "tower"
batch, simulations, seconds = int(sys.argv[3]), int(sys.argv[4]), float(sys.argv[5])
key = jax.random.key(0)


def layer(*shape):
    weights = jax.random.normal(key, shape) / math.prod(shape[:-1]) ** 0.5
    dtype = jnp.bfloat16 if is_tower else jnp.float32
    return weights.astype(dtype), jnp.zeros(shape[-1], dtype)


if is_tower:
    rows, columns, planes = env.observation_shape
    layers = [layer(3, 3, planes + -planes % 8, 128), *(layer(3, 3, 128, 128) for _ in range(12))]
    layers += [layer(1, 1, 128, 8), layer(8 * rows * columns, env.num_actions + 1)]
else:
    inputs = int(sys.argv[2])
    layers = [layer(a, b) for a, b in pairwise([inputs, 256, 256, 256, env.num_actions + 1])]


def mlp(layers, observation):
    """The input is cut or padded to the size of ours."""
    hidden = observation.reshape(batch, -1)[:, :inputs].astype(jnp.float32)
    hidden = jnp.pad(hidden, ((0, 0), (0, inputs - hidden.shape[1])))
    for weights, bias in layers:
        hidden = jax.nn.relu(hidden @ weights + bias)
    return hidden


def tower(layers, observation):
    """As a ResNet runs once its batch norms are folded away."""

    def convolve(board, weights, bias):
        order = "NHWC", "HWIO", "NHWC"
        return (
            jax.lax.conv_general_dilated(board, weights, (1, 1), "SAME", dimension_numbers=order)
            + bias
        )

    board = jnp.pad(observation.astype(jnp.bfloat16), ((0, 0), (0, 0), (0, 0), (0, -planes % 8)))
    board = jax.nn.relu(convolve(board, *layers[0]))
    for first, second in zip(layers[1:-1:2], layers[2:-1:2], strict=True):
        board = jax.nn.relu(board + convolve(jax.nn.relu(convolve(board, *first)), *second))
    return jax.nn.relu(convolve(board, *layers[-1])).reshape(batch, -1)


def evaluate(layers, state):
    hidden = (tower if is_tower else mlp)(layers[:-1], state.observation)
    outputs = (hidden @ layers[-1][0] + layers[-1][1]).astype(jnp.float32)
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
state = jax.tree.map(lambda leaf: leaf.astype(leaf.dtype), state)  # Else `play` compiles twice.
for _ in range(2):
    state, key = jax.block_until_ready(play(layers, state, key))
clock = time.monotonic if is_tower else time.process_time
if is_tower:
    print("ready", flush=True)
    sys.stdin.readline()
moves, began = 0, clock()
while clock() - began < seconds:
    state, key = jax.block_until_ready(play(layers, state, key))
    moves += batch
rate = moves * simulations / (clock() - began)
print(json.dumps({"rate": round(rate)}) if is_tower else rate, flush=True)
