import subprocess

import numpy as np
import pytest
from sgfmill.boards import Board

from league_envs import TERMINAL, InputError, make_game
from league_envs.core.perft import perft
from league_envs.games.go.board import black_lead
from support.go import drawn, legal, program, random_game

KO = "C3 D3 B4 E4 C5 D5 D4 C4"


def snapshot(board):
    return tuple({"b": 0, "w": 1, None: -1}[colour] for row in board.board for colour in row)


def slow_legal(board, colour, seen):
    moves = []
    for point, (row, column) in enumerate(sorted(board.board_points)):
        if board.get(row, column) is None:
            after = board.copy()
            after.play(row, column, colour)
            if after.get(row, column) and snapshot(after) not in seen:
                moves.append(point)
    return [*moves, board.side**2]


@pytest.mark.parametrize(
    ("size", "games", "stride"),
    [(5, 12, 1), (6, 2, 1), (9, 2, 2), (10, 1, 5), (11, 1, 9), (19, 1, 60)],
)
def test_stones_legality_and_area_agree_with_sgfmill(size, games, stride):
    game = make_game(f"go:size={size}")
    for seed in range(games):
        states, moves = random_game(game, seed)
        board = Board(size)
        seen = {snapshot(board)}
        for ply, move in enumerate(moves):
            if ply % stride == 0:
                assert legal(game, states[ply]) == slow_legal(board, "bw"[ply % 2], seen)
                assert black_lead(states[ply]) == board.area_score() - 7.5
            if move != game.pass_action:
                board.play(*divmod(move, size), "bw"[ply % 2])
            seen.add(snapshot(board))
            assert tuple(game.board.colours(states[ply + 1])) == snapshot(board)
        assert game.payoff(states).tolist() == [0] * len(moves) + [
            np.sign(board.area_score() - 7.5)
        ]


@pytest.mark.parametrize("size", [5, 9, 13])
def test_legality_agrees_with_gnu_go(size):
    game = make_game(f"go:size={size}")
    commands, expected = [f"boardsize {size}"], []
    for seed in range(20 if size == 5 else 2):
        states, moves = random_game(game, seed)
        commands.append("clear_board")
        for ply, move in enumerate(moves):
            commands += [f"1 all_legal {'bw'[ply % 2]}"]
            commands += [f"play {'bw'[ply % 2]} {game.board.vertex(move)}"]
            expected.append(set(game.legal_moves(states[ply])) - {"pass"})
    engine = [program("gnugo"), "--mode", "gtp", "--chinese-rules", "--positional-superko"]
    script = "\n".join([*commands, "quit\n"])
    output = subprocess.run(engine, input=script, capture_output=True, text=True, timeout=60).stdout
    answers = [set(reply.split()[1:]) for reply in output.split("\n\n") if reply.startswith("=1")]
    assert answers == expected


def test_fixed_handicaps_agree_with_gnu_go():
    cases = [(size, n) for size in (7, 8, 9, 11, 12, 13, 19) for n in range(2, 10)]
    script = "".join(f"boardsize {size}\nclear_board\n1 fixed_handicap {n}\n" for size, n in cases)
    engine = [program("gnugo"), "--mode", "gtp"]
    output = subprocess.run(engine, input=script, capture_output=True, text=True, timeout=60).stdout
    replies = [reply.split() for reply in output.split("\n\n") if reply[1:2] == "1"]
    for (size, stones), (status, *vertices) in zip(cases, replies, strict=True):
        board = make_game(f"go:size={size}").board
        if status == "=1":
            assert {board.vertex(point) for point in board.handicap_points(stones)} == set(vertices)
        else:
            with pytest.raises(InputError, match="handicap"):
                board.handicap_points(stones)


def test_paths_from_the_empty_board():
    game = make_game("go:size=5")
    # Stone, stone: 25·24 ways, with 24 moves next. A stone and a pass: 2·25 ways, with 25.
    assert perft(game, game.initial(), 3) == 25 * 24 * 24 + 2 * 25 * 25


def test_a_ko_cannot_be_retaken_until_the_board_has_changed():
    game = make_game("go")
    with pytest.raises(InputError, match=r"move 9, 'D4', is illegal: it repeats .*\(ko\)"):
        game.replay(moves=f"{KO} D4")
    retaken = game.replay(moves=f"{KO} H8 H7 D4")
    assert game.board.colours(retaken)[game.board.parse_vertex("C4")] == -1


def test_superko_bans_sending_two_and_returning_one():
    game, state = drawn(".O.O. XXO.. ..... ..... .....", mover=1)
    for move in ("A5", "C5"):  # White adds a stone, and Black takes both.
        state = game.after(state, game.parse_move(state, move))
    with pytest.raises(InputError, match="repeats"):
        game.parse_move(state, "B5")


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("E5 e5", "occupied"),
        ("A2 E5 B1 A1", "suicide"),
        ("I5", "from A1 to J9"),
        ("K1", "from A1 to J9"),
        ("A10", "from A1 to J9"),
        ("A²", "from A1 to J9"),
        ("pass PASS E5", "already over"),
    ],
)
def test_an_illegal_move_is_explained(moves, reason):
    with pytest.raises(InputError, match=reason):
        make_game("go").replay(moves=moves)


@pytest.mark.parametrize(("komi", "payoff"), [(24.5, 1), (25, 0), (25.5, -1)])
def test_komi_decides_and_can_draw(komi, payoff):
    game = make_game(f"go:size=5,komi={komi}")
    end = game.replay(moves="C3 pass pass")[None]
    assert (game.player(end)[0], game.payoff(end)[0]) == (TERMINAL, payoff)
    assert legal(game, end[0]) == []


@pytest.mark.parametrize("options", ["size=4", "size=20", "komi=7.3", "komi=nan", "komi=1e9"])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=options[:4]):
        make_game(f"go:{options}")


def test_a_record_may_go_on_past_the_move_limit():
    game = make_game("go")
    games = (random_game(game, seed)[0] for seed in range(50))
    end = next(states[-1] for states in games if len(states) > game.max_plies)
    resumed = game.board.resume(end, 0)
    assert game.player(np.stack([end, resumed])).tolist() == [TERMINAL, 0]
    assert (game.observe(resumed[None]) == game.observe(end[None])).all()


def test_rows_of_a_batch_are_independent_and_left_unchanged():
    game = make_game("go")
    states, moves = random_game(game, 3)
    before = states.copy()
    assert (game.step(states[:-1], np.array(moves, dtype=np.int32)) == states[1:]).all()
    assert (states == before).all()
