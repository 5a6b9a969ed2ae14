"""Boards, advice, files and the page's words."""

import re
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote_plus

import pytest
from playwright.sync_api import expect

from support.page import (
    DESKTOP,
    PHONE,
    SCREENS,
    cell,
    choose_file,
    click,
    enter,
    fits,
    game_of,
    is_on_screen,
    paste,
    press,
    reload,
    saved,
    settle,
    shown_move,
    side_lines,
)
from support.processes import wait_until
from support.proxy import reverse_proxy
from support.records import FINISHED_SGF, LICHESS
from support.service import ask, metric

FIXTURES = Path(__file__).parents[3] / "fixtures"


def status(page):
    return page.inner_text("#status")


def holder(page, name):
    return cell(page, name).get_attribute("aria-label").partition(": ")[2]


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)
    settle(page)


# Moves and advice


def test_clicks_play_moves_and_bring_advice_that_a_link_restores(visit, site):
    page = visit("league=connect-four&simulations=100")
    click(page, 4, 4, 5)
    advice = ask(site, league="connect-four", moves="445", simulations=100)
    assert page.inner_text("#choice") == advice["move"]
    assert page.locator(".members .move").all_inner_texts() == [
        m["move"] for m in advice["members"]
    ]
    assert page.inner_text(".members .chosen th").startswith(str(advice["member"]))
    press(page, "Play it")
    assert game_of(page) == f"4 4 5 {advice['move']}"
    keys(page, "ArrowLeft")
    page = visit(page.url.partition("#")[2])
    assert (holder(page, 4), page.inner_text("#choice")) == ("Red, Yellow", advice["move"])
    page.locator(".candidates .step").first.click()
    settle(page)
    assert page.url.count("+".join(["4+4+5", *advice["candidates"][0]["line"][:2]])) == 1


def test_the_league_can_be_played_by_keyboard(visit):
    page = visit("league=tic-tac-toe&moves=1425&simulations=600")
    press(page, "Play X")
    keys(page, "Tab", "Tab")
    cell(page, 5).focus()
    keys(page, "ArrowDown", "Enter")
    assert (status(page), game_of(page)) == ("The league wins", "1 4 2 5 8 6")
    keys(page, "u")
    keys(page, "ArrowUp", "ArrowUp", "ArrowRight", "Space")
    assert status(page) == "You win"


def test_chess_pieces_are_clicked_or_dragged_and_a_promotion_takes_the_arrows(visit):
    page = visit("league=chess")
    click(page, "g1", "f3")
    for target in "e4", "e5":  # The first is no move, and the pawn goes back.
        cell(page, "e7").drag_to(cell(page, target))
        settle(page)
    expect(page.locator(".ghost")).to_have_count(0)
    assert game_of(page) == "Nf3 e5"
    keys(page, "ArrowLeft")
    assert shown_move(page) == "1. Nf3"
    paste(page, "8/P6k/7p/8/8/8/8/K7 b - - 0 1\n1... h5")
    cell(page, "a7").drag_to(cell(page, "a8"))
    keys(page, "ArrowRight", "ArrowRight", "ArrowLeft", "Home", "Enter")
    assert (game_of(page), holder(page, "a8")) == ("h5 a8=R", "white rook")
    expect(cell(page, "a8")).to_be_focused()
    assert page.locator(".arrows .best").count() == 1


def test_a_finger_drags_a_piece_and_does_not_scroll_the_page(visit):
    page = visit("league=chess", PHONE)
    fingers = page.context.new_cdp_session(page)
    for kind, square in ("Start", "e2"), ("Move", "e3"), ("Move", "e4"), ("End", None):
        box = square and cell(page, square).bounding_box()
        points = [{"x": box["x"] + 20, "y": box["y"] + 20}] if box else []
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(page.locator("#history")).to_have_text("1. e4")
    assert page.evaluate("scrollY") == 0


def test_a_deleted_side_line_can_be_restored(visit):
    page = visit("league=connect-four&moves=41&game=445")
    press(page, "Delete this line")
    assert (game_of(page), side_lines(page)) == ("4 4 5", [])
    press(page, "Restore the line")
    assert (side_lines(page), shown_move(page)) == (["1"], "1")


