"""Continual re-solving: each search starts from the range and values that the last one left.

The agent searches at every public state, whoever acts. A root holds all of its branches, so an
opposing move that the agent's last tree never reached is solved like any other.
"""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.following import follow
from league.search.gtcfr.forest import ABSENT
from league.search.gtcfr.play import for_play
from league.search.gtcfr.search import GTCFR
from league.search.gtcfr.whole_tree import PublicTree
from league_base.arrays import Array, Doubles, Ints, State
from league_base.blas import one_blas_thread
from league_envs.core.game import PAD
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.searched import SearchedGame

MAX_BATCH_CELLS = 1 << 19  # searches times simulations times private states
MIN_REMEMBERED = 2048
_REMEMBERED_CELLS = 1 << 18  # Large games remember fewer: this many private states in all.
_DEEPEST_RECURSION = 100


class Request(NamedTuple):
    """All that decides a search. No private state is among it."""

    member: int
    seat: int
    branches: tuple[int, ...]  # the public history from the start
    passed: int = PAD  # the next branch, if it is followed without a search

    def before(self, game: HiddenGame) -> "Request":
        is_searched = (
            not isinstance(game, SearchedGame) or _replay(game, self.seat, self.branches)[1]
        )
        passed = PAD if is_searched else self.branches[-1]
        return Request(self.member, self.seat, self.branches[:-1], passed)


class Decision(NamedTuple):
    policy: Doubles  # [H, A]
    action_values: Doubles  # [H, A]
    beliefs: Doubles  # [2, H] the ranges for which it was solved


class _Solved(NamedTuple):
    decision: Decision | None  # None where nothing was searched
    branches: Ints  # ascending
    successors: Roots  # where the next search starts after each branch


Memory = dict[Request, _Solved]


