"""Where each member plays, as labelled grids for the page to shade."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.evaluation.report.boards import GO_COLUMNS
from league.population.league import League
from league_base.arrays import Array
from league_envs.core.game import Game
from league_envs.own.plain import PlainGame

_MAX_MEMBERS, _MAX_CELLS, _ROW_LENGTH, _MAX_BOARDS = 16, 800, 10, 24


class Labels(NamedTuple):
    meaning: str
    boards: Sequence[str]
    rows: Sequence[object]
    columns: Sequence[object]


class HeatMaps(NamedTuple):
    labels: Labels
    values: list  # [members, boards, rows, columns]: member 0's, then each one's difference.
    most: float  # Of member 0's.
    most_apart: float


def occupancy_maps(league: League) -> HeatMaps | None:
    occupancy = league.standings.get("occupancy", np.zeros((0, 0)))[:_MAX_MEMBERS]
    if not occupancy.any():
        return None
    game = league.config.with_diversity(league.game)
    maps = np.array([game.occupancy_map(row) for row in occupancy], np.float64)
    is_own = bool(league.config.population.diversity_features)
    if is_own or not (labels := _labels(game.name, maps)):
        maps, labels = _as_boards(game, is_own, occupancy, maps) or _as_a_list(occupancy)
    maps[1:] -= maps[0]
    most, apart = (float(np.nanmax(np.abs(part), initial=1e-6)) for part in (maps[0], maps[1:]))
    return HeatMaps(labels, maps.tolist(), most, apart)


def _labels(name: str, maps: Array) -> Labels | None:
    downward, across = range(maps.shape[2], 0, -1), range(1, maps.shape[3] + 1)
    match name.removesuffix("960"):
        case "chess":
            pieces = ["Pawns", "Knights", "Bishops", "Rooks", "Queens", "King"]
            meaning = "How often its own piece stands on a square, seen from White's side."
            return Labels(meaning, pieces, downward, "abcdefgh")
        case "connect-four":
            meaning = "How often it has a disc in a cell. Mirrored columns are counted together."
            return Labels(meaning, [""], downward, across)
        case "go":
            meaning = "How often a point holds a stone. Symmetric points are counted together."
            sides = ["Its own stones", "The opponent's"]
            return Labels(meaning, sides, downward, GO_COLUMNS[: len(across)])
        case "holdem":
            rounds, bets = ["preflop", "flop", "turn", "river"], ["fold", "call", "raise"]
            return Labels("The share of its bets, by round and kind.", [""], rounds, bets)
    return None


def _as_boards(
    game: Game, is_own: bool, occupancy: Array, maps: Array
) -> tuple[Array, Labels] | None:
    """A user's game, or with `is_own` a user's features: as they are drawn, or as they fit."""
    meaning, names = "The mean of each diversity feature, in its place on the board.", None
    shape = game.board_shape if isinstance(game, PlainGame) else game.observation_shape[1:]
    if isinstance(game, PlainGame) and not is_own and (boards := game.occupancy_boards(occupancy)):
        names, maps = list(boards), np.stack(list(boards.values()), axis=1).astype(np.float64)
        meaning = (
            "How often a cell holds a value after a member's move, by its seat. Symmetric cells "
            "are counted together."
        )
        if game.shares_features:
            meaning += " The board has more values than features, so some cells are mixed."
    elif maps.shape[2] == 1:
        if len(shape) != 2 or occupancy.shape[1] % math.prod(shape):
            return None
        maps = occupancy.reshape(len(occupancy), -1, *shape).astype(np.float64)
    maps, count = maps[:, :_MAX_BOARDS], maps.shape[1]
    names = names or [f"Features {number + 1}" * (count > 1) for number in range(count)]
    return maps, Labels(meaning, names, *(range(1, size + 1) for size in maps.shape[2:]))


def _as_a_list(occupancy: Array) -> tuple[Array, Labels]:
    shown = occupancy[:, :_MAX_CELLS].astype(np.float64)
    count, total = shown.shape[1], occupancy.shape[1]
    padded = np.pad(shown, ((0, 0), (0, -count % _ROW_LENGTH)), constant_values=np.nan)
    which = f"each of the {count:,}" if count == total else f"the first {count:,} of the {total:,}"
    meaning = f"The mean of {which} diversity features. Add a cell's row and column for its number."
    labels = Labels(meaning, [""], range(0, count, _ROW_LENGTH), range(_ROW_LENGTH))
    return padded.reshape(len(shown), 1, -1, _ROW_LENGTH), labels
