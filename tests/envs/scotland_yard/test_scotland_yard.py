import numpy as np
import pytest

from league.search.gtcfr.whole_tree import PublicTree, equilibrium
from league.solvers.linear_program import solve_lp
from league.solvers.unroll import unroll
from league_envs.errors import InputError
from league_envs.game import TERMINAL
from league_envs.registry import make_game
from league_envs.scotland_yard.game import ScotlandYard
from league_envs.scotland_yard.maps import MAPS, Map
from league_envs.table import open_table

TAXIS = (1, 2), (2, 3), (3, 4), (4, 5), (5, 1), (5, 6), (2, 6)
TINY = Map({"taxi": TAXIS, "bus": ((1, 3), (3, 6), (4, 6))}, (3, 4), (1,), (3, 1), (3, 1), 4, (2,))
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

    def __init__(self, board, start):
        self.board, self.at = board, [start, *board.detective_starts]
        counts = [board.fugitive_tickets] + [board.detective_tickets] * len(board.detective_starts)
        self.tickets = [dict(zip(board.links, held, strict=True)) for held in counts]
        self.turn, self.round, self.payoff = 0, 0, None

    def rides(self, piece):
        return {
            f"{transport}-{there}"
            for transport, pairs in self.board.links.items()
            for pair in pairs
            for here, there in (pair, pair[::-1])
            if here == self.at[piece]
            and there not in self.at[1:]
            and self.tickets[piece][transport]
        }

    def options(self):
        if self.turn:
            return self.rides(self.turn) or {"pass"}
        return {"caught"} if self.at[0] in self.at[1:] else self.rides(0) or {"caught"}

    def play(self, move):
        """Returns what the other side sees."""
        piece, (transport, _, there) = self.turn, move.partition("-")
        if there:
            self.at[piece] = int(there)
            self.tickets[piece][transport] -= 1
            self.tickets[0][transport] += piece > 0
        self.round += piece == 0
        self.turn = (piece + 1) % len(self.at)
        if move == "caught":
            self.payoff = -1
        elif piece == 0 and not any(self.rides(d) for d in range(1, len(self.at))):
            self.payoff = 1
        elif self.turn == 0 and self.round == self.board.rounds:
            self.payoff = -1 if self.at[0] in self.at[1:] else 1
        return move if piece or self.round in self.board.reveals else transport


@pytest.mark.parametrize("board", [MAPS["glasses"], TINY, SHORT_OF_TICKETS])
def test_random_games_agree_with_a_plain_referee(board, monkeypatch):
    game, rng, payoffs = on_map(board, monkeypatch), np.random.default_rng(0), set()
    for _ in range(40):
        table = open_table(game, 1, rng)
        referee = Referee(board, table.privates[0, 0] + 1)
        while table.player()[0] != TERMINAL:
            state, actions = table.states[0].copy(), np.flatnonzero(table.action_mask()[0])
            assert referee.payoff is None
            assert {game.format_action(state, action) for action in actions} == referee.options()
            action = rng.choice(actions)
            table.play(np.array([action]))
            shown = referee.play(game.format_action(state, action))
            assert game.format_move(state, table.branches[0][-1]) == shown
            assert game.possible(table.states)[0, 0, referee.at[0] - 1]
        assert table.payoff()[0] == referee.payoff
        payoffs.add(referee.payoff)
    assert payoffs == {-1, 1}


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
        assert lp_value(make_game(f"scotland-yard:reveals={turn}")) == pytest.approx(-1)


def test_the_public_history_narrows_down_where_mr_x_is():
    game = make_game("scotland-yard")
    state = game.replay(moves="taxi 2 TAXI-10 taxi 3 8 taxi")
    assert "Mr X at 2 or 5 or 7 or 10 with" in game.render(state)
    with pytest.raises(InputError, match="'3' is not possible here; choose from 2 5 7 10"):
        game.parse_private(state, 0, "3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("map=glases", "Did you mean 'glasses'"),
        ("reveals=6", "rounds from 1 to 5"),
        ("reveals=x", "reveals=none"),
        ("rounds=0", "rounds=0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_game(f"scotland-yard:{options}")
