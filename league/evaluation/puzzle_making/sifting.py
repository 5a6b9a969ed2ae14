"""Keeping the positions in which few moves keep the result, and a shallow search finds none."""

from typing import NamedTuple

import numpy as np

from league.evaluation.puzzle_making.play import Begin, PlayedGame, best_moves
from league.evaluation.puzzle_making.solver import Results, solve_backward
from league.evaluation.puzzles.puzzle import Puzzle, Step
from league.search.interface import Search
from league.search.roots import at_slots
from league_base.arrays import Array, Bools, Floats, State
from league_envs.core.game import PAD, Game

DEEPER, _SCREENING = 100, 8  # Times the simulations of the shallow search.
_RIGHT_SHARE = 1 / 3  # Of the legal moves, at most; or else one.
_PROVEN_GAP, _SEARCHED_GAP = 0.05, 0.3  # Of the largest payoff: the least that a wrong move loses.
_LOST = -0.4
_ROUNDING = 1e-5
_PROVEN_PER_GAME, _SEARCHED_PER_GAME = 3, 32
_DOUBLINGS = 4
_RATING_PER_DOUBLING = 400
_ROWS_AT_ONCE = 32


class Candidate(NamedTuple):
    """A position in which few moves keep the result."""

    game: int  # Its number among those played together.
    branches: list[int]
    state: State
    right: list[int]
    result: float  # For the mover.
    is_proven: bool


class MadePuzzle(NamedTuple):
    position: Candidate
    difficulty: int  # The simulations, in doublings, at which the maker's search first solves it.

    @property
    def rating(self) -> int:
        return _RATING_PER_DOUBLING * (self.difficulty.bit_length() - 1)

    @property
    def label(self) -> str:
        return "proven" if self.position.is_proven else "searched"

    def as_puzzle(self, name: str) -> Puzzle:
        step = Step(self.position.state, dict.fromkeys(self.position.right, 1.0))
        return Puzzle(name, (step,), rating=self.rating, themes=(self.label,))


def proven_candidates(game: Game, played: list[PlayedGame], nodes: int) -> list[Candidate]:
    """Of each game, the few that are furthest from its end."""
    candidates = []
    for number, solved in enumerate(solve_backward(game, [own.states for own in played], nodes)):
        first = len(played[number].states) - len(solved)
        candidates += [
            _candidate(played, number, at, right, results[right[0]], True)
            for at, results in enumerate(reversed(solved), start=first)
            if (right := _few_right(results, game.max_payoff))
        ][:_PROVEN_PER_GAME]
    return candidates


def searched_candidates(
    game: Game, played: list[PlayedGame], begin: Begin, shallow: int, rng: np.random.Generator
) -> list[Candidate]:
    """Those in which a middling search and a deep one both find the same single move to hold."""
    places = [
        (number, int(at))
        for number, own in enumerate(played)
        for at in rng.permutation(len(own.states))[:_SEARCHED_PER_GAME]
    ]
    states = np.array([played[number].states[at] for number, at in places])
    (hasty, moves), values = np.zeros((2, len(states)), np.int32), np.zeros(len(states))
    for some in _batches(np.arange(len(states))):
        search = begin(states[some], None)
        for found, simulations in (hasty, shallow), (moves, (_SCREENING - 1) * shallow):
            search.run(simulations)
            found[some] = best_moves(search)
    rows = np.flatnonzero(moves != hasty)
    for simulations in _SCREENING * shallow, DEEPER * shallow:
        is_clear = np.zeros(len(states), bool)
        for some in _batches(rows):
            own = [{move} for move in moves[some].tolist()]
            legal = map(set, game.legal(states[some]).tolist())
            rest = [every - move - {PAD} for every, move in zip(legal, own, strict=True)]
            values[some] = _values(begin(states[some], own), simulations)
            others = _values(begin(states[some], rest), simulations)
            is_clear[some] = (values[some] - others >= _SEARCHED_GAP) & (values[some] > _LOST)
        rows = np.flatnonzero(is_clear)
    results = (game.max_payoff * values).tolist()
    return [
        _candidate(played, *places[row], [int(moves[row])], results[row], False) for row in rows
    ]


def hard_ones(candidates: list[Candidate], begin: Begin, shallow: int) -> list[MadePuzzle]:
    """At most one of each game, so that puzzles are independent.

    The search must fail at `shallow` simulations, and at half of that, as once may be luck.
    """
    if not candidates:
        return []
    search = begin(np.array([candidate.state for candidate in candidates]), None)
    is_open = np.ones(len(candidates), bool)

    def search_on(simulations: int) -> Bools:
        search.run(simulations * is_open)
        moves = zip(best_moves(search).tolist(), candidates, strict=True)
        return is_open & np.array([move in candidate.right for move, candidate in moves])

    for _ in range(2):
        is_open &= ~search_on(shallow // 2)
    games = np.array([candidate.game for candidate in candidates])
    rows = np.flatnonzero(is_open)[np.unique(games[is_open], return_index=True)[1]]
    is_open = np.isin(np.arange(len(candidates)), rows)
    difficulties = np.full(len(candidates), shallow << _DOUBLINGS + 1)
    for doubling in range(_DOUBLINGS):
        is_solved = search_on(shallow << doubling)
        difficulties[is_solved] = shallow << doubling + 1
        is_open &= ~is_solved
    return [MadePuzzle(candidates[row], int(difficulties[row])) for row in rows]


def _candidate(
    played: list[PlayedGame], number: int, at: int, right: list[int], result: float, is_proven: bool
) -> Candidate:
    states, lengths, branches = played[number]
    return Candidate(number, branches[: lengths[at]], states[at], right, result + 0.0, is_proven)


def _few_right(results: Results, max_payoff: float) -> list[int]:
    best = max(results.values())
    losses = {move: (best - result) / max_payoff for move, result in results.items()}
    right = [move for move, loss in losses.items() if loss < _PROVEN_GAP]
    is_clear = all(losses[move] < _ROUNDING for move in right)
    is_few = len(right) <= max(1, _RIGHT_SHARE * len(results)) and len(right) < len(results)
    return right if is_clear and is_few else []


def _values(search: Search, simulations: int) -> Floats:
    search.run(simulations)
    roots = search.roots()
    return at_slots(roots.values, roots.best_slots())


def _batches(rows: Array) -> list[Array]:
    return [rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE)]
