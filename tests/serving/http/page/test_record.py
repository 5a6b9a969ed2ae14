"""The game is kept, whatever the person does next: on a desktop, and on a phone."""

import pytest
from sgfmill import sgf

from support.page import (
    SCREENS,
    click,
    enter,
    fits,
    game_of,
    paste,
    press,
    reload,
    saved,
    saved_game,
    shown_move,
    side_lines,
)
from support.records import LICHESS

pytestmark = SCREENS
LEGAL = "e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6 Nxe5 Bxd1 Bxf7+ Ke7 Nd5#"
RESIGNED = '[White "Ann"]\n[Black "Bo"]\n[Termination "Normal"]\n\n1. e4 {[%clk 0:03:00]} e5 1-0'


def columns(page):
    return page.locator("#graph .column").count()


def test_a_link_or_a_reload_amid_a_game_against_the_league_changes_nothing(visit, screen):
    game = "4 2 4 6 4 4 4 4 3 6 3 3 3 6 3 6"
    page = visit(f"league=connect-four&side=0&level=2&moves=4&game={game}", screen)
    for _ in range(2):
        assert (game_of(page), side_lines(page), shown_move(page)) == (game, [], "4")
        assert page.inner_text("#status") == "The league has not moved"
        reload(page)
    assert game_of(page) == game and fits(page)
    press(page, "New game")
    click(page, 1, 2)
    played = game_of(page)
    press(page, "Step back")
    reload(page)
    assert (game_of(page), side_lines(page), len(played.split())) == (played, [], 4)


def test_after_an_undo_the_moves_played_are_the_game(visit, screen):
    page = visit("league=connect-four", screen)
    click(page, 4, 4, 7)
    press(page, "Undo")
    assert (game_of(page), page.text_content("#history del")) == ("4 4", "7")
    assert page.url.endswith("moves=4+4")
    click(page, 3, 3, 5, 5, 2)
    press(page, "Review the game")
    assert (game_of(page), side_lines(page), columns(page)) == ("4 4 3 3 5 5 2", ["7"], 7)
    page.click("#history .side .ply")
    press(page, "Make this the game")
    assert (game_of(page), side_lines(page)) == ("4 4 7", ["3 3 5 5 2"])


def test_a_better_move_or_the_leagues_is_a_side_line_with_a_way_back(visit, screen):
    page = visit("league=chess&depth=32", screen)
    paste(page, LICHESS)
    page.click("#history .blunder.ply >> text=Bxd1")
    page.click('[data-key="better"]')
    press(page, "Play Black")
    assert game_of(page) == LEGAL and len(side_lines(page)[-1].split()) > 3
    assert page.url.endswith("c4f7+e8e7+c3d5") and fits(page)
    press(page, "Back to the game")
    assert shown_move(page).endswith("Bxd1??")
    paste(page, RESIGNED)
    assert page.inner_text("#status") == "White won by resignation"
    press(page, "Play Black")
    assert (game_of(page), len(side_lines(page))) == ("e4 e5", 1)
    page = visit(page.url.partition("#")[2], screen)
    press(page, "Back to the game")
    assert (game_of(page), shown_move(page)) == ("e4 e5", "e5")


@pytest.mark.parametrize(
    ("league", "moves", "more", "aside"),
    [("chess", "e4 e5", "Nf3", "a3"), ("go", "E5 C3", "G7", "A1")],
)
def test_after_a_review_and_more_play_the_saved_game_is_the_one_shown(
    visit, screen, league, moves, more, aside
):
    page = visit(f"league={league}&moves={moves}", screen)
    press(page, "Review the game")
    enter(page, more)
    press(page, "To the start")
    enter(page, aside)
    if league == "chess":
        game = saved_game(page)
        assert " ".join(node.san() for node in game.mainline()) == game_of(page) == "e4 e5 Nf3"
        assert game.variations[1].san() == "a3"
    else:
        game = sgf.Sgf_game.from_string(saved(page))
        points = [node.get_move()[1] for node in game.get_main_sequence()[1:]]
        assert (points, game.root[1].get_move()[1]) == ([(4, 4), (2, 2), (6, 6)], (0, 0))


