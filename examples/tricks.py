"""A trick-taking game in plain Python, with six cards: the jack, queen and king of two suits.

The declarer is dealt three cards and discards one face down. The defender is dealt two, and leads.
Players follow suit if they can. The first trick is worth 1 and the last is worth 2.
"""

from itertools import combinations

from league_envs import TERMINAL, HiddenRules

CARDS = ["Jh", "Qh", "Kh", "Js", "Qs", "Ks"]
NOT_YET, FACE_DOWN = 6, 7
DECLARER, DEFENDER = 0, 1
# A hand is all the cards that were dealt, and the one that was discarded.
HANDS = [(cards, None) for size in (2, 3) for cards in combinations(range(6), size)]
HANDS += [(cards, card) for cards in combinations(range(6), 3) for card in cards]


def name_of(cards, discard):
    kept = "".join(CARDS[card] for card in cards if card != discard)
    return kept if discard is None else f"{kept}-{CARDS[discard]}"


def winner(leader, led, followed):
    return 1 - leader if followed // 3 == led // 3 and followed > led else leader


class Tricks(HiddenRules):
    """A state is what both have seen: that a card was discarded, and then the four cards played."""

    values = range(8)
    num_actions = 8
    max_plies = 5
    max_payoff = 3
    seat_names = ("Declarer", "Defender")
    hands = tuple(name_of(*hand) for hand in HANDS)

    def prior(self, player):
        size = 3 if player == DECLARER else 2
        return [len(cards) == size and discard is None for cards, discard in HANDS]

    def can_coexist(self, first, second):
        return not set(HANDS[first][0]) & set(HANDS[second][0])

    def start(self):
        return (NOT_YET,) * 5

    def player(self, state):
        if NOT_YET not in state:
            return TERMINAL
        turn = state.index(NOT_YET)
        if turn < 3:
            return [DECLARER, DEFENDER, DECLARER][turn]
        leader = winner(DEFENDER, *state[1:3])
        return leader if turn == 3 else 1 - leader

    def legal(self, state):
        return [card for card in range(6) if card not in state]

    def playable(self, state, hand):
        cards, discard = HANDS[hand]
        held = [card for card in self.legal(state) if card in cards and card != discard]
        turn = state.index(NOT_YET)
        following = [card for card in held if turn in (2, 4) and card // 3 == state[turn - 1] // 3]
        return following or held

    def shown(self, state, move):
        return FACE_DOWN if state[0] == NOT_YET else move

    def hand_after(self, state, hand, move):
        return HANDS.index((HANDS[hand][0], move)) if state[0] == NOT_YET else hand

    def step(self, state, move):
        turn = state.index(NOT_YET)
        return *state[:turn], move, *state[turn + 1 :]

    def payoff(self, state, first, second):
        early = winner(DEFENDER, *state[1:3])
        late = winner(early, *state[3:5])
        return (1 - 2 * early) + 2 * (1 - 2 * late)

    def format_move(self, state, move):
        return "discard" if move == FACE_DOWN else CARDS[move]
