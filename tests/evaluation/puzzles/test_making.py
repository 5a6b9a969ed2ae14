import csv
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import league
from league.api.loading import open_league
from league.api.measure.puzzle_making import maker_for
from league.evaluation.puzzle_making.play import play
from league.evaluation.puzzle_making.sifting import searched_candidates
from league.evaluation.puzzle_making.solver import solve_by_rules
from league.evaluation.puzzles.puzzle import ReadOptions, step_from_results
from league.evaluation.puzzles.reading import read_puzzles
from league.population.specialists import image_keys
from league_envs import CHANCE, TERMINAL, make_game

HEX = f"{Path(__file__).parents[3]}/examples/hex.py:Hex:size=4"
RACE = '''
from league_envs import CHANCE, TERMINAL, Rules


class Race(Rules):
    """Take 1 to 3 of a pile; the last one wins. After a 3, a coin may take one more."""

    values, num_actions, max_plies = range(16), 3, 40

    def start(self):
        return 15, 0, 0

    def player(self, state):
        return TERMINAL if not state[0] else CHANCE if state[2] else state[1]

    def legal(self, state):
        return range(2 if state[2] else min(3, state[0]))

    def step(self, state, move):
        if state[2]:
            return state[0] - move, state[1], 0
        return state[0] - move - 1, 1 - state[1], int(move == 2)

    def chance(self, state):
        return 0.75, 0.25

    def payoff(self, state):
        return 1 if state[1] else -1

    def format_move(self, state, move):
        return f"-{move + 1}"
'''


def made(game, path, **options):
    result = league.make_puzzles(game, path, **options)
    return result, list(read_puzzles(make_game(result["game"]), path, ReadOptions()))


def expectimax(game):
    """Each move's result for the mover, from the definition."""

    @cache
    def value(key):
        state = np.frombuffer(key, np.int64)
        player = game.player(state[None])[0]
        if player == TERMINAL:
            return float(game.payoff(state[None])[0])
        values = [value(game.after(state, m).tobytes()) for m in game.legal_moves(state).values()]
        if player == CHANCE:
            return float(game.chance(state[None])[0, : len(values)] @ values)
        return min(values) if player else max(values)

    def results(state):
        sign = 1 - 2 * game.player(state[None])[0]
        moves = game.legal_moves(state).values()
        return {move: sign * value(game.after(state, move).tobytes()) for move in moves}

    return results


@pytest.mark.parametrize(("name", "least"), [("tic-tac-toe", 100), ("connect-four", 30)])
def test_the_generic_solver_agrees_with_the_games_own(name, least):
    game, count = make_game(name), 0
    lines = [own.states for own in play(game, 24, np.random.default_rng(0), None)]
    for line, solved in zip(lines, solve_by_rules(game, lines, 3000), strict=True):
        for state, results in zip(line[::-1], solved, strict=False):
            assert results == game.solve_moves(state, 10**7)
            count += len(set(results.values())) > 1
    assert count >= least * 0.5


@pytest.mark.parametrize(("name", "count"), [("tic-tac-toe", 30), ("connect-four", 12)])
def test_made_puzzles_agree_with_the_exact_solver_and_have_no_twins(name, count, tmp_path):
    game, (result, puzzles) = make_game(name), made(name, tmp_path / "made.csv", count=count)
    assert result["proven"] == len(puzzles) == count == sum(result["by_difficulty"].values())
    for puzzle in puzzles:
        ((state, right),) = puzzle.steps
        assert right == step_from_results(state, game.solve_moves(state, 10**7)).points
        assert puzzle.chance(game) <= 0.5 and puzzle.themes == ("proven",)
    assert len({image_keys(game, puzzle.steps[0].state) for puzzle in puzzles}) == count


def test_a_plain_game_with_chance_and_moves_like_formulas(tmp_path):
    (file := tmp_path / "race.py").write_text(RACE)
    result, puzzles = made(str(file), path := tmp_path / "made.csv", count=2)
    results = expectimax(make_game(result["game"]))
    assert len(puzzles) == 2
    for (step,) in (puzzle.steps for puzzle in puzzles):
        assert step.points == step_from_results(step.state, results(step.state)).points
    assert not any(cell.startswith("-") for row in csv.reader(path.open()) for cell in row[:3])


def test_a_larger_count_adds_to_a_smaller_one_and_the_search_fails_them(cli, tmp_path):
    files = tmp_path / "few.jsonl", tmp_path / "more.jsonl"
    for file, count in zip(files, (3, 5), strict=True):
        assert cli("make-puzzles", "untrained:tic-tac-toe", "--count", count, "--out", file).out
    few, more = ([json.loads(line) | {"source": 0} for line in file.open()] for file in files)
    assert few == more[:3]
    team, shallow = league.load("untrained:tic-tac-toe"), min(r["difficulty"] for r in more) // 2
    assert team.puzzles(files[1], simulations=shallow).solved.single < 0.5


def test_searched_answers_keep_the_result_by_the_exact_solver():
    team, rng = open_league("builtin:connect-four"), np.random.default_rng(0)
    game, maker = team.game, maker_for(team.game, 0)
    begin = type(maker)(game, team, "", 0, 1)._searcher(rng)
    late = [
        own._replace(states=own.states[14:], lengths=own.lengths[14:])
        for own in play(game, 40, rng, None)
        if len(own.states) > 14
    ]
    found = searched_candidates(game, late, begin, 8, rng)
    assert len(found) >= 3 and not any(each.is_proven for each in found)
    for each in found:
        results = game.solve_moves(each.state, 10**8)
        assert results[each.right[0]] == max(results.values())


def test_no_league_makes_the_puzzles_on_which_it_is_scored(tmp_path):
    chess, half = make_game("chess"), league.export("builtin:chess", tmp_path / "half", half=True)
    assert maker_for(chess, 0).name == "builtin:chess"
    assert maker_for(chess, 0, [open_league(half)]).name == "builtin:chess-alphazero"
    assert maker_for(make_game("connect-four"), 0).league is None


@pytest.mark.extended
@pytest.mark.parametrize(("game", "label"), [("chess", "searched"), (HEX, "proven")])
def test_a_game_with_no_solver_of_its_own(game, label, tmp_path):
    result, puzzles = made(game, tmp_path / "made.csv", count=3)
    assert result[label] == 3 and [puzzle.themes for puzzle in puzzles] == [(label,)] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["kuhn"], "hidden information"),
        (["tic-tac-toe", "--count", 0], "1 to 100,000"),
        (["tic-tac-toe", "--workers", 2, "--address", "auto"], "either workers or an address"),
        (["tic-tac-toe", "--solver-nodes", 0], "solver_nodes"),
        (["tictactoe"], "tic-tac-toe"),
    ],
)
def test_a_bad_request_is_refused(cli, tmp_path, arguments, message):
    assert message in cli("make-puzzles", *arguments, "--out", tmp_path / "made.csv").refusal
    assert not list(tmp_path.iterdir())
