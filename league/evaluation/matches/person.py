"""A game between a person at a terminal and any other player."""

from collections.abc import Callable

from league.evaluation.books import Opening
from league.evaluation.matches.arena import Played
from league.evaluation.matches.live import LiveGame
from league.evaluation.matches.players import Concession, Player
from league_envs import Game, HiddenGame, InputError
from league_envs.core.listing import abbreviate


class Voice:
    """How a game is put to a person: by default in its own notation."""

    help = "Type a move, or: moves, hint, undo, resign, quit."
    tells_chance = True  # Not needed where every position shows what chance gave.

    def __init__(self, game: Game) -> None:
        self.game = game

    def position(self, live: LiveGame, seat: int) -> str:
        return self.game.render(live.state)

    def choices(self, live: LiveGame) -> str:
        return " ".join(abbreviate(map(live.name_of, live.turn().actions)))

    def reply(self, live: LiveGame, branch: int) -> str:
        """`live` is as it stood before the move."""
        return f"The league plays {self.game.format_move(live.state, branch)}."

    def hint(self, live: LiveGame, action: int) -> str:
        return f"The league would play {live.name_of(action)}."

    def parse(self, live: LiveGame, text: str) -> int:
        return live.parse_action(text)

    def amount(self, payoff: float) -> str:
        return f"{payoff:g}"


class Session:
    """`ask` reads a line and raises EOFError at the end of input; `say` prints one.

    Hints come from `adviser`, which is by default the opponent.
    """

    def __init__(
        self,
        game: Game,
        opponent: Player,
        seat: int,
        ask: Callable[[str], str],
        say: Callable[[str], None],
        adviser: Player | None = None,
        voice: Voice | None = None,
    ) -> None:
        self.game, self.opponent, self.seat, self.ask, self.say = game, opponent, seat, ask, say
        self.adviser, self.voice = adviser or opponent, voice or Voice(game)

    def play(self, opening: Opening, seed: int) -> Played | None:
        """The finished game, or None if the person left it."""
        live = LiveGame(self.game, 0, opening, [seed])
        earlier: list[LiveGame] = []  # The game as it stood at each of the person's turns
        self.say(self.voice.help)
        self._tell_chance(live, len(opening.moves))
        while not live.is_over:
            if live.seat != self.seat:
                self._reply(live)
                continue
            self._draw(live)
            choice = self._read_choice(live, can_undo=bool(earlier))
            if choice == "quit":
                return None
            if choice == "resign":
                self.say("You resigned.")
                return Played.of(live, Concession("they resigned", is_fault=False))
            if choice == "undo":
                live = earlier.pop()
            else:
                earlier.append(live.copy())
                live.play(int(choice))
                self._tell_chance(live, len(earlier[-1].branches) + 1)
        self._conclude(live)
        if self.opponent.adapts:
            self.opponent.review([live.seen_from(1 - self.seat)])
        return Played.of(live)

    def _reply(self, live: LiveGame) -> None:
        """Only the public side of the move is announced."""
        before, seen = live.copy(), len(live.branches)
        (action,) = self.opponent.choose([live.turn()])
        assert not isinstance(action, Concession)
        live.play(action)
        self.say(self.voice.reply(before, live.branches[seen]))
        self._tell_chance(live, seen + 1)

    def _tell_chance(self, live: LiveGame, seen: int) -> None:
        """The branches after the first `seen` are chance's. A board need not show them."""
        if len(live.branches) > seen and self.voice.tells_chance:
            state, names = self.game.replay(live.opening.position), []
            for ply, branch in enumerate(live.branches):
                names += [self.game.format_move(state, branch)] if ply >= seen else []
                state = self.game.after(state, branch)
            self.say(f"Chance gives {' '.join(names)}.")

    def _draw(self, live: LiveGame) -> None:
        self.say(f"\n{self.voice.position(live, self.seat)}")
        if isinstance(self.game, HiddenGame):
            self.say(f"Your hand: {self.game.format_private(self.seat, live.private(self.seat))}")

    def _read_choice(self, live: LiveGame, can_undo: bool) -> int | str:
        """A legal action, or a word that ends the turn."""
        while True:
            try:
                text = self.ask("Your move: ").strip()
            except EOFError:
                return "quit"
            word = "quit" if text.lower() == "exit" else text.lower()
            if word == "undo" and isinstance(self.game, HiddenGame):
                self.say("There is no undo in a game of hidden information.")
            elif word == "undo" and not can_undo:
                self.say("You have made no move yet.")
            elif word in ("quit", "resign", "undo"):
                return word
            elif word in ("", "help", "?"):
                self.say(self.voice.help)
            elif word == "moves":
                self.say(self.voice.choices(live))
            elif word == "hint":
                (action,) = self.adviser.choose([live.turn()])
                assert not isinstance(action, Concession)
                self.say(self.voice.hint(live, action))
            else:
                try:
                    return self.voice.parse(live, text)
                except InputError as error:
                    self.say(f"'{text}' is illegal: {error}.")

    def _conclude(self, live: LiveGame) -> None:
        self._draw(live)
        payoff, other = live.payoff * (1 - 2 * self.seat), 1 - self.seat
        if isinstance(self.game, HiddenGame):
            self.say(f"The league's hand: {self.game.format_private(other, live.private(other))}")
        stake = "" if self.game.max_payoff == 1 else f" {self.voice.amount(abs(payoff))}"
        self.say(f"You {'win' if payoff > 0 else 'lose'}{stake}." if payoff else "It is a draw.")
