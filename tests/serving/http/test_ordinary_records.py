"""Records as people have them give the service the same game as they give the command."""

from pathlib import Path

import pytest

from support.service import ask

TESTS = Path(__file__).parents[2]


def case(name):
    return (TESTS / "evaluation" / "formats" / f"{name}.pgn").read_text()


@pytest.mark.parametrize(
    ("league", "text", "plies"),
    [
        ("chess", case("null-move"), 11),
        ("chess", case("null-move").replace("--", "—"), 11),
        ("chess", case("plays-on-after-draw"), 4),
        ("chess", f"[pgn]{case('pasted-notation')}[/pgn]", 7),
        ("chess", case("chess960-game"), 6),
        ("chess", '[Variant "Chess960"]\n[FEN "rk5r/8/8/8/8/8/5P2/R3K2R w KQkq -"]\nO-O O-O', 2),
        ("go", (TESTS / "fixtures" / "long-cycle.sgf").read_text(), 8),
        ("go", "(;SZ[9]RU[NZ]AB[aa]AW[ab][bb][ca];B[ba];W[ee])", 2),
        ("go", "(;SZ[9]AB[aa]AW[ab][bb][ca];B[ba];W[ee])", 2),
        ("go", "(;SZ[9]RU[Japanese]AB[ab]AW[aa][bb][ca];B[ba];W[];B[];W[aa])", 4),
    ],
    ids=range(10),
)
def test_a_record_is_reviewed_alike_as_text_as_moves_and_once_saved(api, league, text, plies):
    def review(**game):
        return ask(api, "analysis", league=league, simulations=4, **game)["moves"]

    moves, facts = review(text=text), ask(api, "position", league=league, text=text)
    assert (len(moves), facts["warnings"]) == (plies, [])
    assert review(position=facts["position"], moves=facts["moves"]) == moves
    record = ask(api, "record/read", league=league, text=text)["record"]
    assert review(text=ask(api, "record/write", league=league, record=record)["text"]) == moves


def test_an_error_names_the_move_as_the_record_numbers_it(api):
    text = '[FEN "4k3/8/8/8/8/8/8/R3K3 w - - 0 9"]\n34. Ra7 Kd8 35. Rb1'
    for route in "analysis", "position", "record/read":
        refusal = api.post(f"/v1/{route}", json={"league": "chess", "text": text})
        assert refusal.status_code == 422 and "White's move 35, 'Rb1'" in refusal.text
