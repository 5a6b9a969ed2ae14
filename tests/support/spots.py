"""The slow twin of a spot: its own betting, a dense matrix at each ending, and the LP."""

from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from league_envs.games.holdem.cards import HAND_BITS, NAMES, bits_of, format_hand, parse_cards
from league_envs.games.holdem.evaluator import strengths
from league_envs.games.holdem.ranges import parse_range


class SlowSpot:
    """A sequence is (line, move), the same for all of a player's hands; the empty one is None."""

    def __init__(self, board, oop, ip, pot, stack, bets, raises, max_raises, least_bet=100):
        cards = parse_cards(board)
        ranges = [parse_range(text) * (HAND_BITS & bits_of(cards) == 0) for text in (oop, ip)]
        self.hands = [np.flatnonzero(weights) for weights in ranges]
        self.bits = [HAND_BITS[hands] for hands in self.hands]
        deals = np.outer(*(weights[weights > 0] for weights in ranges))
        deals *= self.bits[0][:, None] & self.bits[1] == 0
        self.total, self.sizes, self.least_bet = pot // 2 + stack, (bets, raises), least_bet
        self.max_raises, self.decisions, self.endings = max_raises, ([], []), []
        self._round(cards, deals / deals.sum(), "", pot // 2, (None, None))

    def _round(self, board, deals, line, spent, last):
        self._decide(board, deals, line, (spent, spent), last, 0, 0, self.least_bet, False)

    def _decide(self, board, deals, line, spent, last, mover, made, least, closes):
        faced, totals = spent[1 - mover], set()
        if faced < self.total and made <= self.max_raises:
            for share in self.sizes[made > 0]:
                total = np.inf if share == "allin" else faced + max(least, round(2 * faced * share))
                totals.add(total if self.total - total >= 0.2 * total else self.total)
        moves = ["f"] * (faced > spent[mover]) + ["c"] + [f"r{n}" for n in sorted(totals)]
        self.decisions[mover].append((line, moves, last[mover], bits_of(board)))
        for move in moves:
            after = (last[0], (line, move)) if mover else ((line, move), last[1])
            if move == "f":
                self.endings.append((after, deals * spent[mover] * (1 if mover else -1)))
            elif move == "c" and closes:
                self._close(board, deals, line + move, faced, after)
            else:
                total = faced if move == "c" else int(move[1:])
                now = (faced, total) if mover else (total, faced)
                rest = 1 - mover, made + (move != "c"), max(least, total - faced), True
                self._decide(board, deals, line + move, now, after, *rest)

    def _close(self, board, deals, line, spent, last):
        if len(board) == 5:
            first, second = (strengths(bits | bits_of(board)) for bits in self.bits)
            self.endings.append((last, deals * spent * np.sign(first[:, None] - second)))
            return
        for card in set(range(52)) - set(board):
            left = deals * np.outer(*(bits & bits_of([card]) == 0 for bits in self.bits)) / 44
            go_on = self._close if spent == self.total else self._round
            go_on([*board, card], left, f"{line}/{NAMES[card]}/", spent, last)

    def names(self, player, line, board):
        """The information state of each hand, or None if the board blocks it."""
        suffix = f":{line.removesuffix('/')}" if line else ""
        hands = self.hands[player]
        return [None if HAND_BITS[h] & board else format_hand(h) + suffix for h in hands]

    def states(self):
        return {
            name: moves
            for player in range(2)
            for line, moves, _, board in self.decisions[player]
            for name in filter(None, self.names(player, line, board))
        }

    def flows(self, player, table):
        flow = {None: np.ones(len(self.hands[player]))}
        for line, moves, parent, board in self.decisions[player]:
            names = self.names(player, line, board)
            for move in moves:
                flow[line, move] = flow[parent] * [table[n][move] if n else 0 for n in names]
        return flow

    def value(self, table):
        first, second = self.flows(0, table), self.flows(1, table)
        return sum(first[a] @ payoff @ second[b] for (a, b), payoff in self.endings)

    def best_response(self, player, table):
        flow, values = self.flows(1 - player, table), defaultdict(float)
        for last, payoff in self.endings:
            values[last[player]] += (-payoff.T if player else payoff) @ flow[last[1 - player]]
        for line, moves, parent, _ in reversed(self.decisions[player]):
            values[parent] += np.max([values[line, move] for move in moves], axis=0)
        return values[None].sum()

    def _conservation(self, player):
        """The sequences' numbers, and the flow constraints of one hand."""
        number, entries = {None: 0}, [(0, 0, 1)]
        for row, (line, moves, parent, _) in enumerate(self.decisions[player], start=1):
            entries.append((row, number[parent], -1))
            entries += [(row, number.setdefault((line, m), len(number)), 1) for m in moves]
        rows, columns, signs = zip(*entries, strict=True)
        return number, sparse.coo_array((signs, (rows, columns)))

    def lp_value(self):
        (first, own), (second, other) = self._conservation(0), self._conservation(1)
        m, n = map(len, self.hands)
        payoff = np.zeros((len(first), m, len(second), n))
        for (a, b), block in self.endings:
            payoff[first[a], :, second[b]] += block
        payoff = sparse.csr_array(payoff.reshape(len(first) * m, -1))
        own, other = sparse.kron(own, sparse.eye(m)), sparse.kron(other, sparse.eye(n))
        flows, values = own.shape[1], other.shape[0]
        result = linprog(
            np.r_[np.zeros(flows), -1.0 * (np.arange(values) < n)],
            A_ub=sparse.hstack([-payoff.T, other.T]),
            b_ub=np.zeros(other.shape[1]),
            A_eq=sparse.hstack([own, sparse.coo_array((own.shape[0], values))]),
            b_eq=np.arange(own.shape[0]) < m,
            bounds=[(0, None)] * flows + [(None, None)] * values,
        )
        return -result.fun

    def discounted_cfr(self, iterations):
        """Each decision's average strategy [hands, moves], by alternating updates."""
        regrets, sums = defaultdict(float), defaultdict(float)

        def strategies(player):
            found = {}
            for line, moves, _, _ in self.decisions[player]:
                odds = np.maximum(regrets[line], np.zeros((len(self.hands[player]), len(moves))))
                odds[~odds.any(axis=1)] = 1
                found[line] = odds / odds.sum(axis=1, keepdims=True)
            return found

        for t, player in np.ndindex(iterations, 2):
            flow, other = {None: np.ones(len(self.hands[1 - player]))}, strategies(1 - player)
            for line, moves, parent, _ in self.decisions[1 - player]:
                reach = flow[parent][:, None] * other[line]
                flow |= {(line, move): reach[:, n] for n, move in enumerate(moves)}
                sums[line] += (t + 1) ** 3 * reach
            values, own = defaultdict(float), strategies(player)
            for last, payoff in self.endings:
                values[last[player]] += (-payoff.T if player else payoff) @ flow[last[1 - player]]
            for line, moves, parent, _ in reversed(self.decisions[player]):
                options = np.array([values[line, move] for move in moves]).T
                value = (options * own[line]).sum(axis=1)
                values[parent] += value
                total = regrets[line] + options - value[:, None]
                regrets[line] = total * np.where(total > 0, 1 / (1 + (t + 1) ** -1.5), 0.5)
        return {line: total / total.sum(axis=1, keepdims=True) for line, total in sums.items()}
