"""Equilibria by linear programming (Koller, Megiddo and von Stengel 1994), with HiGHS."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from league.solvers.constrained.constraints import INFEASIBLE, LinearConstraints
from league.solvers.sequence_form.form import Profile, SequenceForm
from league_base.errors import InputError

_OUT_OF_TIME, _NO_SOLUTION = 1, 2


def solve_lp(
    form: SequenceForm, constraints: LinearConstraints | None = None, seconds: float | None = None
) -> Profile:
    """An exact equilibrium. One program gives both sides: the other's flow is its dual solution."""
    player = constraints.player if constraints else 0
    own, other = form.trees[player].conservation(), form.trees[1 - player].conservation()
    scale = np.abs(form.payoff.data).max(initial=0) or 1.0
    # The variables are the flow x, then the value v of each of the other's decision points.
    size, values = own.shape[1], other.shape[0]
    blocks: list[list[Any]] = [[form.matrices[1 - player] / scale, other.T]]
    limits = [np.zeros(other.shape[1])]
    if constraints:
        blocks.append([constraints.matrix, None])
        limits.append(constraints.limits)
    result = linprog(
        c=-np.eye(1, size + values, size)[0],
        A_ub=sparse.block_array(blocks),
        b_ub=np.concatenate(limits),
        A_eq=sparse.hstack([own, sparse.csr_array((own.shape[0], values))]),
        b_eq=np.eye(1, own.shape[0])[0],
        bounds=np.repeat([[0, np.inf], [-np.inf, np.inf]], [size, values], axis=0),
        options={} if seconds is None else {"time_limit": seconds},
    )
    if result.status == _NO_SOLUTION and constraints:
        raise InputError(INFEASIBLE)
    if not result.success:
        cause = "ran out of time" if result.status == _OUT_OF_TIME else f"failed ({result.message})"
        raise InputError(f"the linear program for {form.spec} {cause}; use --method dcfr")
    flows = {player: result.x[:size], 1 - player: -result.ineqlin.marginals[: other.shape[1]]}
    return [tree.behaviour(flows[seat]) for seat, tree in enumerate(form.trees)]
