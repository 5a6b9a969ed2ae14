"""A bluffing game in plain Python. Each player antes 1 and draws one card from a small deck."""

from league_envs import TERMINAL, HiddenRules

NOT_YET, CHECK, SMALL, BIG, FOLD, CALL = range(6)
BETS = {SMALL: 1, BIG: 3}


class HighCard(HiddenRules):
    """A state is the moves so far, of which there are three at most. It holds no card."""

    values = range(6)
    num_actions = 6
    max_plies = 3
    max_payoff = 4

    def __init__(self, cards: int = 6):
        self.hands = [str(card + 1) for card in range(cards)]

    def can_coexist(self, first, second):
        return first != second

    def start(self):
        return NOT_YET, NOT_YET, NOT_YET

    def player(self, state):
        if FOLD in state or CALL in state or state[:2] == (CHECK, CHECK):
            return TERMINAL
        return state.index(NOT_YET) % 2

    def legal(self, state):
        return [FOLD, CALL] if SMALL in state or BIG in state else [CHECK, SMALL, BIG]

    def step(self, state, move):
        turn = state.index(NOT_YET)
        return *state[:turn], move, *state[turn + 1 :]

    def payoff(self, state, first, second):
        if FOLD in state:
            return 1 if state.index(FOLD) == 1 else -1
        stake = 1 + sum(BETS.get(move, 0) for move in state)
        return stake if first > second else -stake

    def format_move(self, state, move):
        return ["", "check", "small", "big", "fold", "call"][move]
