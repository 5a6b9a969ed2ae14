"""PokerKit as a referee, in ACPC's terms. Nothing here uses our rules."""

from pokerkit import Automation, NoLimitTexasHoldem

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
_BY_HAND = Automation.HOLE_DEALING, Automation.BOARD_DEALING, Automation.CARD_BURNING
_AUTOMATIC = tuple(step for step in Automation if step not in _BY_HAND)


class Hand:
    """One hand. Seat 0 is the big blind, and amounts are totals for the hand."""

    def __init__(self, rng, stacks=(20000, 20000), blinds=(50, 100)):
        cards = [DECK[card] for card in rng.permutation(52)[:9]]
        self.holes = ["".join(cards[:2]), "".join(cards[2:4])]
        self._streets = ["".join(cards[4:7]), cards[7], cards[8]]
        self.stacks, self.betting, self.board, self.folder = stacks, "", "", None
        self.state = NoLimitTexasHoldem.create_state(
            _AUTOMATIC, False, 0, blinds, blinds[1], stacks, 2
        )
        for hole in self.holes:
            self.state.deal_hole(hole)

    @property
    def actor(self):
        return self.state.actor_index

    @property
    def payoffs(self):
        return [
            after - before for after, before in zip(self.state.stacks, self.stacks, strict=True)
        ]

    def raise_limits(self):
        if not self.state.can_complete_bet_or_raise_to():
            return None
        least = self.state.min_completion_betting_or_raising_to_amount
        most = self.state.max_completion_betting_or_raising_to_amount
        return least + self._earlier(), most + self._earlier()

    def random_move(self, rng):
        """Many calls and small raises, so that hands go deep and stacks run short."""
        moves = ["c"] * 5 + ["f"] * self.state.can_fold()
        if limits := self.raise_limits():
            least, most = limits
            sizes = (
                least,
                most,
                rng.integers(least, most + 1),
                min(most, least + rng.integers(least)),
            )
            moves += [f"r{size}" for size in sizes]
        return moves[rng.integers(len(moves))]

    def play(self, move):
        if move == "f":
            self.folder = self.actor
            self.state.fold()
        elif move == "c":
            self.state.check_or_call()
        else:
            self.state.complete_bet_or_raise_to(int(move[1:]) - self._earlier())
        self.betting += move
        while self.state.can_burn_card("??"):
            self.state.burn_card("??")
            self.state.deal_board(street := self._streets.pop(0))
            self.betting, self.board = f"{self.betting}/", f"{self.board}/{street}"

    def _earlier(self):
        """What the actor put in before this round."""
        seat = self.actor
        return self.stacks[seat] - self.state.stacks[seat] - self.state.bets[seat]
