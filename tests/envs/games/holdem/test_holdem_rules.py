from collections import Counter

import numpy as np
import pytest

from league_envs import CHANCE, TERMINAL, InputError, aec_env, make_game
from league_envs.core.perft import perft
from league_envs.games.holdem import betting, sizing
from league_envs.games.holdem.betting import RAISE, SPENT, STACK, TURN
from support.poker_referee import DECK, Hand

HOLDEM = make_game("holdem")
TABLES = [  # stacks, blinds
    ((20000, 20000), (50, 100)),
    ((1000, 1000), (50, 100)),
    ((2500, 730), (50, 100)),
    ((349, 5000), (50, 100)),
    ((150, 199), (50, 100)),
    ((100, 400), (50, 100)),
    ((400, 100), (50, 100)),
    ((19, 23), (1, 2)),
    ((60, 47), (2, 5)),
]


def game_at(stacks, blinds):
    return make_game("holdem:stack={}/{},blinds={}/{}".format(*stacks, *blinds))


def payoffs(game, state, holes):
    hands = [game.parse_private(state, seat, hole) for seat, hole in enumerate(holes)]
    reach = np.zeros((1, 2, game.num_private))
    reach[0, [0, 1], hands] = 1
    return game.terminal_values(state[None], reach)[0, [0, 1], hands].tolist()


def choices(game, state):
    """Whether the mover may fold, and its least and most raise, with every size between."""
    legal = game.legal(state[None])[0]
    totals = (legal[legal >= RAISE] - RAISE).tolist()
    assert betting.CALL in legal[:2]
    assert not totals or totals[-1] - totals[0] == len(totals) - 1
    return legal[0] == betting.FOLD, (totals[0], totals[-1]) if totals else None


def test_every_hand_of_the_acpc_log_replays_to_its_payoffs(public_data):
    lines = (public_data / "poker/2p.nolimit.h1000.r0.log").read_text().splitlines()
    hands, totals = [line.split(":")[2:] for line in lines if line.startswith("STATE")], Counter()
    for bets, cards, paid, names in hands:
        holes, _, board = cards.partition("/")
        state = HOLDEM.replay(moves=HOLDEM.with_board(bets, board))
        found = payoffs(HOLDEM, state, holes.split("|"))
        assert (state[TURN], found) == (TERMINAL, list(map(int, paid.split("|")))), bets
        totals.update(dict(zip(names.split("|"), map(int, found), strict=True)))
    assert len(hands) == 1000
    assert lines[-1] == "SCORE:{p1}|{p2}:p1|p2".format(**totals)


@pytest.mark.parametrize(("stacks", "blinds"), TABLES, ids=str)
def test_random_hands_agree_with_pokerkit(stacks, blinds):
    game, rng = game_at(stacks, blinds), np.random.default_rng(stacks)
    for _ in range(25):
        hand, state, bets = Hand(rng, stacks, blinds), game.initial()[0], ""
        while hand.actor is not None:
            assert state[TURN] == hand.actor, hand.betting
            assert choices(game, state) == (hand.state.can_fold(), hand.raise_limits()), (
                hand.betting
            )
            hand.play(move := hand.random_move(rng))
            bets += move
            # The one difference: after a small blind's all-in call, ACPC has the big blind check.
            bets += "c" * (
                bets == "c" and stacks[1] == blinds[1] < stacks[0] and hand.actor is None
            )
            state = game.replay(moves=game.with_board(bets, hand.board))
        assert (state[TURN], payoffs(game, state, hand.holes)) == (TERMINAL, hand.payoffs), bets


@pytest.mark.parametrize(("stacks", "blinds"), [*TABLES[1:], ((1200, 1200), (100, 100))], ids=str)
def test_random_hands_agree_with_the_acpc_dealers_own_code(stacks, blinds):
    """OpenSpiel wraps it. With equal blinds PokerKit lets seat 0 open, so it cannot judge those."""
    rules = {"betting": "nolimit", "bettingAbstraction": "fullgame", "firstPlayer": "2 1 1 1"}
    rules |= {"numRounds": 4, "numSuits": 4, "numRanks": 13, "numHoleCards": 2}
    rules |= {"numBoardCards": "0 3 1 1", "stack": "{} {}".format(*stacks)}
    rules |= {"blind": "{1} {0}".format(*blinds)}
    peer = pytest.importorskip("pyspiel").load_game("universal_poker", rules)
    game, rng = game_at(stacks, blinds), np.random.default_rng(stacks)
    for _ in range(25):
        theirs, state, cards = peer.new_initial_state(), game.initial()[0], rng.permutation(52)
        for card in cards[:4]:
            theirs.apply_action(card)
        board = iter(cards[4:].tolist())
        while not theirs.is_terminal():
            assert state[TURN] == theirs.current_player()
            if state[TURN] == CHANCE:
                action = next(board)
                name = DECK[action]
            else:
                legal = theirs.legal_actions()
                names = ["fc"[action] if action < 2 else f"r{action}" for action in legal]
                assert list(game.legal_moves(state)) == names
                slot = rng.choice([0, 1, 1, 1, 2, 3, -1, rng.integers(len(legal))]) % len(legal)
                action, name = legal[slot], names[slot]
            theirs.apply_action(action)
            state = game.after(state, game.parse_move(state, name))
        holes = [DECK[first] + DECK[second] for first, second in cards[:4].reshape(2, 2)]
        assert (state[TURN], payoffs(game, state, holes)) == (TERMINAL, theirs.returns())


def test_the_small_blind_opens_and_the_big_blind_leads_after_the_flop():
    lines = "", "c", "cc", "cc/AsKd2c/", "cc/AsKd2c/c", "cc/AsKd2c/cc/Th/"
    assert [HOLDEM.replay(moves=line)[TURN] for line in lines] == [1, 0, CHANCE, 0, 1, 0]


