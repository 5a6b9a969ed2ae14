import numpy as np
import pytest

from league.agents.requests import Turn
from league.evaluation.books import Opening
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.live import LiveGame
from league.evaluation.matches.players import RandomPlayer
from league.recipes.scotland_yard.baseline import DeterminisingPlayer
from league.recipes.scotland_yard.determinised import playout, search
from league_base.jit import kernel
from league_envs import InputError, make_game
from league_envs.games.scotland_yard.rules import CAUGHT, PASS

START = Opening("start", None, ())


def player(game, **budget):
    return DeterminisingPlayer(game, np.random.default_rng(0), **budget)


def turn_after(game, moves, private=0):
    state = game.replay(moves=moves)
    actions = list(game.private_actions(state, private).values())
    return Turn(None, (), state, int(game.player(state[None])[0]), private, actions)


def test_it_beats_random_play_on_both_sides():
    game = make_game("scotland-yard")
    players = player(game, simulations=400), RandomPlayer(np.random.default_rng(1))
    wins = [0, 0]
    for played in play_games(game, players, [START] * 10, 20, seed=0):
        wins[played.number % 2] += played.payoff_of_a > 0
    assert min(wins) >= 9


def test_detectives_take_a_sure_capture_and_mr_x_avoids_one():
    game = make_game("scotland-yard:map=glasses,starts=3/11,reveals=1")
    chase, escape = turn_after(game, "taxi-5"), turn_after(game, "", private=5)
    chosen = player(game, simulations=200).choose([chase, escape])
    assert [game.format_action(chase.state, action) for action in chosen] == ["taxi-5", "taxi-7"]


def test_the_detectives_move_does_not_depend_on_where_mr_x_is():
    game, chosen = make_game("scotland-yard:starts=1/50/100/150/199"), {}
    for seed in range(6):
        live = LiveGame(game, 0, START, [seed])
        live.play(next(a for a in live.turn().actions if live.name_of(a).startswith("taxi")))
        chosen[live.private(0)] = player(game, simulations=100).choose([live.turn()])[0]
    assert len(chosen) > 3
    assert len(set(chosen.values())) == 1


def test_budgets_are_kept_and_a_full_tree_still_answers(monkeypatch):
    game = make_game("scotland-yard:starts=1/50/100/150/199")
    turn = turn_after(game, "taxi")
    monkeypatch.setattr(search, "_MAX_NODES", 10)
    for budget, playouts in ({}, 1000), ({"simulations": 45}, 45), ({"seconds": 1e-9}, 32):
        mcts = player(game, **budget)
        assert mcts.choose([turn])[0] in turn.actions
        assert mcts.playouts == playouts


@pytest.mark.parametrize(
    ("spec", "budget", "message"),
    [
        ("leduc", {}, "only scotland-yard"),
        ("scotland-yard", {"simulations": 0}, "simulations, not 0"),
        ("scotland-yard", {"seconds": float("nan")}, "seconds, not nan"),
    ],
)
def test_bad_requests_are_refused(spec, budget, message):
    with pytest.raises(InputError, match=message):
        player(make_game(spec), **budget)


@kernel
def random_ply(layout, distances, world, options, dice):
    count = playout.list_options(layout, distances, world, options)
    option = np.int64(options[playout.draw(dice, count)])
    return count, option, playout.play(layout, world, option, dice)


@pytest.mark.parametrize(
    "options", ["map=glasses", "stations=30,detectives=2,tickets=4/1/1,rounds=8", "map=city"]
)
def test_playouts_keep_the_rules(options):
    game, dice, outcomes = make_game(f"scotland-yard:{options}"), np.array([1]), set()
    layout, offered = game.layout, np.zeros(100, np.int32)
    actions = layout.rides + layout.ticket * layout.stations + layout.destination
    for seed in range(8 if game.num_private > 30 else 40):
        live, outcome = LiveGame(game, 0, START, [seed]), playout.GOING_ON
        guesses = [live.private(0)] * (1 + game.detectives)
        world = np.hstack([live.state[: layout.suspects], 0, guesses])
        while not live.is_over:
            legal = live.turn().actions
            if outcome != playout.GOING_ON:  # A capture is owned up to only on Mr X's turn.
                live.play(legal[0])
                continue
            np.testing.assert_array_equal(
                world[4 : layout.suspects], live.state[4 : layout.suspects]
            )
            special = {playout.STAY: PASS if live.seat else CAUGHT, playout.DOUBLE: layout.double}
            count, option, outcome = random_ply(layout, game.distances, world, offered, dice)
            kept = {special.get(each, actions[each]) for each in offered[:count]}
            assert kept <= set(legal)
            assert all(live.name_of(a).startswith(("black", "double")) for a in set(legal) - kept)
            live.play(special.get(option, actions[option]))
        while outcome == playout.GOING_ON:  # It sees that all are stuck only once they have passed.
            _, option, outcome = random_ply(layout, game.distances, world, offered, dice)
            assert option == playout.STAY or world[layout.doubles + 1] == 0
        assert live.payoff == (1 if outcome == playout.ESCAPED else -1)
        outcomes.add(outcome)
    assert len(outcomes) == 2
