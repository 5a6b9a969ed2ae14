"""Hold'em at the terminal, in words and big blinds."""

from league.evaluation.matches.live import LiveGame
from league.evaluation.matches.person import Voice
from league.recipes.holdem.history import SEATS, History, in_third_person
from league_envs.games.holdem import betting, notation


class HoldemVoice(Voice):
    help = (
        "Type fold, check, call, bet 2, bet 50%, raise 7.5 or all in, in big blinds for this "
        "street; or an ACPC move; or: moves, hint, resign, quit."
    )
    tells_chance = False

    def position(self, live: LiveGame, seat: int) -> str:
        hand = _history(live)
        street, pot = hand.street(len(hand.board)), hand.amount(hand.pot)
        place = f"You are the {SEATS[seat]}, with {hand.amount(hand.behind(seat))} behind."
        owed = min(hand.spent(1 - seat) - hand.spent(seat), hand.behind(seat))
        price = f" It is {hand.amount(owed)} to call." if owed > 0 else ""
        return f"{street}." if live.is_over else f"{street}, pot {pot}. {place}{price}"

    def choices(self, live: LiveGame) -> str:
        hand = _history(live)
        least, most = betting.raise_limits(hand.state[None], 0)
        moves = ["f"] * betting.may_fold(hand.state[None], 0) + ["c"]
        moves += dict.fromkeys([f"r{least}", f"r{most}"] if least <= most else [])
        words = ", ".join(f"{hand.label(move)} [{move}]" for move in moves)
        return words + ", or any size between" * (least + 1 < most)

    def reply(self, live: LiveGame, branch: int) -> str:
        hand = _history(live)
        move = f"The league {in_third_person(hand.label(notation.format_branch(branch)))}."
        is_new_street = hand.board and not hand.state[betting.ACTS]
        return f"{hand.street(len(hand.board))}. {move}" if is_new_street else move

    def hint(self, live: LiveGame, action: int) -> str:
        move = live.name_of(action)
        label = _history(live).label(move)
        return f"The league would {'go ' * label.startswith('all in')}{label} [{move}]."

    def parse(self, live: LiveGame, text: str) -> int:
        return live.parse_action(_history(live).in_acpc(text))

    def amount(self, payoff: float) -> str:
        return History(self.game, ()).amount(payoff)


def _history(live: LiveGame) -> History:
    return History(live.game, [notation.format_branch(branch) for branch in live.branches])