@pytest.mark.parametrize(("stacks", "blinds"), TABLES, ids=str)
def test_abstract_bets_are_legal_and_distinct(stacks, blinds):
    game, rng, offered = game_at(stacks, blinds), np.random.default_rng(stacks), 0
    for _ in range(30):
        state = game.initial()[0]
        while state[TURN] != TERMINAL:
            legal = game.legal(state[None])[0]
            legal = legal[legal >= 0]
            if state[TURN] != CHANCE:
                shares = rng.choice(
                    [0.01, 0.25, 0.33, 0.5, 0.5, 1, 2, 50], rng.integers(5)
                ).tolist()
                totals = sizing.raise_totals(state, shares, rng.choice([0, 2, np.inf]))
                bets = [total for total in totals if total]
                assert len(totals) == len(shares) + 1
                assert np.isin(RAISE + np.array(bets, int), legal).all()
                # Bets past the shorter stack would all be the same all-in.
                assert len({min(bet, *state[STACK : STACK + 2]) for bet in bets}) == len(bets)
                assert bool(bets) == (legal[-1] >= RAISE) or not shares
                offered += len(bets)
            slot = rng.choice([0, 1, 1, 2, rng.integers(len(legal))])
            state = game.after(state, legal[min(slot, len(legal) - 1)])
    assert offered or min(stacks) == blinds[1]


def test_bets_of_different_sizes_give_different_features():
    states = HOLDEM.step(HOLDEM.initial(19801), RAISE + np.arange(200, 20001, dtype=np.int32))
    assert states[:, SPENT + 1].tolist() == list(range(200, 20001))
    assert len({row.tobytes() for row in HOLDEM.observe(states)}) == len(states)


@pytest.mark.parametrize("moves", ["", "r4", "cc/As", "r7c/AsKd2c/c", "r9c/AsKd2c/Th"])
def test_perft_by_arithmetic_equals_perft_by_listing(moves):
    game = make_game("holdem:stack=9/12,blinds=1/2")
    state = game.replay(moves=moves)
    for depth in range(5):
        assert game.count_paths(state, depth) == perft(game, state[None], depth)


@pytest.mark.parametrize(
    ("arguments", "place"),
    [
        ("--moves cc --board AsKdas", "card 3 of the board 'AsKdas', As, is a duplicate of card 1"),
        ("--moves cc/AsKd2c/cc/Kd", "move 8, 'Kd', is illegal: Kd is a duplicate"),
        ("--hand QhQh", "card 2 of the hand 'QhQh', Qh, is a duplicate of card 1"),
        ("--moves cc --board AsKd2c --hand QhKd", "Kd in the hand 'QhKd' is a duplicate"),
        ("--moves cc --board AsKx2c", "card 2 of the board 'AsKx2c', 'kx', is not a card"),
        ("--hand AsKdQh", "must be two cards"),
        ("--moves r199", "move 1, 'r199', is illegal: in the preflop betting, the legal moves are"),
        ("--moves r300r499", "move 2, 'r499', is illegal"),
        ("--moves r20001", "f, c, r200..r20000"),
        ("--moves r300c/r350 --board AsKd2c", "move 3, 'r350', is illegal: in the flop betting"),
        ("--moves r20000r20000", "the legal moves are f, c"),
        ("--moves r250.5", "move 1, 'r250.5', is illegal"),
        ("--moves cf", "move 2, 'f', is illegal"),
        ("--moves fc", "move 2, 'c', is illegal: the game is already over"),
        ("--moves r300/c", "the '/' after move 1 ends the preflop betting too soon"),
        ("--moves cc/c", "the flop is dealt next"),
        ("--moves cc --board AsKd2c3c", "has 4 cards, but the betting 'cc' has reached the flop"),
        ("--perft 3", "choose a smaller"),
    ],
)
def test_a_fault_is_named_with_its_place(cli, arguments, place):
    refusal = cli("show", "holdem", *arguments.split()).refusal
    assert place in refusal
    assert len(refusal) < 300


@pytest.mark.parametrize("options", ["stack=99", "stack=0", "blinds=a/b", "stack=1000001"])
def test_impossible_chips_are_refused(options):
    with pytest.raises(InputError, match=f"option {options}"):
        make_game(f"holdem:{options}")


def test_show_lists_every_raise_in_json_and_abbreviates_them_in_text(cli):
    position = "show", "holdem", "--moves", "r300c/r600", "--board", "as kd 10♣", "--hand", "2h 9h"
    facts = cli(*position, "--json").json
    assert facts["legal_moves"] == ["f", "c", *(f"r{total}" for total in range(900, 20001))]
    assert (facts["player"], facts["hand"]) == (1, "9h2h")
    assert "Player 1 to move: f c r900..r20000\n" in cli(*position).out


def test_show_takes_a_board_and_a_hand_in_other_games(cli):
    assert "board Qh" in cli("show", "leduc", "--moves", "rc", "--board", "Qh").out
    scotland_yard = cli("show", "scotland-yard:map=glasses", "--hand", "6", "--json").json
    assert scotland_yard["legal_moves"] == ["taxi-5", "taxi-7"]
    assert "hides nothing" in cli("show", "tic-tac-toe", "--hand", "As").refusal


def test_depth_refuses_and_an_illegal_action_is_reported_briefly(cli):
    assert "has too many" in cli("depth", "holdem").refusal
    (env := aec_env("holdem")).reset(seed=0)
    with pytest.raises(InputError, match=r"the legal actions are \[0, 1, 254\.\.20054\]$"):
        env.step(100)