def test_chess_names_draws_castles_by_the_rook_and_deals_chess960(visit):
    page = visit("league=chess")
    paste(page, "7k/5Q2/8/8/8/8/8/K7 b - - 0 1")
    assert status(page) == "A draw by stalemate"
    paste(page, "4k3/8/8/8/8/8/8/4K2R w K - 0 30")
    click(page, "e1", "h1")
    assert shown_move(page) == "30. O-O"
    assert "Black's move 2, 'Ke6', is illegal" in paste(page, "1. e4 e5 2. Nf3 Ke6")
    page = visit("league=chess960")
    start = page.url
    press(page, "Play it", "Undo")
    keys(page, "u")
    assert (status(page), page.url) == ("White to move", start) and "position=" in start


def test_a_levels_move_has_its_own_shares_and_a_mate_its_reason(visit, site):
    page = visit("league=tree-chess&side=1&level=1&simulations=20")
    move = re.search(r"moves=(\w+)", page.url)[1]
    alone = ask(site, league="tree-chess", allowed=[move], simulations=20)
    shares = [f"{member['score']:.1%}" for member in alone["members"]]
    assert page.locator(".members td.number").all_inner_texts() == shares
    assert page.locator(".members thead th").last.inner_text() == f"For {game_of(page)}"
    page = visit("league=tree-chess&moves=f3+e5+g4&simulations=200")
    assert (page.inner_text("#choice"), page.inner_text(".value b")) == ("Qh4#", "Mate in 1")
    assert page.inner_text("#reason").startswith("It wins at once.")
    assert " 0%, against" not in page.inner_text("#reason")


def test_the_review_offers_only_budgets_that_work(visit, start):
    page = visit("moves=1234567", client=start(default_simulations=20, max_simulations=80))
    depth = page.get_by_label("Depth")
    assert depth.locator("option").all_inner_texts() == ["usual", "20", "80"]
    depth.select_option("80")
    enter(page, "1234567")
    assert depth.locator("option").all_inner_texts() == ["usual", "20"]
    press(page, "Review the game")
    assert page.locator("#graph .column").count() == 14


def test_go_is_played_to_its_score_and_a_refusal_leaves_the_board_where_it_is(visit):
    page = visit("league=go&moves=A2+J9+B1", PHONE)
    place = page.locator("#stage").bounding_box()
    cell(page, "A1").click(force=True)
    expect(page.locator("#error")).to_have_text("'A1' is illegal: it is suicide")
    assert page.locator("#stage").bounding_box() == place and is_on_screen(page, "#error")
    page = visit("league=go&moves=C3")
    press(page, "Count")
    assert page.inner_text("#count") == "It is too early to count."
    press(page, "Pass", "Pass")
    assert status(page) == "Black wins by 73.5"
    assert visit("league=connect-four&moves=1212121").locator(".winning.seat0").count() == 4


def test_a_game_with_no_board_gets_text_and_buttons(visit, start):
    page = visit("simulations=8", client=start("untrained:stormy-fate"))
    expect(page.locator(".plain pre")).to_be_visible()
    page.locator("#moves > button").first.click()
    expect(page.locator("#history .ply").first).to_be_visible()


@pytest.mark.parametrize("screen", [PHONE, pytest.param((320, 568), marks=pytest.mark.extended)])
def test_on_a_phone_the_board_and_the_advice_share_the_screen(visit, screen):
    links = "connect-four", "tic-tac-toe", "chess", "go", "leduc", "dice", "yard"
    for link in *links, "holdem&hand=AsKd&simulations=2":
        page = visit(f"league={link}", screen)
        assert fits(page) and is_on_screen(page, "#stage") and is_on_screen(page, "#choice"), link


# Files


