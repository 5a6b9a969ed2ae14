import copy
import hashlib

import numpy as np
import pytest

from league.search.gtcfr.whole_tree import PublicTree, equilibrium
from league.solvers.linear_program import solve_lp
from league.solvers.sequence_form.unroll import unroll
from league_base.errors import InputError
from league_envs.core.game import PAD, TERMINAL
from league_envs.core.registry import make_game
from league_envs.core.table import open_table
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.maps import DEALT, MAPS, Map
from league_envs.games.scotland_yard.rules import ROUND, STATIONS

TAXIS = (1, 2), (2, 3), (3, 4), (4, 5), (5, 1), (5, 6), (2, 6)
BUSES = (1, 3), (3, 6), (4, 6)
TINY = Map({"taxi": TAXIS, "bus": BUSES}, (3, 4), (1,), (3, 1), (3, 1), 4, (2,), doubles=0)
SHORT_OF_TICKETS = TINY._replace(
    detective_starts=(1, 2), fugitive_tickets=(1, 0), detective_tickets=(1, 1), rounds=6
)


def on_map(board, monkeypatch):
    monkeypatch.setitem(MAPS, "test", board)
    return ScotlandYard(map="test")


def lp_value(game):
    form = unroll(game).form
    return form.value(solve_lp(form))


class Referee:
    """The rules again, with every piece in the open."""

    def __init__(self, board, starts):
        self.board, self.at = board, list(starts)
        names = [name.replace("ferry", "black") for name in board.links]
        counts = [board.fugitive_tickets] + [board.detective_tickets] * len(board.detective_starts)
        self.tickets = [dict(zip(names, held, strict=True)) for held in counts]
        self.turn, self.round, self.payoff = 0, 0, None
        self.doubles, self.halves = board.doubles, 0

    def rides(self, piece):
        return {
            f"{ticket}-{there}"
            for transport, pairs in self.board.links.items()
            for pair in pairs
            if self.at[piece] in pair and (there := sum(pair) - self.at[piece]) not in self.at[1:]
            for ticket in (transport, "black")
            if self.tickets[piece].get(ticket)
        }

    def options(self):
        if self.turn:
            return self.rides(self.turn) or {"pass"}
        if self.at[0] in self.at[1:] or not self.rides(0):
            return {"caught"}
        may_double = self.doubles and not self.halves and self.board.rounds - self.round >= 2
        return self.rides(0) | ({"double"} if may_double else set())

    def play(self, move):
        """Returns what the other side sees."""
        if move == "double":
            self.doubles, self.halves = self.doubles - 1, 2
            return move
        piece, (ticket, _, there) = self.turn, move.partition("-")
        if there:
            self.at[piece] = int(there)
            self.tickets[piece][ticket] -= 1
            self.tickets[0][ticket] += piece > 0
        self.round += piece == 0
        self.halves = max(self.halves - 1, 0)
        self.turn = 0 if self.halves else (piece + 1) % len(self.at)
        if move == "caught":
            self.payoff = -1
        elif piece == 0 and not any(self.rides(d) for d in range(1, len(self.at))):
            self.payoff = 1
        elif piece and self.turn == 0 and self.round == self.board.rounds:
            self.payoff = -1 if self.at[0] in self.at[1:] else 1
        return move if piece or self.round in self.board.reveals else ticket


def referee_random_games(game, count):
    """Returns the payoffs and the sorts of move that came up."""
    rng, seen, layout = np.random.default_rng(0), set(), game.layout
    for _ in range(count):
        table = open_table(game, 1, rng)
        starts = table.states[0, STATIONS : layout.tickets] + 1
        referee = Referee(game.map, [table.privates[0, 0] + 1, *starts])
        assert len(set(referee.at)) == len(referee.at)
        while table.player()[0] != TERMINAL:
            state, actions = table.states[0].copy(), np.flatnonzero(table.action_mask()[0])
            assert referee.payoff is None
            assert {game.format_action(state, action) for action in actions} == referee.options()
            assert set(game.moves(state[None]).branch) == set(game.legal(state[None])[0]) - {PAD}
            action = rng.choice(actions)
            table.play(np.array([action]))
            shown = referee.play(game.format_action(state, action))
            assert game.format_move(state, table.branches[0][-1]) == shown
            assert game.possible(table.states)[0, 0, referee.at[0] - 1]
            held = [count for purse in referee.tickets for count in purse.values()]
            assert table.states[0, layout.tickets : layout.doubles].tolist() == held
            seen.add(shown.partition("-")[0])
        assert table.payoff()[0] == referee.payoff
        assert len(table.branches[0]) <= game.max_plies
        seen.add(referee.payoff)
    return seen


@pytest.mark.parametrize("board", [MAPS["glasses"], TINY, SHORT_OF_TICKETS])
def test_random_games_agree_with_a_plain_referee(board, monkeypatch):
    assert {-1, 1} <= referee_random_games(on_map(board, monkeypatch), 40)


