import numpy as np
import pytest
from sgfmill import sgf, sgf_grammar, sgf_moves

import league
from league.nets.policy_value import build_evaluator
from league.nets.weights import weights_of
from league.recipes.presets import presets, resolve_config
from league.recipes.registry import recipe_for
from league.training.learner import Learner
from league.training.recipe import seeded_network
from league_envs import make_game

SMALL = {
    "cluster.workers": 0,
    "max_games": 16,
    "search.simulations": 4,
    "self_play.games": 8,
    "self_play.records": True,
    "replay.minimum": 32,
    "learner.batch_size": 32,
    "learner.reuse": 1,
}
ENDING = "8/8/8/4k3/8/8/4P3/4K2R w K - 3 40"


def read_pgn(path):
    pgn = pytest.importorskip("chess.pgn")
    with path.open() as file:
        games = list(iter(lambda: pgn.read_game(file), None))
    assert not any(game.errors for game in games)
    return games


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["chess-gpu", "go-19x19-gpu"])
def test_a_cluster_preset_takes_a_training_step_with_its_whole_network(preset):
    fewer = {
        "device": "cpu",
        "search.simulations": 1,
        "self_play": {"games": 1, "plies": 2, "max_plies": 2, "random_plies": 0},
        "replay": {"minimum": 2, "capacity": 8},
        "learner": {"batch_size": 2, "reuse": 1},
    }
    config = resolve_config(presets()[preset], fewer)
    method = recipe_for(config)
    learner = Learner(config, method, None)
    before = learner.parameters()
    learner.add_and_train(method.self_play(np.random.default_rng(0)).play(before), before.version)
    after = learner.parameters()
    assert (config.network.body, after.version) == ("tower", 1)
    assert sum(weights.size for weights in after.weights.values()) > 17_000_000
    for name in "stem.convolution.weight", "blocks.0.second.norm.running_mean", "policy.shared":
        assert np.abs(after.weights[name] - before.weights[name]).max() > 1e-5


@pytest.mark.parametrize("body", ["resnet", "tower"])
def test_a_resnet_fits_the_moves_and_values_of_a_few_positions(body):
    import torch

    network = {"body": body, "width": 16, "depth": 2, "head_width": 16}
    config = resolve_config({"game": "chess", "network": network})
    game, method = make_game("chess"), recipe_for(config)
    states, played = game.history(None, "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6")
    legal = game.legal(states[:-1])
    batch = {
        "state": states[:-1],
        "member": np.zeros(6, np.int32),
        "legal": legal,
        "policy": legal == np.array(played)[:, None],
        "value": np.linspace(-0.8, 0.8, 6, dtype=np.float32),
        "bonus": np.zeros((6, 2), np.float32),
    }
    batch |= {"near_value": batch["value"], "draw": np.zeros(6, np.float32)}
    model = seeded_network(method, 0)
    tensors = {name: torch.tensor(c) for name, c in (batch | method.encode(batch)).items()}
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(60):
        optimiser.zero_grad()
        sum(method.losses(model, {"moves": tensors}).values()).backward()
        optimiser.step()
    evaluate = build_evaluator(game, config.network, config.population.members, weights_of(model))
    logits, values, _ = evaluate(states[:-1], legal, batch["member"])
    assert legal[range(6), np.where(legal < 0, -np.inf, logits).argmax(axis=1)].tolist() == played
    np.testing.assert_allclose(values, batch["value"], atol=0.25)


@pytest.mark.slow
def test_chess_self_play_starts_from_a_book_and_writes_pgn(tmp_path):
    (tmp_path / "book.tsv").write_text(f"name\tfen\tpgn\nSicilian\t\t1. e4 c5\nRook\t{ENDING}\t\n")
    settings = {"self_play.book": str(tmp_path / "book.tsv"), "self_play.max_plies": 30}
    status = league.train("chess-alphazero", tmp_path / "run", overrides=SMALL | settings)
    games = read_pgn(tmp_path / "run" / "games.pgn")
    assert len(games) == status.games >= 16
    assert status.learner_steps > 0
    starts = {
        game.headers.get("FEN") or " ".join(move.uci() for move in game.mainline_moves())[:9]
        for game in games
    }
    assert starts == {"e2e4 c7c5", ENDING}
    for game in games:
        assert game.headers["Result"] in ("*", game.end().board().result(claim_draw=True))
        assert game.headers["White"].startswith("member ")


@pytest.mark.slow
def test_chess960_self_play_deals_its_own_starts(tmp_path):
    league.train("chess960", tmp_path, overrides=SMALL | {"self_play.max_plies": 12})
    games = read_pgn(tmp_path / "games.pgn")
    assert all(game.board().chess960 for game in games)
    assert len({game.board().chess960_pos() for game in games} - {None}) > 12


@pytest.mark.slow
def test_go_self_play_starts_from_a_book_and_writes_sgf(tmp_path):
    book = tmp_path / "book.sgf"
    book.write_text("(;SZ[5]KM[0.5]AB[cc]AW[bb]PL[B])")
    settings = {"self_play.book": str(book), "self_play.book_share": 0.5, "game": "go:size=5"}
    status = league.train("go-9x9", tmp_path / "run", overrides=SMALL | settings)
    records = tmp_path / "run" / "games.sgf"
    trees = sgf_grammar.parse_sgf_collection(records.read_bytes())
    assert len(trees) == status.games >= 16
    starts, scored = set(), 0
    for record in map(sgf.Sgf_game.from_coarse_game_tree, trees):
        board, plays = sgf_moves.get_setup_and_moves(record)
        starts.add((len(board.list_occupied_points()), record.get_komi()))
        for colour, point in plays:
            if point:
                board.play(*point, colour)
        if record.root.has_property("RE"):
            lead, scored = board.area_score() - record.get_komi(), scored + 1
            assert record.root.get("RE") == f"{'BW'[lead < 0]}+{abs(lead):g}"
    assert starts == {(0, 7.5), (2, 0.5)}
    assert scored > 4