@SCREENS
def test_a_file_opens_with_its_notes_and_is_reviewed(visit, screen):
    page = visit("league=go", screen)
    assert is_on_screen(page, "#open")
    assert not choose_file(page, "games.pgn", (LICHESS + "1. d4 d5 0-1").encode("utf-16"))
    assert (page.input_value("#league"), status(page)) == ("chess", "White wins by checkmate")
    assert side_lines(page) == ["3... Be7 4. d4 exd4"] and fits(page)
    record = page.inner_text("#record")
    assert all(
        part in record for part in ("Björn", "1688", "2:55", "C41 Philidor Defense", "Bg4?!")
    )
    assert "%clk" not in record
    page.locator("#graph .column").nth(9).click()
    settle(page)
    assert re.fullmatch(
        r"5... Bxd1\?\? leaves Black 0%; \S+ keeps \d+%\.", page.text_content("#verdict")
    )
    assert page.inner_text(".glyph") == "??"
    for number, words in ("2", "Black won"), ("1", "White to move"):
        page.get_by_label("Game of the file").select_option(number)
        settle(page)
        assert status(page) == words
    text = saved(page)
    choose_file(page, "again.pgn", text.encode())
    assert "Bxd1??" in page.inner_text("#history") and saved(page) == text


def test_a_file_is_dropped_and_a_text_pasted_anywhere(visit):
    page = visit("league=chess")
    carrying = """([name, text]) => {
        const data = new DataTransfer();
        name ? data.items.add(new File([text], name)) : data.setData("text", text);
        const options = { dataTransfer: data, clipboardData: data, bubbles: true };
        const event = name ? new DragEvent("drop", options) : new ClipboardEvent("paste", options);
        document.body.dispatchEvent(event);
    }"""
    page.evaluate(carrying, ["game.sgf", FINISHED_SGF])
    expect(page.locator("#status")).to_have_text("Black wins by 2.5")
    expect(page.locator("#graph .column")).to_have_count(27)
    assert holder(page, "B5") == "White, dead" and "komi 6.5" in page.inner_text("#about")
    press(page, "Step back", "Step back", "Count")
    assert "Black has 45, and White 36" in page.inner_text("#count")
    page.evaluate(carrying, ["", "(;SZ[19];B[pd])"])
    expect(page.locator("#error")).to_have_text(re.compile("19×19 board, and no league here plays"))
    page.evaluate(carrying, ["", "(;SZ[9]LB[cc:a]C[Try a.])"])
    expect(cell(page, "C7")).to_have_text("a")
    press(page, "Restore the last game")
    assert shown_move(page).startswith("B4")
    assert "limit of 1 MB" in choose_file(page, "large.sgf", b" " * (2**20 + 1))


@pytest.mark.parametrize(
    ("text", "game"),
    [
        ("1. d4 d5 2. c4 -- 3. Nf3 e6 1/2-1/2", "d4 d5 c4 -- Nf3 e6"),
        ('[FEN "8/8/4k3/3p4/8/2N5/4K3/8 w - - 0 60"]\n60. Nxd5 Kxd5 61. Ke3 *', "Nxd5 Kxd5 Ke3"),
        ('[Variant "Chess960"]\n[FEN "rk5r/8/8/8/8/8/8/RK5R w HAha - 0 1"]\n1. O-O Kb7', "O-O Kb7"),
        ("[pgn]1. e4 e6 2. e5 d5 3. exd6ep 1–0[/pgn]", "e4 e6 e5 d5 exd6"),
        ((FIXTURES / "long-cycle.sgf").read_text(), None),
    ],
    ids=["null move", "after a draw", "chess960", "forum", "long cycle"],
)
def test_an_unusual_record_is_opened_reviewed_stepped_through_and_saved(visit, start, text, game):
    size = re.search(r"SZ\[(\d+)", text)
    page = (
        visit("depth=8", client=start(f"untrained:go:size={size[1]}", default_simulations=8))
        if size
        else visit("league=chess")
    )
    assert not paste(page, text)
    moves = game_of(page)
    assert moves == (game or moves) and page.locator("#graph .column").count() >= 2
    for _ in range(3):
        keys(page, "ArrowLeft")
        assert not page.text_content("#error")
    assert not paste(page, saved(page)) and game_of(page) == moves


def test_a_lesson_is_seen_from_its_side(visit):
    page = visit("league=chess")
    paste(page, '[Orientation "black"]\n\n1. e4 {[%cal Ge7e5] [%csl Re4]} *')
    assert page.locator(".cell").first.get_attribute("data-key") == "cell h1"
    assert page.locator(".arrows .notedG, .arrows .notedR").count() == 2


# Hidden games