def test_a_pasted_game_that_goes_on_keeps_its_tags_and_clocks(visit, screen):
    page = visit("league=chess", screen)
    paste(page, RESIGNED)
    click(page, "g1", "f3")
    page.click("#history .ply >> text=e4")
    page.get_by_label("Note on 1. e4").fill("Best by test")
    game = saved_game(page)
    assert [game.headers[tag] for tag in ("White", "Result", "Termination")] == [
        "Ann",
        "1-0",
        "Normal",
    ]
    assert (game.next().clock(), game.end().san()) == (180, "Nf3") and "Best by test" in str(game)


def test_a_reload_keeps_the_review_the_players_the_side_lines_and_a_claim(visit, screen):
    page = visit("league=chess", screen)
    paste(page, '[White "Ann"]\n[Black "Bo"]\n\n1. Nf3 (1. d4 {Or so.}) Nf6 2. Ng1 Ng8 *')
    enter(page, "Nf3 Nf6 Ng1 Ng8")
    press(page, "Claim a draw by threefold repetition")
    before = page.inner_text("#record")
    assert all(part in before for part in ("Ann", "Bo", "1/2-1/2", "Or so.", "Blunders"))
    press(page, "New game")
    reload(page)
    press(page, "Restore the last game", "New game")
    page.go_back()
    reload(page)
    assert (page.inner_text("#record"), columns(page)) == (before, 4)
    assert page.inner_text("#status") == "A draw by threefold repetition"
    assert saved_game(page).headers["Result"] == "1/2-1/2"
    visit("league=go&moves=E5", screen)
    press(page, "Open", "Ann – Bo chess · 4 moves")
    assert page.inner_text("#record") == before


def test_a_hidden_game_outlasts_a_look_at_the_analysis(visit, screen):
    page = visit("league=leduc&side=1&deal=1&moves=r", screen)
    before = page.inner_html("#stage"), page.inner_text("#history")
    press(page, "Analyse")
    reload(page)
    press(page, "Fold", "Play second")
    assert (page.inner_html("#stage"), page.inner_text("#history")) == before
    assert page.inner_text("#status") == "Your move"


def test_a_double_click_on_call_is_one_action(visit, screen):
    for link in "league=holdem&simulations=2", "league=leduc&side=1&deal=1&moves=r":
        page = visit(link, screen)
        page.get_by_role("button", name="Call").first.dblclick(delay=300)
        page.wait_for_selector("#history >> text=call")
        page.wait_for_selector('main[aria-busy="false"]')
        own = page.locator("#history .ply").all_text_contents()
        assert own == ["Small blind: call 0.5 bb"] or sum("Second" in move for move in own) == 1


def test_mr_x_stays_where_he_was(visit, screen):
    page = visit("league=city&side=0&deal=3", screen)

    def station():
        return page.get_attribute(".fugitive", "data-station")

    start, ride = station(), page.locator("#moves > button").first.inner_text()
    assert not enter(page, ride)
    press(page, "Analyse")
    assert ride.endswith(f" {station()}")
    assert "Say which move it was: Taxi to" in enter(page, "taxi")
    assert ride.endswith(f" {station()}")
    page.click("#history .ply.bychance >> nth=-1")
    page.wait_for_selector(f'.fugitive[data-station="{start}"]')
    other = page.locator("#moves > button").nth(1).inner_text()
    press(page, other)
    assert other.endswith(f" {station()}")
    press(page, "Back to the game")
    assert ride.endswith(f" {station()}") and fits(page)
    visit(
        page.url.partition("#")[2], screen
    )  # A link does not say where he is, and nothing guesses.
    assert not page.locator(".fugitive").count()
