"""A kept search never makes an answer worse or late, and every front end shows the same numbers."""

import random
import tracemalloc
from functools import cache

import numpy as np
import pytest

from league.agents.perfect.advice import moves_to_mate, win_draw_loss
from league.agents.requests import MoveRequest, TreeCache
from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.interface import ALL_LINES, Scope
from league.search.limits import Limits
from league.serving.thinking import Thinker

LEAGUES = [f"builtin:{name}" for name in ("chess", "chess-alphazero", "connect-four", "go-9x9")]
FAR_WORSE = 0.4
QUEEN_ATTACKED = "e2e4 d7d5 e4d5 d8d5 b1c3"


@cache
def agent_of(name):
    return agent_for(open_league(name))


def loss(agent, moves, played, rather, simulations):
    better, worse = (
        agent.advise(MoveRequest(moves=moves, allowed=[move], simulations=simulations)).value
        for move in (rather, played)
    )
    return (better - worse) / agent.game.max_payoff


def through_a_session(agent):
    kept = TreeCache()
    return lambda request: agent.think(agent.pose(request), kept).advice.move


def through_an_engine(agent):
    thinker, game = Thinker(agent, threads=2), agent.game

    def play(request):
        job = agent.pose(request)
        line = thinker.think(job.position.state, job.limits.from_now(), job.allowed).lines[0]
        return game.format_move(job.position.state, line.moves[0])

    return play


@pytest.mark.parametrize("through", [through_a_session, through_an_engine])
@pytest.mark.parametrize("name", LEAGUES)
def test_no_run_of_searches_leads_to_a_move_that_a_fresh_one_shows_to_be_far_worse(name, through):
    agent, rng, moves = agent_of(name), random.Random(1), []
    play, budget = through(agent), agent.default_simulations
    for _ in range(24):
        if not (legal := list(agent.game.legal_moves(agent.game.replay(None, moves)))):
            del moves[-3:]
            continue
        for _ in range(rng.randint(0, 2)):
            some = rng.sample(legal, min(len(legal), rng.randint(1, 2)))
            limit = rng.choice([{"simulations": 3 * budget}, {"seconds": 0.003}])
            assert play(MoveRequest(moves=moves, allowed=some, **limit)) in some
        if rng.random() < 0.3:
            assert play(MoveRequest(moves=moves, seconds=0.003)) in legal
        # The clock is long, so that a busy machine changes no budget.
        free = MoveRequest(moves=moves, simulations=budget, seconds=rng.choice([None, 60]))
        played, fresh = play(free), agent.advise(free).move
        if played != fresh and loss(agent, moves, played, fresh, budget) > FAR_WORSE:
            # The kept search may have seen further than the fresh one.
            assert loss(agent, moves, played, fresh, 10 * budget) < FAR_WORSE / 2, moves
        step = rng.choice(["follow", "follow", "blunder", "undo", "stay"])
        moves += {"follow": [played], "blunder": [rng.choice(legal)]}.get(step, [])
        moves = moves[:-1] if step == "undo" else moves


@pytest.mark.parametrize("through", [through_a_session, through_an_engine])
def test_a_restricted_search_does_not_decide_the_free_one_after_it(through):
    play = through(agent_of("builtin:chess"))
    assert play(MoveRequest(moves=QUEEN_ATTACKED, allowed="a7a6", simulations=5000)) == "a7a6"
    assert play(MoveRequest(moves=QUEEN_ATTACKED, simulations=2000)).startswith("d5")


def test_a_short_clock_takes_over_a_large_tree_without_copying_it():
    agent = agent_of("builtin:connect-four")
    thinker, state = Thinker(agent), agent.game.initial()[0]
    line = thinker.think(state, Limits(simulations=30_000)).lines[0]
    size = thinker.cache.kept.search.bytes_used
    for move in line.moves[:2]:
        state = agent.game.after(state, move)
    tracemalloc.start()
    try:
        quick = thinker.think(state, Limits(seconds=0)).lines[0]
        taken = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert quick.visits > 3000 and taken < size / 20


def test_a_tree_grows_alike_whether_it_was_copied_or_left_in_place():
    agent, found = agent_of("builtin:connect-four"), []
    start = agent.game.replay(None, "4453")[None]
    for limits in Limits(), Limits(seconds=0):
        earlier = agent.begin_search(start)
        later = agent.game.step(start, earlier.decide(20_000).chosen.actions)
        kept = earlier, np.zeros(1, np.int32)
        search = agent.begin_search(later, scope=Scope(limits), earlier=kept)
        found.append((search.decide(1000).roots, search.search.bytes_used))
    np.testing.assert_equal(found[0][0], found[1][0])
    assert found[0][1] < found[1][1]


@pytest.mark.parametrize(
    "fen",
    [
        "6k1/5ppp/8/8/8/5bPq/5P1P/3R2K1 w - - 0 1",
        "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3",
        "8/8/4k3/8/8/4K3/4P3/8 b - - 0 1",
    ],
)
@pytest.mark.parametrize("name", LEAGUES[:2])
def test_an_engine_and_advice_show_the_same_numbers(name, fen):
    agent = agent_of(name)
    state, asked = (
        agent.game.parse_position(fen),
        MoveRequest(position=fen, seconds=600, simulations=300),
    )
    lines = Thinker(agent, lines=ALL_LINES).think(state, Limits(simulations=300)).lines
    advice = agent.advise(asked)
    assert [(c.value, c.visits) for c in advice.candidates] == [(n.value, n.visits) for n in lines]
    assert advice.wdl == win_draw_loss(agent, state, lines[0])
    assert advice.mate == moves_to_mate(lines[0])
