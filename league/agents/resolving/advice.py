"""A re-solved decision in the game's own notation."""

import numpy as np

from league.agents.advice import Candidate
from league.agents.agent import Strategy
from league.agents.requests import SearchJob, check_decision
from league.search.gtcfr.play import without_blunders
from league.search.gtcfr.resolving import Decision
from league.solvers.purification import threshold
from league_base.arrays import State
from league_envs.core.hidden_game import HiddenGame


def candidates(rules: HiddenGame, job: SearchJob, decision: Decision) -> tuple[Candidate, ...]:
    (state, _, private), floor = job.position, job.floor
    named = rules.private_actions(state, private).items()
    actions = {name: action for name, action in named if not job.allowed or action in job.allowed}
    at = private, list(actions.values())
    shares = threshold(decision.policy[at], floor) if floor else decision.policy[at]
    found = map(Candidate, actions, shares.tolist(), decision.action_values[at].tolist())
    return tuple(sorted(found, key=lambda candidate: -candidate.probability))


def belief(
    rules: HiddenGame, state: State, seat: int, decision: Decision
) -> dict[str, float] | None:
    """Where the player in `seat` may be, if that one moves in secret."""
    if seat != rules.secret_mover:
        return None
    shares, held = decision.beliefs[seat], np.flatnonzero(rules.possible(state[None])[0, seat])
    held = held[np.argsort(-shares[held], kind="stable")].tolist()
    return {rules.format_private(seat, private): float(shares[private]) for private in held}


def strategy(rules: HiddenGame, job: SearchJob, decision: Decision) -> Strategy:
    state = job.position.state
    seat, by_hand = check_decision(rules, state), {}
    for private in np.flatnonzero(rules.possible(state[None])[0, seat]).tolist():
        actions = rules.private_actions(state, private)
        shares = decision.policy[private, list(actions.values())]
        shares = threshold(shares, job.floor) if job.floor else shares
        hand = rules.format_private(seat, private)
        by_hand[hand] = dict(zip(actions, shares.tolist(), strict=True))
    return by_hand


def restricted(rules: HiddenGame, job: SearchJob, decision: Decision) -> Decision:
    """The policy, given that an allowed move is played. Where none ever is, the best of them."""
    is_allowed = np.isin(np.arange(decision.policy.shape[1]), list(job.allowed or ()))
    best = np.where(is_allowed, decision.action_values, -np.inf).argmax(axis=1)
    shares = decision.policy * is_allowed
    never = np.flatnonzero(shares.sum(axis=1) == 0)
    shares[never, best[never]] = 1
    shares /= shares.sum(axis=1, keepdims=True)
    states = job.position.state[None]
    (policy,) = without_blunders(rules, states, shares[None], decision.action_values[None])
    return decision._replace(policy=policy)
