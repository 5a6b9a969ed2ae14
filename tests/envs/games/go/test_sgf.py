import numpy as np
import pytest
from sgfmill import sgf as sgfmill
from sgfmill.sgf_moves import get_setup_and_moves

from league_envs import TERMINAL, InputError, make_game
from league_envs.games.go import layout as at, sgf
from league_envs.games.go.board import black_lead
from league_envs.games.go.rulesets import SELF_PLAY, amend, describe, name_of, parse_rules
from support.go import legal, random_game


def stones(game, state, colour):
    return {game.board.vertex(p) for p in np.flatnonzero(game.board.colours(state) == colour)}


def mover(game, state):
    return game.player(state[None])[0]


def test_every_variation_of_every_public_file_replays_as_in_sgfmill(public_data):
    lines = 0
    for path in sorted((public_data / "go").glob("*.sgf")):
        record = sgfmill.Sgf_game.from_bytes(path.read_bytes())
        game = make_game(f"go:size={record.get_size()}")
        (tree,) = sgf.read_trees(path)
        pending = [[tree.root]]
        while pending:
            nodes = pending.pop()
            pending += [[*nodes, child] for child in nodes[-1]]
            if len(nodes[-1]) == 0:
                end = game.states_along(nodes)[-1]
                board = replayed_by_sgfmill(game.size, nodes)
                end = game.board.with_rules(end, SELF_PLAY)
                assert black_lead(end) + end[at.KOMI] / 2 == board.area_score()
                for colour, letter in enumerate("bw"):
                    points = [p for c, p in board.list_occupied_points() if c == letter]
                    names = {game.board.vertex(row * game.size + column) for row, column in points}
                    assert stones(game, end, colour) == names
                lines += 1
    assert lines > 20


def replayed_by_sgfmill(size, nodes):
    board = get_setup_and_moves(sgfmill.Sgf_game(size))[0]
    for node in nodes:
        assert board.apply_setup(*node.get_setup_stones())
        colour, point = node.get_move()
        if point:
            board.play(*point, colour)
    return board


def test_the_public_fox_file_has_komi_six_and_a_half(public_data):
    game = make_game("go:size=19")
    state = game.parse_position((public_data / "go" / "foxlike.sgf").read_text(encoding="utf-8"))
    assert (game.board.komi(state), mover(game, state)) == (6.5, 1)


@pytest.mark.parametrize(
    ("properties", "komi"),
    [
        ("AP[foxwq]KM[375]RU[Chinese]", 7.5),
        ("AP[GNU Go:3.8]KM[325]AP[foxwq]", 6.5),
        ("AP[foxwq]KM[650]", 6.5),
        ("AP[foxwq]KM[0]", 0),
        ("AP[foxwq]KM[50]", 0.5),
        ("AP[SGFC:2.0]KM[650]", 6.5),
        ("KM[750]", 7.5),
        ("KM[375]", 7.5),
        ("KM[50.0]", 50),
        ("KO[6.5]", 6.5),
        ("KM[3.75]", 7.5),
        ("KM[]", 5.5),
        ("", 5.5),
        ("KM[ 6,50 ]", 6.5),
        ("KM[-3]", -3),
        ("KoMi[6]", 6),
    ],
)
def test_komi_as_servers_write_it(properties, komi):
    state = make_game("go:komi=5.5").parse_position(f"(;SZ[9]{properties})")
    assert state[at.KOMI] / 2 == komi


@pytest.mark.parametrize(
    ("rules", "lead"),
    [
        ("", 81),
        ("Chinese", 79),
        ("aga", 80),
        ("New Zealand", 81),
        ("Ing's", 79),
        ("tromp-taylor", 81),
        ("Japanese", 79),
        ("日本", 79),
        ("koSIMPLEscoreAREAtaxNONEsui1whbN-1", 80),
    ],
)
def test_a_handicap_game_is_scored_by_its_rules(rules, lead):
    game = make_game("go")
    state = game.parse_position(f"(;SZ[9]KM[0]HA[2]RU[{rules}];W[];B[])")
    again = game.parse_position(game.format_position(state))
    assert game.view(state)["lead"] == game.view(again)["lead"] == lead