def test_poker_shows_cards_and_a_chart_and_hides_the_leagues_hand(visit):
    page = visit("league=leduc&seat=0&moves=r+c+Ks+c+r&hand=Qh")
    assert page.locator(".chart .stack").count() == 5
    assert page.inner_text(".members .chosen .move") == page.inner_text("#choice")
    assert enter(page, "check") == "It is 4 to call."
    assert not paste(page, page.inner_text("#history")) and "moves=r+c+Ks+c+r&hand=Qh" in page.url
    enter(page, "call 4")
    page.click('[data-key="shown Js"]')
    expect(page.locator("#status")).to_have_text("First player wins 7")
    assert "Js" not in page.url
    press(page, "Play second")
    assert status(page) == "Your move" and page.locator(".seat .card.back").count() == 1
    assert not page.locator(".members, .chart").count()
    page = visit("league=leduc&side=1&deal=1&moves=r")
    press(page, "Fold")
    assert status(page) == "The league wins 1" and page.locator(".seat .card.back").count() == 1
    page = visit("league=leduc&side=1&deal=1&moves=r+c+r+c")
    assert page.locator(".seat .card:not(.back)").count() == 2
    page = visit("league=dice&moves=1-3+1-5")
    assert not paste(page, page.inner_text("#history")) and "moves=1-3+1-5" in page.url


@pytest.mark.parametrize(("side", "screen"), [(0, PHONE), (1, DESKTOP)])
def test_scotland_yard_is_played_on_a_map_with_no_secret_in_the_address(visit, side, screen):
    page = visit(f"league=city&side={side}&deal=3", screen)
    counts = [page.locator(f".station{kind}").count() for kind in ("", ".detective", ".fugitive")]
    assert counts == [199, 5, 1 - side]
    assert page.locator(".log .reveal small").all_inner_texts() == ["3", "8", "13", "18", "24"]
    if side:
        assert status(page) == "Your move: detective 1"
        assert "most likely" in page.inner_text("#belief")
    else:
        assert page.locator(".reachable .stop").first.bounding_box()["width"] >= 36
        press(page, "Whole map")
        assert page.locator(".map svg").bounding_box()["width"] < screen[0]
        page.click(".station.fugitive")
    goal = page.locator(".station.reachable").first.get_attribute("data-station")
    page.click(f'[data-station="{goal}"]')
    if not side:  # A black ticket goes there too.
        page.locator("#moves > button").first.click()
        settle(page)
        assert len(re.findall(r"Detective \d: \w+ to \d+", page.text_content("#headline"))) == 5
    settle(page)
    public = re.search("moves=([^&]*)", page.url)[1].split("+")
    assert "deal" not in page.url and "hand" not in page.url and "-" not in public[5]
    reload(page)
    assert page.text_content(f'[data-station="{goal}"] text') == ["X", "D1"][side]
    assert "Your move" in status(page) and fits(page)


def test_scotland_yard_is_played_to_its_end_and_a_capture_shows_both_pieces(visit):
    for side in 0, 1:
        page = visit(f"league=yard&side={side}&deal=1")
        while "win" not in status(page):
            assert "one of 1 " not in page.inner_text("#ledger")
            press(page, page.locator("#moves > button").first.inner_text())
        assert page.locator(".fugitive").count() == 1 and "Caught" not in page.inner_text("#moves")
    page = visit("league=yard")
    assert not enter(page, "Taxi to 5")
    assert page.get_attribute(".fugitive", "data-station") == "5" and page.url.endswith("=taxi")
    assert not enter(page, "2 10 3 3 9")
    assert status(page) == "Detectives win: Mr X is caught"
    assert page.locator(".detective.fugitive text").all_text_contents()[1:] == ["X"]
    moves = page.url.partition("moves=")[2]
    assert not paste(page, page.inner_text("#history")) and page.url.endswith(moves)


# The service


def test_a_search_shows_as_it_deepens_and_back_ends_it(visit, start):
    client = start(max_simulations=2_000_000)
    page = visit("moves=44", client=client)
    page.evaluate("location.hash = 'moves=12&simulations=2000000'")
    expect(page.locator("#reason")).to_contain_text("of 2,000,000 simulations…")
    page.go_back()
    expect(page.locator("#reason")).to_contain_text(re.compile(r" \d{1,3} simulations\."))
    assert page.url.endswith("moves=4+4")
    wait_until(lambda: metric(client, "league_requests_total", status="499"))


