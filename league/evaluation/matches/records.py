"""Saving played games in their game's own format."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from league.evaluation.matches.arena import Played
from league_envs import Game, HiddenGame, InputError


class RecordFile:
    """Each game is added as it ends, so an interrupted match keeps those that it finished."""

    def __init__(self, path: Path, game: Game) -> None:
        self.path, self.game = path, game
        if path.suffix.lower() != game.record_suffix:
            raise InputError(f"games of {game.name} go in a file that ends {game.record_suffix}")
        if path.exists():
            raise InputError(f"{path} exists; choose another name, or move it first")

    def add(self, played: Played, names: Sequence[str]) -> None:
        """`names` are by seat."""
        tags = self._tags(played, names)
        self.append(self.game.format_record(played.opening.position, played.branches, tags))

    def append(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None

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
