"""A player in its seat at a dealer's table."""

from collections.abc import Callable
from typing import Any

from league.evaluation.matches.acpc.connection import Connection
from league.evaluation.matches.acpc.match_state import MatchState, another_game, read_match_state
from league.evaluation.matches.players import Concession, Player
from league.evaluation.matches.single_hands import result_of, with_result_so_far
from league_envs import TERMINAL, InputError
from league_envs.games.holdem.betting import ACTS, CALL, TURN
from league_envs.games.holdem.game import Holdem

_MOST_ACTS_BEFORE_A_RAISE = 62  # The competition's dealer stores 64 actions a round.
_MAX_SHOWN = 120


class Client:
    def __init__(self, game: Holdem, player: Player) -> None:
        self._game, self._player = game, player
        self._winnings: list[int] = []
        self._unscored = 0
        self._open: MatchState | None = None  # The hand in play, with our last answer

    def warm_up(self) -> None:
        """Kernels compile on first use, which must not be on the dealer's clock."""
        game, board = self._game, ["", "/2c8c3h", "/9c", "/Kh"]
        is_all_in = min(game.stacks) == game.big_blind
        self._decide(read_match_state(game, "MATCHSTATE:1:0::|TdAs"))
        for rounds in () if is_all_in else (1, 2, 3):
            line = f"MATCHSTATE:0:0:{'cc/' * rounds}:TdAs|{''.join(board[: rounds + 1])}"
            self._decide(read_match_state(game, line))
        if not is_all_in:
            read_match_state(game, "MATCHSTATE:0:0:cc/cc/cc/cc:TdAs|2d2h/2c8c3h/9c/Kh").winnings(
                game
            )

    def play(self, dealer: Connection, on_hand: Callable[[int], None] | None) -> dict[str, Any]:
        """Until the dealer hangs up. An error keeps the result so far in its message."""
        try:
            self._converse(dealer, on_hand)
        except InputError as error:
            raise with_result_so_far(error, self._winnings) from None
        stakes = self._game.max_payoff, self._game.big_blind
        return result_of(self._player, self._winnings, *stakes) | {"unscored_hands": self._unscored}

    def _converse(self, dealer: Connection, on_hand: Callable[[int], None] | None) -> None:
        dealer.send("VERSION:2.0.0")
        previous = None
        while (line := dealer.receive()) is not None:
            if line == previous:
                continue
            previous = line
            try:
                seen = self._follow(line)
            except InputError as error:
                shown = ascii(line[:_MAX_SHOWN]) + "…" * (len(line) > _MAX_SHOWN)
                raise InputError(
                    f"the dealer's line {dealer.lines_read}, {shown}: {error}"
                ) from None
            if seen.state[TURN] == seen.seat:
                action = self._decide(seen)
                self._open = seen._replace(branches=(*seen.branches, action))
                dealer.send(f"{line}:{self._game.format_move(seen.state, action)}")
            elif seen.state[TURN] == TERMINAL and on_hand:
                on_hand(len(self._winnings))
        if self._open:
            raise InputError(
                f"the dealer hung up in the middle of hand {self._open.number}; its log says why. "
                "If a time limit ran out, lower --simulations"
            )
        if not self._winnings:
            raise InputError("the dealer hung up before any hand was scored; its log says why")

    def _follow(self, line: str) -> MatchState:
        seen, before = read_match_state(self._game, line), self._open
        if before and before.number != seen.number:
            self._unscored += 1
        elif before and seen.branches[: len(before.branches)] != before.branches:
            expected = self._game.format_line(None, before.branches)
            raise another_game(self._game, f"the hand should go on from {expected}")
        self._open = seen
        if seen.state[TURN] == TERMINAL:
            self._open, won = None, seen.winnings(self._game)
            self._unscored += won is None
            self._winnings += [] if won is None else [won]
            self._player.review([seen.seen()])
        return seen

    def _decide(self, seen: MatchState) -> int:
        (action,) = self._player.choose([seen.turn(self._game)])
        assert not isinstance(action, Concession)
        return min(action, CALL) if seen.state[ACTS] > _MOST_ACTS_BEFORE_A_RAISE else action