@pytest.mark.parametrize(
    "options", ["", "stations=20,detectives=3,tickets=2/1/1,x_tickets=1/0/0/2/2,rounds=7"]
)
def test_random_games_in_a_city_agree_with_the_referee(options):
    seen = referee_random_games(make_game(f"scotland-yard:{options}"), 80 if options else 12)
    assert {-1, 1, "taxi", "bus", "underground", "black", "double", "pass", "caught"} <= seen


def test_random_games_in_london_agree_with_the_referee(public_data):
    game = ScotlandYard(map=str(public_data / "scotland-yard" / "london.txt"))
    assert {-1, 1, "black", "double", "pass"} <= referee_random_games(game, 12)


def test_the_suspects_are_exactly_where_some_secret_path_leads():
    game, rng = (
        make_game("scotland-yard:stations=30,starts=1/30,rounds=9"),
        np.random.default_rng(1),
    )
    for _ in range(5):
        state = game.initial()[0]
        cards = set(game.map.start_cards) - {1, 30}
        referees = {card: Referee(game.map, [card, 1, 30]) for card in cards}
        while branches := game.legal_moves(state):
            shown, before, referees = rng.choice(list(branches)), referees.values(), {}
            for referee in before:
                for move in referee.options():
                    if shown in (move, move.partition("-")[0]):
                        twin = copy.deepcopy(referee, {id(game.map): game.map})
                        assert twin.play(move) == shown
                        referees[twin.at[0]] = twin
            state = game.after(state, branches[shown])
            assert suspects(game, state) == set(referees)


def suspects(game, state):
    return set(np.flatnonzero(game.possible(state[None])[0, 0]) + 1)


@pytest.fixture
def street(tmp_path):
    """Stations 1 to 9 in a row, a bus from 3 to 6 and a ferry from 3 to 8. Mr X starts at 3."""
    rows = [f"{a} {a + 1} taxi" for a in range(1, 9)] + ["3 6 bus", "3 8 ferry", "start 3"]
    (path := tmp_path / "street.txt").write_text("\n".join(rows))
    return lambda **options: ScotlandYard(map=str(path), **{"starts": "9", **options})


def payoff(game, state, station):
    assert game.player(state[None])[0] == TERMINAL
    return game.terminal_values(state[None], np.ones((1, 2, game.num_private)))[0, 0, station - 1]


def test_a_black_ticket_hides_the_transport_and_alone_pays_for_the_ferry(street):
    game = street()
    for ticket, stations in ("taxi", {2, 4}), ("bus", {6}), ("black", {2, 4, 6, 8}):
        assert suspects(game, game.replay(moves=ticket)) == stations
    game = street(starts="8")
    assert list(game.legal_moves(game.replay(moves="taxi"))) == ["taxi-7", "taxi-9"]
    game = street(x_tickets="4/3/3/0/0")
    assert list(game.private_actions(game.initial()[0], 2)) == ["taxi-2", "taxi-4", "bus-6"]


def test_a_double_move_takes_two_rounds_and_may_surface_in_either_half(street):
    game = street(reveals="1")
    assert suspects(game, game.replay(moves="double bus-6 taxi")) == {5, 7}
    game = street(reveals="2")
    state = game.replay(moves="double bus taxi-5")
    assert (suspects(game, state), state[ROUND], game.player(state[None])[0]) == ({5}, 2, 1)
    assert "3 taxi, 2 bus, 3 underground, 5 black, 1 double" in game.render(state)


@pytest.mark.parametrize(
    ("moves", "may_double"),
    [
        ("", True),
        ("double", False),
        ("double taxi", False),
        ("double taxi taxi 8", True),
        ("double taxi taxi 8 double taxi taxi 9", False),  # He has none left.
        ("taxi 8 taxi 9 taxi 8 taxi 9", True),
        ("taxi 8 taxi 9 taxi 8 taxi 9 taxi 8", False),  # One round is left.
    ],
)
def test_when_mr_x_may_double(street, moves, may_double):
    game = street(rounds=6, reveals="none")
    assert ("double" in game.legal_moves(game.replay(moves=moves))) == may_double


def test_the_detectives_have_the_last_move(street):
    game = street(rounds=2, reveals="none")
    state = game.replay(moves="double black taxi")
    assert game.player(state[None])[0] == 1
    state = game.replay(moves="double taxi black 8")
    assert [payoff(game, state, station) for station in (1, 3, 5)] == [1, 1, 1]
    game = street(rounds=1, reveals="none")
    assert [payoff(game, game.replay(moves="black 8"), station) for station in (6, 8)] == [1, -1]


def test_a_capture_in_mid_round_stands(street):
    game = street(starts="7/1")
    state = game.replay(moves="bus 6 2")
    assert list(game.legal_moves(state)) == ["caught"]
    assert payoff(game, game.replay(moves="bus 6 2 caught"), 6) == -1


def test_stuck_detectives_pass_and_mr_x_wins_once_all_are_stuck(street):
    game = street(starts="9/8", tickets="1/0/0", x_tickets="1/0/0/0/0", reveals="none")
    assert list(game.legal_moves(game.replay(moves="taxi"))) == ["pass"]  # Blocked by the other.
    state = game.replay(moves="taxi pass 7 taxi 8")  # Mr X rode on a ticket that one of them spent.
    assert list(game.legal_moves(state)) == ["pass"]  # Out of tickets.
    assert payoff(game, game.replay(moves="taxi pass 7 taxi 8 pass taxi"), 2) == 1


