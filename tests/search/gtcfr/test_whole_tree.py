import numpy as np
import pytest

from league.recipes.student_of_games.exploitability import as_profile
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.whole_tree import ExactValues, PublicTree
from league.solvers.linear_program import solve_lp
from league.solvers.sequence_form.unroll import unroll
from league_base.errors import InputError
from league_envs.core.registry import make_game
from support.gtcfr import public_tree, random_policy


@pytest.mark.parametrize(("spec", "published"), [("kuhn", 0.458333), ("leduc", 2.373611)])
def test_uniform_play_has_its_published_exploitability(spec, published):
    tree = public_tree(spec)
    assert tree.exploitability(tree.uniform()) == pytest.approx(published, abs=1e-6)


@pytest.mark.parametrize(
    "spec", ["leduc", "stormy-fate", "liars-dice:faces=3", "scotland-yard:map=glasses"]
)
def test_vector_form_values_equal_the_sequence_form(spec):
    tree = public_tree(spec)
    unrolled = unroll(tree.game)
    for seed in range(3):
        policy = random_policy(tree, seed)
        profile = as_profile(tree, policy, unrolled)
        value = unrolled.form.value(profile)
        np.testing.assert_allclose(tree.payoffs(policy), [value, -value], atol=1e-9)
        assert tree.exploitability(policy) == pytest.approx(unrolled.form.exploitability(profile))


def test_the_search_s_own_values_converge_to_the_lp_s_on_leduc():
    game = make_game("leduc")
    form = unroll(game).form
    evs = ExactValues(game, 2000).solve(Roots.fresh(game, game.initial())).solution().evs[0]
    value = form.value(solve_lp(form))
    np.testing.assert_allclose(evs.mean(axis=1), [value, -value], atol=1e-3)


def test_a_game_too_large_to_hold_is_refused():
    with pytest.raises(InputError, match="too large to hold whole"):
        PublicTree(make_game("liars-dice:dice=2"))
