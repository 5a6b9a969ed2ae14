"""Saving played games in their game's own format."""

from collections.abc import Sequence
from datetime import date

from league.evaluation.matches.arena import Played
from league_base.outputs import Location, Writer
from league_envs import Game, HiddenGame


class RecordFile:
    """Each game is added as it ends, so an interrupted match keeps those that it finished."""

    def __init__(self, writer: Writer, location: Location, game: Game) -> None:
        self._output, self.game = writer.claim(location, [game.record_suffix]), game

    def add(self, played: Played, names: Sequence[str]) -> None:
        """`names` are by seat."""
        tags = self._tags(played, names)
        self._output.append(self.game.format_record(played.opening.position, played.branches, tags))

    def _tags(self, played: Played, names: Sequence[str]) -> dict[str, str]:
        game, seats = self.game, self.game.record_seats
        today = f"{date.today():%Y.%m.%d}" if game.record_suffix == ".pgn" else str(date.today())
        tags = {"Event": "league match", "Date": today, "Round": str(played.number + 1)}
        tags |= dict(zip(seats, names, strict=True))
        tags["Result"] = "1-0" if played.payoff > 0 else "0-1" if played.payoff else "1/2-1/2"
        if played.opening.name:
            tags["Opening"] = played.opening.name
        if played.concession:
            tags["Termination"] = "forfeit" if played.concession.is_fault else "resignation"
            tags["Reason"] = f"{seats[played.payoff > 0]} lost: {played.concession.reason}"
        if isinstance(game, HiddenGame):
            for seat, private in enumerate(played.deal):
                tags[f"{seats[seat]}Hand"] = game.format_private(seat, private)
            tags |= {"Actions": " ".join(played.actions), "Payoff": f"{played.payoff:g}"}
        return tags