def test_a_failed_request_leaves_the_page_true(visit):
    page = visit("league=connect-four&level=1")
    page.route("**/v1/advice/stream", lambda route: route.abort(), times=1)
    press(page, "Play Yellow")
    assert status(page) == "The league has not moved"
    assert "does not answer" in page.inner_text("#error")
    page.route("**/v1/position", lambda route: route.abort(), times=1)
    page.select_option("#league", "chess")
    expect(page.locator("#league")).to_have_value("connect-four")
    press(page, "Let the league move")
    assert status(page) == "Your move"
    press(page, "Hint")
    expect(page.get_by_role("button", name="Play it")).to_be_focused()


def test_the_tree_is_kept_against_the_league_and_in_analysis_only_if_asked(visit):
    page = visit("league=connect-four&level=3")

    def asked_after(action):
        with page.expect_request("**/v1/advice/stream") as sent:
            action()
        return bool(sent.value.post_data_json["session"]), sent.value.post_data_json["level"]

    assert asked_after(lambda: click(page, 4)) == (False, None)
    assert asked_after(lambda: press(page, "Play Red")) == (True, 3)
    assert asked_after(lambda: press(page, "Analyse")) == (False, None)
    assert asked_after(page.get_by_label("Keep the tree").click) == (True, None)


def test_the_page_works_behind_a_proxy_under_a_prefix(visit, site):
    with reverse_proxy(site.url, "/games/advice") as url:
        page = visit("league=connect-four&simulations=30", client=SimpleNamespace(url=url))
        paste(page, "112233")
        assert (page.inner_text("#choice"), page.locator("#graph .column").count()) == ("4", 6)
        assert page.url.startswith(f"{url}/#")


def test_only_a_named_origin_can_call_the_service_from_a_browser(tab, site, start):
    """The other site is a second service of ours, without the policy that keeps its page home."""
    asking = """url => fetch(`${url}/v1/advice`, {
        method: "POST", headers: { "Content-Type": "application/json" }, body: '{"simulations": 2}',
    }).then((reply) => reply.status, () => "refused")"""
    blindly = "url => fetch(`${url}/v1/advice`, { method: 'POST', mode: 'no-cors', body: '{}' })"
    closed, named = start(no_token=True), start(allow_origins=[site.url])
    with tab.context.browser.new_context(bypass_csp=True) as context:
        other = context.new_page()
        other.goto(f"{site.url}/healthz")
        assert [other.evaluate(asking, client.url) for client in (closed, named)] == [
            "refused",
            200,
        ]
        other.evaluate(blindly, closed.url)
    assert metric(closed, "league_simulations_total") == 0
    assert metric(closed, "league_requests_total", route="/v1/advice", status="403") == 2


def test_text_from_a_file_or_a_link_stays_text_and_out_of_the_link(visit):
    markup = "<img src=x onerror=alert(1)><b id=injected>"
    pgn = (
        f'[White "{markup}"]\n[Event "{markup}"]\n\n{{{markup}}} 1. e4 ({{{markup}}} 1. d4) e5 *\n'
    )
    sgf = f"(;SZ[9]PB[{markup}]RE[B+{markup}]C[{markup}];B[ee]LB[cc:{markup}]C[{markup}])"
    page = visit(f"league=go&moves={markup}")
    assert "'<img', is illegal" in page.inner_text("#error")
    for text in pgn, sgf:
        assert not choose_file(page, f"{markup}.txt", 2 * text.encode())
        assert page.inner_text("#record").count(markup) >= 4 and markup in saved(page)
        assert "img" not in unquote_plus(page.url) and fits(page)
    page.click("#open")
    assert markup in page.inner_text("#earlier")
    assert not page.locator("#injected, body img:not(h1 img)").count()


def test_the_page_asks_for_the_token_and_keeps_it_out_of_the_link(visit, start):
    page = visit("moves=112233", client=start(token="sesame"), is_awaited=False)
    page.fill("#token", "wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("The token is wrong. Ask")
    page.fill("#token", "sesame")
    press(page, "Connect")
    assert page.inner_text("#choice") == "4"
    assert page.url.partition("#")[2] == "league=connect-four&moves=1+1+2+2+3+3"
