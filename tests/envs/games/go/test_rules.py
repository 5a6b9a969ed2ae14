import subprocess

import numpy as np
import pytest
from sgfmill.boards import Board

from league_envs import TERMINAL, InputError, make_game
from league_envs.core.perft import perft
from league_envs.games.go.board import black_lead
from league_envs.games.go.layout import PLIES, PRISONERS
from support.go import drawn, legal, long_game, program, random_game

KO = "C3 D3 B4 E4 C5 D5 D4 C4"


def snapshot(board):
    return tuple({"b": 0, "w": 1, None: -1}[colour] for row in board.board for colour in row)


def slow_legal(board, colour, banned, allows_suicide=False):
    moves = []
    for point, (row, column) in enumerate(sorted(board.board_points)):
        if board.get(row, column) is None:
            after = board.copy()
            after.play(row, column, colour)
            is_fair = after.get(row, column) or (allows_suicide and after.board != board.board)
            if is_fair and snapshot(after) not in banned:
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


@pytest.mark.parametrize("suicide", [0, 1])
@pytest.mark.parametrize("ko", ["SIMPLE", "SITUATIONAL", "POSITIONAL"])
def test_each_rule_of_ko_and_suicide_agrees_with_its_definition(ko, suicide):
    game = make_game(f"go:size=5,rules=ko{ko}scoreAREAtaxNONEsui{suicide}fpok0")
    suicides = 0
    for seed in range(4):
        states, moves = random_game(game, seed)
        board = Board(5)
        boards, prisoners = [snapshot(board)], [0, 0]
        for ply, move in enumerate(moves):
            banned = {"SIMPLE": boards[-2:-1], "SITUATIONAL": boards[-2::-2]}.get(ko, boards)
            assert legal(game, states[ply]) == slow_legal(board, "bw"[ply % 2], banned, suicide)
            if move != game.pass_action:
                board.play(*divmod(move, 5), "bw"[ply % 2])
                suicides += snapshot(board)[move] < 0
            boards.append(snapshot(board))
            assert tuple(game.board.colours(states[ply + 1])) == boards[-1]
        for colour in 0, 1:
            played = sum(move != game.pass_action for move in moves[colour::2])
            prisoners[1 - colour] = played - boards[-1].count(colour)
        assert states[-1, game.board.layout.rules_at + PRISONERS :][:2].tolist() == prisoners
    assert bool(suicides) == bool(suicide)


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ("size=5", "--positional-superko"),
        ("size=9", "--positional-superko"),
        ("size=13", "--positional-superko"),
        ("size=5,rules=japanese", "--simple-ko"),
        ("size=5,rules=aga", "--situational-superko"),
        ("size=7,rules=nz", "--situational-superko --allow-suicide"),
        ("size=11,rules=tromp-taylor", "--positional-superko --allow-suicide"),
    ],
)
def test_legality_agrees_with_gnu_go(options, flags):
    game = make_game(f"go:{options}")
    commands, expected = [f"boardsize {game.size}"], []
    for seed in range(20 if game.size == 5 else 2):
        states, moves = random_game(game, seed)
        commands.append("clear_board")
        for ply, move in enumerate(moves):
            commands += [f"1 all_legal {'bw'[ply % 2]}"]
            commands += [f"play {'bw'[ply % 2]} {game.board.vertex(move)}"]
            expected.append(set(game.legal_moves(states[ply])) - {"pass"})
    engine = [program("gnugo"), "--mode", "gtp", *flags.split()]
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


@pytest.mark.parametrize(
    "options", ["size=4", "size=20", "komi=7.3", "komi=nan", "komi=1e9", "rules=x"]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=options[:4]):
        make_game(f"go:{options}")


def test_only_self_play_has_a_limit_on_moves():
    game = make_game("go")
    names = long_game(game, 3 * game.max_plies)
    states, branches = game.history(None, names)
    assert (game.player(states) != TERMINAL).all()
    assert states[:, PLIES].max() + 40 < game.max_plies  # So no search ends at the limit.
    board, seen = Board(9), set()
    for ply, move in enumerate(branches):
        seen.add(snapshot(board))
        if ply % 8 == 0:
            assert legal(game, states[ply]) == slow_legal(board, "bw"[ply % 2], seen)
        if move != game.pass_action:
            board.play(*divmod(move, 9), "bw"[ply % 2])
    written = game.parse_position(game.format_record(None, branches, {}))
    assert (written == states[-1]).all()
    end = game.for_self_play().replay(None, names[: game.max_plies])
    assert game.player(end[None])[0] == TERMINAL


def test_play_may_go_on_after_two_passes_which_lift_only_a_simple_ko():
    japanese, moves = make_game("go:rules=Japanese"), f"{KO} pass pass D4"
    assert japanese.player(japanese.replay(moves=moves)[None])[0] == 1
    with pytest.raises(InputError, match=r"move 11, 'D4', .* \(Chinese\) forbid"):
        make_game("go").replay(moves=moves)


def test_the_option_names_the_rules_of_self_play_and_of_records_that_name_none():
    game = make_game("go:rules=new-zealand")
    assert (make_game("go").spec, game.spec[-9:]) == ("go:size=9,komi=7.5", ",rules=NZ")
    for state in game.initial()[0], game.replay(), game.replay("(;B[ee])"):
        assert "RU[NZ]" in game.format_position(state)
    assert "RU[AGA]" in game.format_position(game.replay("(;RU[AGA])"))
    assert "RU[NZ]" in game.format_position(game.for_self_play().replay("(;RU[AGA])"))


def test_rows_of_a_batch_are_independent_and_left_unchanged():
    game = make_game("go")
    states, moves = random_game(game, 3)
    before = states.copy()
    assert (game.step(states[:-1], np.array(moves, dtype=np.int32)) == states[1:]).all()
    assert (states == before).all()