@pytest.mark.parametrize("rules", ["Japanese", "Korean", "", "Chinese", "AGA"])
def test_a_long_cycle_is_legal_unless_the_rules_ban_it(fixtures, rules):
    game = make_game("go")
    text = (fixtures / "long-cycle.sgf").read_text().replace("Japanese", rules)
    if rules in ("Chinese", "AGA"):
        with pytest.raises(InputError, match=r"move 6 .* repeats"):
            game.parse_position(text)
    else:
        assert {"G3"} < stones(game, game.parse_position(text), 0)
        with pytest.raises(InputError, match=r"move 2 .* repeats"):
            game.parse_position(text.replace("W[be]", "W[bb]"))


def test_situational_superko_allows_a_board_with_the_other_side_to_move():
    game, text = make_game("go:size=5"), "(;RU[{}]AW[ba][da][cb]AB[ab][bb];W[aa];B[ca];W[ba])"
    assert "B5" in stones(game, game.parse_position(text.format("AGA")), 1)
    with pytest.raises(InputError, match="repeats"):
        game.parse_position(text.format("Chinese"))


def test_a_move_out_of_turn_counts_as_a_pass_to_the_ko_rule():
    game = make_game("go")
    with pytest.raises(InputError, match="repeats"):  # Black has left this board before.
        game.parse_position("(;RU[AGA]AW[ba][ab][bc]AB[ca][db][cc][bb];B[ii];W[cb];W[];B[bb])")


@pytest.mark.parametrize("rules", ["NZ", "Ing", "Tromp-Taylor", "", "Chinese", "Japanese", "AGA"])
def test_suicide_is_legal_where_the_rules_allow_it_or_are_not_named(rules):
    game, text = make_game("go"), f"(;RU[{rules}]AB[aa]AW[ab][bb][ca];B[ba];W[ee])"
    if rules in ("Chinese", "Japanese", "AGA"):
        with pytest.raises(InputError, match=rf"move 1 .* suicide, which the rules \({rules}\)"):
            game.parse_position(text)
    else:
        assert stones(game, game.parse_position(text), 0) == set()
        with pytest.raises(InputError, match=r"it is suicide$"):
            game.parse_position(text.replace("AB[aa]", "AW[aa]"))


def test_all_rules_have_a_name_and_a_description_that_read_back():
    for rules in range(2 * at.SUICIDE_ALLOWED):
        has_two_kos = rules & at.SIMPLE_KO and rules & at.SITUATIONAL_KO
        if not has_two_kos and (rules & at.HANDICAP_BONUS or not rules & at.FIRST_STONE_FREE):
            assert parse_rules(name_of(rules)) == rules
            assert amend(rules & at.DEAD_STONES_REMOVED, describe(rules)) == rules


@pytest.mark.parametrize("filling", ["C[{}]", "C[{}];B[ee]", ";B[ee]C[{}](;W[cc])"])
def test_a_game_past_the_limit_is_refused_by_it(filling):
    with pytest.raises(InputError, match="limit of 8 MB"):
        make_game("go").parse_position(f"(;SZ[9]{filling.format('long ' * 1_800_000)})")


@pytest.mark.parametrize(
    "text",
    ["HA[2]AB[cg][gc]", "HA[2];AB[cg][gc]", "AB[cg][gc]", "HA[2]", "HA[2];B[cg];B[gc]"],
)
def test_white_moves_first_after_handicap_stones(text):
    game = make_game("go")
    state = game.parse_position(f"(;SZ[9]{text})")
    assert (stones(game, state, 0), mover(game, state)) == ({"C3", "G7"}, 1)