@one_blas_thread()
def resolve(
    search: GTCFR,
    requests: Sequence[Request],
    simulations: int,
    seed: int = 0,
    memory: Memory | None = None,
) -> list[Decision]:
    """Replay each history by re-solving. Histories that begin alike share those searches.

    With a `memory`, games in progress pay only for their new moves, and get the same answers.
    It serves one searcher, budget and seed.
    """
    game, size, decisions = search.game, batch_size(search.game, simulations), []
    for at in range(0, len(requests), size):
        some, solved = requests[at : at + size], ChainMap({}, {} if memory is None else memory)
        while steps := {_next_step(game, r, solved): None for r in some if r not in solved}:
            roots = Roots.join([_root_of(search, step, solved) for step in steps])
            solved.update(_take_steps(search, list(steps), roots, simulations, seed))
        decisions += [cast(Decision, solved[request].decision) for request in some]
        if memory is not None:
            memory.update({request: solved[request] for request in some})
            least = min(MIN_REMEMBERED, _REMEMBERED_CELLS // game.num_private)
            for oldest in list(memory)[: -max(2 * len(requests), least)]:
                del memory[oldest]
    return decisions


def _take_steps(
    search: GTCFR, steps: list[Request], roots: Roots, simulations: int, seed: int
) -> Memory:
    game, solved, rows = search.game, Memory(), np.arange(len(steps))
    seats, branches = np.array([(step.seat, step.passed) for step in steps], np.int32).T.copy()
    is_searched = game.needs_search(roots.states, seats, branches)
    if len(passed := rows[~is_searched]):
        after = follow(search, roots.take(passed), branches[passed], seats[passed])
        for at, row in enumerate(passed):
            solved[steps[row]] = _Solved(None, branches[row, None], after.take(np.array([at])))
    if len(rows := rows[is_searched]):
        roots = roots.take(rows)
        solution = search.search(roots, simulations, seed)
        solution = for_play(game, roots.states, seats[rows], solution)
        solved |= {steps[row]: _keep(solution, at, steps[row].seat) for at, row in enumerate(rows)}
    return solved


@lru_cache(maxsize=1 << 15)
def _replay(game: SearchedGame, seat: int, branches: tuple[int, ...]) -> tuple[State, bool]:
    """The state after `branches`, and whether the seat searches before the last one."""
    if not branches:
        return game.initial()[0], True
    if len(branches) > _DEEPEST_RECURSION:
        _replay(game, seat, branches[:-_DEEPEST_RECURSION])
    before = _replay(game, seat, branches[:-1])[0][None]
    is_searched = game.needs_search(before, *np.array([[seat], [branches[-1]]], np.int32))[0]
    return game.after(before[0], branches[-1]), bool(is_searched)


def _next_step(game: HiddenGame, request: Request, solved: Mapping[Request, _Solved]) -> Request:
    """The first public state on the way to `request` that has not been searched."""
    while request.branches and (before := request.before(game)) not in solved:
        request = before
    return request


def _root_of(search: GTCFR, step: Request, solved: Mapping[Request, _Solved]) -> Roots:
    if not step.branches:
        return search.start(np.array([step.member]), np.array([step.seat]))
    _, branches, successors = solved[step.before(search.game)]
    return successors.take(branches == step.branches[-1])


def _keep(solution: Solution, row: int, seat: int) -> _Solved:
    parts = solution.policy, solution.action_values, solution.beliefs
    decision = Decision(*(part[row].copy() for part in parts))
    branches = np.flatnonzero(solution.child_index[row] != ABSENT).astype(np.int32)
    return _Solved(decision, branches, solution.after(np.full_like(branches, row), branches, seat))


def batch_size(game: HiddenGame, simulations: int) -> int:
    """Enough searches to hide Python's cost, and few enough to bound memory."""
    return max(2, min(256, MAX_BATCH_CELLS // (simulations * game.num_private)))


@one_blas_thread()
def compose_policy(
    search: GTCFR, tree: PublicTree, members: Sequence[int], simulations: int, seed: int = 0
) -> Doubles:
    """[E, H] what `resolve` would play everywhere, with `members[p]` in seat p."""
    policy = tree.uniform()  # Forced moves need no search.
    roots = search.start(np.array(members), np.arange(2))
    pending = [(roots, np.zeros(2, int), np.arange(2))]
    will_choose, expansions = _will_choose(tree), _expansions_below(tree)
    while pending:
        roots, nodes, seats = pending.pop()
        limit = batch_size(tree.game, min(simulations, int(expansions[nodes].max())))
        if len(nodes) > limit:
            parts = slice(limit), slice(limit, None)
            pending += [(roots.take(part), nodes[part], seats[part]) for part in parts]
            continue
        solution = for_play(tree.game, roots.states, seats, search.search(roots, simulations, seed))
        edges = tree.forest.edges_of(nodes)
        rows = np.repeat(np.arange(len(nodes)), tree.nodes.last[nodes] - tree.nodes.first[nodes])
        is_own = tree.nodes.player[nodes[rows]] == seats[rows]
        actions = tree.edges.action[edges[is_own]]
        played = solution.policy[rows[is_own, None], np.arange(actions.shape[1]), actions]
        policy[edges[is_own]] = played * (actions != PAD)
        children = tree.edges.child[edges]
        is_new = (np.diff(children, prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
        going = is_new & will_choose[children, seats[rows]]
        if going.any():
            rows, branches = rows[going], tree.edges.branch[edges[going]]
            roots = solution.after(rows, branches, seats[rows])
            pending.append((roots, children[going], seats[rows]))
    return policy


def _will_choose(tree: PublicTree) -> Array:
    """[N, 2] whether each player has a choice at or below each node."""
    shares, choices = tree.uniform(), np.zeros((tree.forest.num_nodes, 2), int)
    choosing = tree.edges.parent[np.flatnonzero(((shares > 0) & (shares < 1)).any(axis=1))]
    choices[choosing, tree.nodes.player[choosing]] = 1
    return _summed_upward(tree, choices) > 0


def _expansions_below(tree: PublicTree) -> Array:
    """[N] how many simulations make each node's tree whole."""
    return _summed_upward(tree, (tree.nodes.last[: tree.forest.num_nodes] > 0).astype(int))


def _summed_upward(tree: PublicTree, counts: Array) -> Array:
    edges, parents = slice(tree.forest.num_edges), np.zeros(len(counts), int)
    parents[tree.edges.child[edges]] = tree.edges.parent[edges]
    for node in range(len(counts) - 1, 0, -1):
        counts[parents[node]] += counts[node]
    return counts
