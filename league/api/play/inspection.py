"""What a notebook asks of a league: its raw outputs, its module, and its answer to each puzzle."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from league.agents.advice import Choices
from league.agents.agent import Agent
from league.agents.perfect.agent import SearchAgent
from league.agents.requests import check_decision
from league.evaluation.puzzles.marking import attempt
from league.evaluation.puzzles.puzzle import Puzzle
from league.population.joining import parts_of
from league.population.league import League
from league.recipes.registry import recipe_of
from league_base.arrays import Array, Floats, State, States
from league_envs import Game, InputError
from league_envs.core.game import PAD

if TYPE_CHECKING:
    from torch import nn

Place = str | Sequence[str] | Mapping[str, Any]  # Moves, or a mapping with `position` and `moves`.
PuzzleSource = str | PathLike[str] | Iterable[Any]  # Files, rows as mappings, or a data frame.
_POSITIONS_AT_ONCE = 1024


class Outputs(NamedTuple):
    """The network's own, with no search, for B positions and M members."""

    moves: list[list[str]]  # Each position's legal moves, in the order of `policy`.
    policy: Floats  # [B, M, L] probabilities; 0 past a position's last move.
    values: Floats  # [B, M] for the side to move, in payoff units.


def evaluate(agent: Agent, places: Iterable[Place]) -> Outputs:
    if not isinstance(agent, SearchAgent):
        raise InputError(
            "this league's network values whole ranges, not positions; ask advise with a member"
        )
    game = agent.game
    states = [_state(game, place, at) for at, place in enumerate(_rows(places), start=1)]
    if not states:
        raise InputError("there is no position to evaluate; give at least one")
    batches = range(0, len(states), _POSITIONS_AT_ONCE)
    found = [agent.outputs(np.stack(states[at : at + _POSITIONS_AT_ONCE])) for at in batches]
    moves = [
        [game.format_move(state, move) for move in legal[legal != PAD].tolist()]
        for state, legal in zip(states, game.legal(np.stack(states)), strict=True)
    ]
    width = max(map(len, moves))
    policy = np.concatenate([policy[:, :, :width] for policy, _ in found])
    return Outputs(moves, policy, np.concatenate([values for _, values in found]) * game.max_payoff)


def module_of(league: League, part: int | None) -> "nn.Module":
    from league.nets.weights import load_weights
    from league.training.recipe import seeded_network

    parts = parts_of(league)
    if (part is None and league.parts) or not 0 <= (part or 0) < len(parts):
        raise InputError(
            f"this league has {len(parts)} network(s); give part=0 to {len(parts) - 1}"
        )
    own = parts[part or 0]
    load_weights(module := seeded_network(recipe_of(own), 0), own.weights)
    return module.eval()


def statistic(league: League, name: str, counts: str) -> Array:
    """NaN where no game has been counted."""
    if not league.standings:
        raise InputError("this league has no statistics of self-play; train it first")
    table, games = league.standings[name], league.standings[counts]
    return np.where(games.reshape(len(table), -1) > 0, table, np.nan)


@contextmanager
def puzzle_files(source: PuzzleSource) -> Iterator[list[Path]]:
    """Rows in memory are read as a JSON Lines file is, with all of its checks."""
    items: list[Any] = [source] if isinstance(source, str | PathLike) else _rows(source)
    if all(isinstance(item, str | PathLike) for item in items):
        if not items and hasattr(source, "to_dict"):
            raise InputError("the table has no puzzles")
        yield list(map(Path, items))
        return
    if not all(isinstance(item, Mapping) for item in items):
        raise InputError('puzzles are files, or rows such as {"moves": "4453", "best": "3"}')
    with tempfile.TemporaryDirectory(prefix="league") as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("".join(json.dumps(_filled(row), default=_plain) + "\n" for row in items))
        yield [path]


def answer_rows(
    agent: Agent, puzzles: Sequence[Puzzle], simulations: int, rule: str
) -> list[dict[str, Any]]:
    """For each puzzle, the selector's row and then each member's, all at the same budget."""
    league, game, rows = agent.league, agent.game, []
    for member in None, *range(league.members):
        asked: list[Choices] = []

        def choose(states: States, member: int | None = member, asked: list = asked) -> Any:
            found = agent.choose(states, simulations, rule, member)
            asked.append(found[0])
            return found

        credits = attempt(puzzles, choose).credits.tolist()
        player = "selector" if member is None else league.name_of(member)
        firsts = zip(puzzles, asked[0].actions.tolist(), asked[0].values.tolist(), strict=True)
        rows.append(
            [
                {"id": puzzle.id, "player": player, "member": member}
                | {"move": game.format_move(puzzle.steps[0].state, move), "value": value}
                | {"solved": credit >= 1, "credit": credit}
                | _question(game, puzzle)
                for (puzzle, move, value), credit in zip(firsts, credits, strict=True)
            ]
        )
    return [row for of_puzzle in zip(*rows, strict=True) for row in of_puzzle]


def _question(game: Game, puzzle: Puzzle) -> dict[str, Any]:
    state, points = puzzle.steps[0]
    return {
        "answers": [
            game.format_move(state, move) for move, credit in points.items() if credit >= 1
        ],
        "true_value": puzzle.value,
        "position": game.format_position(state),
        "rating": puzzle.rating,
        "themes": list(puzzle.themes),
    }


def _rows(source: Any) -> list[Any]:
    if hasattr(source, "to_dict") and hasattr(source, "columns"):
        return source.to_dict("records")
    return [source] if isinstance(source, str | Mapping) else list(source)


def _filled(row: Mapping[str, Any]) -> dict[str, Any]:
    """A data frame writes an empty cell as NaN."""
    is_empty = {key: v is None or (isinstance(v, float) and np.isnan(v)) for key, v in row.items()}
    return {key: value for key, value in row.items() if not is_empty[key]}


def _plain(value: Any) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise InputError(f"a puzzle's cells are text, numbers or lists, not {value!r:.60}")
    return value.tolist()


def _state(game: Game, place: Place, number: int) -> State:
    row: dict[str, Any] = _filled(place) if isinstance(place, Mapping) else {"moves": place}
    moves = row.get("moves", ())
    try:
        if not row.keys() & {"position", "moves"} or not isinstance(moves, str | list | tuple):
            raise InputError(
                "give its moves as text or a list, or a mapping with position or moves"
            )
        check_decision(game, state := game.replay(row.get("position"), moves))
    except InputError as error:
        raise InputError(f"position {number}: {error}") from None
    return state