@pytest.mark.parametrize(
    ("text", "black", "white", "player"),
    [
        ("(;AB[aa:ab]AW[ii]PL[B])", {"A9", "A8"}, {"J1"}, 0),
        ("(;AB[aa][ab]PL[b])", {"A9", "A8"}, set(), 0),
        ("(;B[aa];W[bb];AE[aa]AB[cc]PL[W])", {"C7"}, {"B8"}, 1),
        ("(;B[tt];W[EE])", set(), {"E5"}, 0),
        ("(;B[];W[];B[ee])", {"E5"}, set(), 1),
        ("(;B[ee];W[];B[])", {"E5"}, set(), TERMINAL),
        ("A title\r\n(;CA[GB2312]C[a \\] (;b]\r\n(;B[ee])(;B[cc]))", {"E5"}, set(), 1),
    ],
)
def test_positions(text, black, white, player):
    game = make_game("go")
    state = game.parse_position(text)
    assert (stones(game, state, 0), stones(game, state, 1)) == (black, white)
    assert mover(game, state) == player


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("E5", "not SGF"),
        ("(;B[ee]", "malformed"),
        ("(;SZ[9:13])", "malformed"),
        ("(;SZ[13])", "use go:size=13"),
        ("(;GM[1]FF[4];B[dd])", "use go:size=19"),
        ("(;GM[3])", "not Go"),
        ("(;B[kk])", r"B\[kk\] is not a point"),
        ("(;AB[kk])", "AB names a point"),
        ("(;AB[ka:aa])", "AB names a point"),
        ("(;B[ee];W[ee])", "move 2 of the SGF, White E5, is illegal: the point is occupied"),
        ("(;B[aa];MN[51]W[ee];B[ee])", "move 52 of the SGF, Black E5"),
        ("(;B[aa];W[bb];B[zz])", r"move 3 of the SGF: B\[zz\]"),
        ("(;RU[AGA-Button])", "not known"),
        ("(;AW[aa]AB[ab][ba])", "A9 has no liberty"),
        ("(;KM[much])", "not a number"),
        ("(;KM[7500])", "komi 7500"),
        ("(;KM[65])", "komi 65 is absurd"),
        ("(;KM[50])", "tenths or hundredths"),
        ("(;B[aa]);W[bb])", "moves follow"),
        ("(;RU[Tibetan])", "rules 'Tibetan' are not known"),
        ("(;RU[koSIMPLEscoreAREAtaxALLsui0])", "not known"),
        ("(;PL[X])", "names no player"),
        ("(;sz[9];b[ee])", "capitals"),
        ("(" + ";" * 20_000 + ")", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_positions_are_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        make_game("go").parse_position(text)


def test_a_broken_game_does_not_hide_the_next():
    trees = list(sgf.parse_trees("(;SZ[9];B[aa])\n(;SZ[9];B[aa] 7\n(;W[bb]))\n(;SZ[9];B[cc])"))
    assert [(tree.line, tree.root is None) for tree in trees] == [(1, False), (2, True), (4, False)]


def test_a_written_position_keeps_its_ko_and_its_pass():
    game = make_game("go")
    for moves in ("C3 D3 B4 E4 C5 D5 D4 C4", "E5 pass", "E5 pass pass", "E5 D5 C3", ""):
        state = game.replay("(;KM[3])", moves)
        again = game.parse_position(game.format_position(state))
        assert legal(game, again) == legal(game, state)
        assert game.render(again) == game.render(state)
        assert again[at.PASSES] == state[at.PASSES]


def test_records_replay_and_keep_their_tags_as_text():
    game = make_game("go:size=5").for_self_play()
    states, moves = random_game(game, 4, limit=30)
    tags = {"Black": "a](;B[aa]\\", "White": "白", "Termination": "normal"}
    text = game.format_record(None, moves, tags)
    assert (game.parse_position(text) == states[-1]).all()
    record = sgfmill.Sgf_game.from_string(text)
    assert [record.get_player_name(colour) for colour in "bw"] == [tags["Black"], tags["White"]]
    assert record.get_root().get("GC") == "Termination: normal"


def test_a_record_from_a_position_holds_it_and_the_result():
    game = make_game("go:size=5")
    text = game.format_record("(;KM[0.5]AB[bb][dd])", [25, 25], {})
    assert "RE[B+24.5]" in text
    assert stones(game, game.parse_position(text), 0) == {"B4", "D2"}
