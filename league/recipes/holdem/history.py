"""A hand as players tell it: in words and big blinds, street by street."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from league_base.arrays import States
from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL, Game
from league_envs.games.holdem import betting, notation
from league_envs.games.holdem.betting import DEAL, DEALT, RAISE, ROUNDS, SPENT, STACK, TURN
from league_envs.games.holdem.cards import DECK, NAMES
from league_envs.games.holdem.game import Holdem

SEATS = "BB", "SB"
_WORDS = re.compile(
    r"""\b(?:
        (?P<all_in>all[ _-]?in|shove|jam) | (?P<limp>limp) | r[0-9]+\.[0-9]+ |
        (?:bet|raise(?:\s+to)?)
        (?:\s*(?P<size>[0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+)\s*(?P<unit>bb|x|%(?:\s*pot)?)?)?
    )(?![a-z0-9.])""",
    re.IGNORECASE | re.VERBOSE,
)
Moves = str | Sequence[str]


class History:
    """What both players have seen of one hand."""

    def __init__(self, game: Game, moves: Moves, board: str | None = None) -> None:
        assert isinstance(game, Holdem)
        moves = in_acpc(game, moves)
        if board:
            moves = game.with_board(_as_text(moves), board)
        self.game, (self.states, self.branches) = game, game.history(None, moves)
        self.state = self.states[-1]
        self.board = [branch - DEAL for branch in self.branches if DEAL <= branch < RAISE]
        self.mover, self.pot = int(self.state[TURN]), int(self.state[SPENT : SPENT + 2].sum())

    def require_decision(self) -> None:
        if self.mover == TERMINAL or (
            self.mover == CHANCE and betting.is_all_in(self.state[None], 0)
        ):
            raise InputError(
                "the game is over, so nothing is left to decide; leave out the last move"
            )
        if self.mover == CHANCE:
            street = ROUNDS[self.state[betting.ROUND]]
            raise InputError(f"the {street} is dealt next; add it to the board, or to the moves")

    def amount(self, chips: float) -> str:
        return notation.in_big_blinds(round(chips), self.game.big_blind)

    def label(self, move: str) -> str:
        """Of a move that may come next."""
        earlier = notation.spent_on_earlier_streets(self.states)[-1]
        return notation.spoken(self.state, self.game.parse_move(self.state, move), earlier)

    def in_acpc(self, choices: str) -> str:
        """Moves that may come next, such as `fold, all in`."""
        return _WORDS.sub(lambda words: _read_words(self.states, words) + " ", choices)

    def spent(self, seat: int) -> int:
        return int(self.state[SPENT + seat])

    def behind(self, seat: int) -> int:
        return int(self.state[STACK + seat]) - self.spent(seat)

    def stacks(self) -> str:
        big, small = map(self.amount, self.game.stacks)
        return f"stacks of {big}" if big == small else f"stacks of {big} (BB) and {small} (SB)"

    def streets(self, seats: Sequence[str] = SEATS) -> list[str]:
        """A line for each street so far, with its board and its betting."""
        labels = self.game.move_labels(self.states, self.branches)
        bets = [
            (state[DEALT], f"{seats[state[TURN]]} {in_third_person(label)}")
            for state, label in zip(self.states, labels, strict=False)
            if state[TURN] != CHANCE
        ]
        told = {n: ", ".join(bet for _, bet in run) for n, run in groupby(bets, lambda b: b[0])}
        return [
            self.street(dealt) + (f": {told[dealt]}" if dealt in told else "")
            for dealt in (0, 3, 4, 5)
            if dealt <= len(self.board)
        ]

    def street(self, dealt: int) -> str:
        """Its name and its board, once so many cards are out."""
        name = ROUNDS[max(dealt - 2, 0)].capitalize()
        return " ".join([name, *(NAMES[card] for card in self.board[:dealt])])


def in_third_person(label: str) -> str:
    return f"goes {label}" if label.startswith("all in") else re.sub(r"^\w+", r"\g<0>s", label)


def question_in_acpc(
    game: Game, moves: Moves, board: str | None, allowed: Moves | None
) -> tuple[Moves, Moves | None]:
    """The hand so far, and the moves that are allowed next."""
    hand = History(game, moves, board)
    hand.require_decision()
    if allowed is not None and _WORDS.search(choices := _as_text(allowed)):
        try:
            allowed = hand.in_acpc(choices)
        except InputError as error:
            raise InputError(f"an allowed move is illegal: {error}") from None
    return in_acpc(game, moves), allowed


def in_acpc(game: Game, moves: Moves) -> Moves:
    """A hand's moves, with those such as `raise 2.5`, `bet 33%` and `all in` in ACPC notation."""
    text = _as_text(moves)
    if not (isinstance(game, Holdem) and _WORDS.search(text)):
        return moves
    tokens: list[str | re.Match[str]] = []
    end = 0
    for words in _WORDS.finditer(text):
        tokens += [*notation.tokens(text[end : words.start()]), words]
        end = words.end()
    states, read, number = [game.initial()[0]], [], 0
    for token in [*tokens, *notation.tokens(text[end:])]:
        if isinstance(token, str) and (token == "/" or notation.is_card(token)):
            read.append(token)
            continue
        while states[-1][TURN] == CHANCE:  # The betting does not depend on which cards come.
            states.append(game.after(states[-1], DEAL + DECK - 1 - states[-1][DEALT]))
        number += 1
        try:
            if states[-1][TURN] == TERMINAL:
                raise InputError("the game is already over")
            read.append(token if isinstance(token, str) else _read_words(np.array(states), token))
            states.append(game.after(states[-1], game.parse_move(states[-1], read[-1])))
        except InputError as error:
            typed = token if isinstance(token, str) else token[0].strip()
            raise InputError(f"move {number}, '{typed}', is illegal: {error}") from None
    return " ".join(read)


def _as_text(moves: Moves) -> str:
    return moves if isinstance(moves, str) else ", ".join(map(str, moves))


def _read_words(states: States, words: re.Match[str]) -> str:
    """An amount is for this street, and a share is of the pot once the mover has called."""
    state, earlier = states[-1], notation.spent_on_earlier_streets(states)[-1]
    least, most = betting.raise_limits(state[None], 0)
    if words["all_in"]:
        return f"r{most}" if least <= most else "c"
    if words["limp"]:
        if len(states) > 1:
            raise InputError("only a hand's first move can be a limp")
        return "c"
    if not words["size"]:
        raise InputError(
            "give big blinds as in raise 2.5, a share as in bet 50%, or chips as in r250"
        )
    if least > most:
        raise InputError("a call puts a player all in, so fold or call")
    size, unit = float(words["size"]), (words["unit"] or "bb").lower()[0]
    faced, big_blind = int(state[SPENT + 1 - state[TURN]]), int(state[betting.BIG_BLIND])
    if unit == "x" and faced == earlier:
        raise InputError("there is no bet to multiply; give big blinds, or a share as in bet 50%")
    total = {
        "b": earlier + round(size * big_blind),
        "x": earlier + round(size * (faced - earlier)),
        "%": faced + round(size / 100 * 2 * faced),
    }[unit]
    if not least <= total <= most:
        low, high, asked = (
            notation.in_big_blinds(chips - earlier, big_blind) for chips in (least, most, total)
        )
        kind = "a raise is to" if faced > earlier else "a bet is"
        raise InputError(f"here {kind} at least {low} and at most {high}, not {asked}")
    return f"r{total}"