@pytest.mark.parametrize(
    "options", [{"x_tickets": "0/0/3/0/2"}, {"x_tickets": "4/0/0/0/2", "starts": "2/4"}]
)
def test_mr_x_loses_when_he_cannot_move(street, options):
    game = street(**options)
    assert list(game.legal_moves(game.initial()[0])) == ["caught"]
    assert payoff(game, game.replay(moves="caught"), 3) == -1


def test_the_deal_is_uniform_and_its_chances_add_up(monkeypatch):
    board = TINY._replace(start_cards=(1, 3, 4, 6), detective_starts=(DEALT,), rounds=2)
    fixed = [board._replace(detective_starts=(card,)) for card in board.start_cards]
    values = [lp_value(on_map(each, monkeypatch)) for each in fixed]
    assert len(set(np.round(values, 6))) > 1
    assert lp_value(on_map(board, monkeypatch)) == pytest.approx(np.mean(values), abs=1e-6)
    game = make_game("scotland-yard")
    chances = game.chance(game.replay(moves="3 start-5")[None])[0]
    np.testing.assert_allclose(chances[chances > 0], np.full(16, 1 / 15))


def test_features_tell_apart_all_that_matters():
    game, rng = make_game("scotland-yard:stations=20,detectives=2"), np.random.default_rng(0)
    states, layout = open_table(game, 8, rng).states, game.layout
    states = game.step(states, np.full(8, layout.double, np.int32))
    for state, features in zip(states, game.observe(states), strict=True):
        places = np.eye(20)[state[STATIONS : layout.tickets]].ravel()
        tickets = [4 / 24, 3 / 19, 3 / 11, 1, *[1, 1, 1, 0] * 2, 1 / 2, 1]
        expected = np.hstack([np.eye(25)[0], np.eye(3)[0], places, tickets, state[-20:]])
        np.testing.assert_allclose(features, expected)


def test_glasses_keeps_its_numbering():
    """Stored leagues and strategies rest on it. The digest is from before the game grew."""
    game, digest = make_game("scotland-yard:map=glasses"), hashlib.sha256()
    states = game.initial()
    while len(states):
        legal = game.legal(states)
        for array in states, legal, game.observe(states), *game.moves(states[legal[:, 0] != PAD]):
            digest.update(array.tobytes())
        rows, slots = np.nonzero(legal != PAD)
        states = game.step(states[rows], legal[rows, slots])
    assert (game.spec, game.is_large) == ("scotland-yard:map=glasses", False)
    assert digest.hexdigest()[:16] == "932e7afe295a4289"


def test_merged_locations_give_the_perfect_recall_value_with_a_reveal(monkeypatch):
    game = on_map(TINY, monkeypatch)
    value, tree = lp_value(game), PublicTree(game)
    assert value < lp_value(on_map(TINY._replace(reveals=()), monkeypatch)) - 0.01
    assert -0.99 < value < 0.99
    policy = equilibrium(tree, 1500)
    most, minus_least = tree.payoffs(policy, respond=True)
    assert -minus_least - 1e-9 <= value <= most + 1e-9
    assert tree.payoffs(policy)[0] == pytest.approx(value, abs=1e-3)


def test_glasses_is_a_contest_only_without_a_reveal():
    assert lp_value(make_game("scotland-yard:map=glasses")) == pytest.approx(-7 / 9)
    for turn in range(1, 6):
        assert lp_value(make_game(f"scotland-yard:map=glasses,reveals={turn}")) == pytest.approx(-1)


def test_the_public_history_narrows_down_where_mr_x_is():
    game = make_game("scotland-yard:map=glasses")
    state = game.replay(moves="taxi 2 TAXI-10 taxi 3 8 taxi")
    assert "Mr X at 2 or 5 or 7 or 10 with" in game.render(state)
    with pytest.raises(InputError, match="'3' is not possible here; choose from 2 5 7 10"):
        game.parse_private(state, 0, "3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("map=glases", "Did you mean 'glasses'"),
        ("map=glasses,reveals=6", "rounds from 1 to 5"),
        ("map=glasses,seed=1", "for map=city only"),
        ("map=glasses,detectives=3", "need 4 start cards, and the map has 1"),
        ("map=glasses,starts=6", "no start card for Mr X"),
        ("starts=4/4", "a station of its own"),
        ("starts=4/200", "from 1 to 199"),
        ("starts=4/5,detectives=3", "give each detective a station"),
        ("starts=1/2/3/4/5/6/7/8/9", "limit is 8 detectives"),
        ("stations=501", "stations=501"),
        ("tickets=10/8", "give taxi/bus/underground,"),
        ("x_tickets=4/3/3", "give taxi/bus/underground/black/double,"),
        ("reveals=x", "reveals=none"),
        ("rounds=0", "rounds=0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_game(f"scotland-yard:{options}")
