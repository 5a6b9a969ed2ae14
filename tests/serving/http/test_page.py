import io
import re
from types import SimpleNamespace

import chess.pgn
import pytest
from playwright.sync_api import expect

from support.browser import chromium_page
from support.processes import wait_until
from support.proxy import reverse_proxy
from support.records import FINISHED_SGF, LICHESS
from support.service import ask, metric

expect.set_options(timeout=60_000)
WIDTHS = pytest.mark.parametrize("width", [1160, 390])
PRESSED = "aria-pressed", "true"


@pytest.fixture(scope="module")
def tab():
    with chromium_page() as page:
        yield page


@pytest.fixture
def visit(tab, api):
    """Open a link. No script may fail, break the page's policy, or ask another host."""
    faults, origins = [], set()
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda note: "Security Policy" in note.text and faults.append(note.text),
        "request": lambda request: origins.add(request.url.split("/")[2].split(":")[0]),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_link(fragment, client=api, width=1160):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 760})
        tab.goto(f"{client.url}/#{fragment}")
        return tab

    yield open_link
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (faults, origins) == ([], {"127.0.0.1"})


def cell(page, name):
    return page.locator(f'[data-key="cell {name}"]')


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def has_played(page, moves):
    expect(page.locator("#history")).to_have_text(moves)


def is_at(page, move):
    expect(page.locator('#history [aria-current="true"]')).to_contain_text(move)


def fits(page, width):
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def enter(page, text):
    page.fill("#move", text)
    page.keyboard.press("Enter")
    expect(page.locator("#move")).to_have_value("")


def paste(page, text):
    page.fill("#text", text)
    press(page, "Load")
    page.wait_for_selector("#text:placeholder-shown, #error:not(:empty)")


def test_clicks_play_moves_and_bring_advice_that_a_link_restores(visit, api):
    page = visit("league=connect-four")
    for column in "445":
        cell(page, column).click()
    has_played(page, "4 4 5")
    advice = ask(api, league="connect-four", moves="445")
    expect(page.locator("#advice")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#choice")).to_have_text(advice["move"])
    expect(page.locator(".members .move")).to_have_text([m["move"] for m in advice["members"]])
    expect(page.locator(".members .chosen")).to_contain_text(f"Member {advice['member']}")
    press(page, "Play it")
    has_played(page, f"4 4 5 {advice['move']}")
    press(page, "Undo")
    is_at(page, "5")
    has_played(page, f"4 4 5 {advice['move']}")
    page = visit(page.url.partition("#")[2])
    expect(cell(page, 4)).to_have_attribute("aria-label", "Column 4: Red, Yellow")
    expect(page.locator("#choice")).to_have_text(advice["move"])


def test_the_league_can_be_played_by_keyboard(visit):
    page = visit("league=tic-tac-toe&moves=1425")
    press(page, "Play X")
    expect(page.locator("#status")).to_have_text("Your move")
    for key in ("Tab", "Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text("The league wins")
    has_played(page, "1 4 2 5 8 6")
    page.keyboard.press("u")
    is_at(page, "5")
    for key in ("ArrowUp", "ArrowUp", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text("You win")


def test_chess_takes_clicks_a_pgn_and_a_fen_with_a_promotion(visit):
    page = visit("league=chess&simulations=60")
    for square in ("g1", "f3"):
        cell(page, square).click()
    has_played(page, "1. Nf3")
    paste(page, '[Event "?"]\n\n1. e4 e5 2. Nf3 *')
    has_played(page, re.compile(r"^1\. e4\S* e5\S* 2\. Nf3\S*$"))
    paste(page, "8/P6k/7p/8/8/8/8/K7 w - - 0 1")
    expect(cell(page, "a7")).to_have_attribute("aria-label", "a7: white pawn")
    for square in ("a7", "a8"):
        cell(page, square).click()
    press(page, "Promote to knight")
    expect(cell(page, "a8")).to_have_attribute("aria-label", "a8: white knight")
    expect(cell(page, "a8")).to_be_focused()
    expect(page.locator(".arrows .best")).to_have_count(1)


def test_go_is_played_to_its_score(visit):
    page = visit("league=go&simulations=30")
    cell(page, "C3").click()
    has_played(page, "C3")
    press(page, "Count")
    expect(page.locator("#count")).to_have_text("It is too early to count.")
    press(page, "Pass")
    has_played(page, "C3 pass")
    press(page, "Pass")
    expect(page.locator("#status")).to_have_text("Black wins by 73.5")
    expect(page.locator("#game")).to_be_focused()


def test_poker_shows_cards_and_a_chart_and_hides_the_leagues_hand(visit):
    page = visit("league=leduc&moves=rc/Qh/&simulations=8")
    expect(page.locator(".chart .stack")).to_have_count(5)
    page.click('[data-key="hand Js"]')
    expect(page.locator(".seat.acting .card")).to_have_attribute("aria-label", "Js")
    press(page, "Play second")
    expect(page.locator("#status")).to_have_text("Your move")
    expect(page.locator(".seat .card.back")).to_have_count(1)
    expect(page.locator(".members, .chart")).to_have_count(0)
    page = visit("league=leduc&simulations=8&side=1&deal=1&moves=r")
    press(page, "Fold")
    expect(page.locator("#status")).to_have_text("The league wins 1")
    expect(page.locator(".seat .card.back")).to_have_count(1)
    page = visit("league=leduc&simulations=8&side=1&deal=1&moves=r+c+r+c")
    expect(page.locator(".seat .card:not(.back)")).to_have_count(2)
    page = visit("league=leduc&simulations=8&moves=r+r+f&hand=Js")
    expect(page.locator("#status")).to_have_text("Second player wins 3")


@pytest.fixture(scope="module")
def large(serve):
    with serve(["untrained:holdem", "builtin:scotland-yard", "untrained:chess960"]) as client:
        yield client


@WIDTHS
def test_a_lichess_game_is_reviewed_and_a_side_line_leaves_it_whole(visit, width):
    page = visit("league=chess&simulations=200", width=width)
    paste(page, LICHESS)
    expect(page.locator("#status")).to_have_text("White wins by checkmate")
    expect(page.locator("#graph rect")).to_have_count(13)
    expect(page.locator(".tally")).to_contain_text("Black: Björn")
    page.click('[data-key="ply 10 c4f7"]')
    expect(page.locator("#status")).to_have_text("Black to move: in check")
    expect(page.locator(".value b")).to_have_text("Mated in 1")
    press(page, "Step forward")
    expect(page.locator("#choice")).to_have_text("Nd5#")
    expect(page.locator(".value b")).to_have_text("Mate in 1")
    page.locator("#graph rect").nth(1).click()
    is_at(page, "e5")
    for square in ("f2", "f4"):
        cell(page, square).click()
    expect(page.locator(".side")).to_have_text("2. f4")
    fits(page, width)
    with page.expect_download() as saved:
        press(page, "Save as PGN")
    game = chess.pgn.read_game(io.StringIO(saved.value.path().read_text()))
    assert (game.headers["WhiteElo"], game.end().san()) == ("1712", "Nd5#")
    page = visit(page.url.partition("#")[2], width=width)
    is_at(page, "f4")
    press(page, "Back to the game")
    is_at(page, "Nf3")
    page.keyboard.press("End")
    is_at(page, "Nd5#")
    press(page, "New game")
    has_played(page, "")
    press(page, "Restore the last game")
    is_at(page, "Nd5#")
    expect(page.locator(".side")).to_have_text("2. f4")


def test_chess_names_draws_castles_by_the_rook_and_counts_moves(visit, large):
    page = visit("league=chess&simulations=10&moves=" + "g1f3+g8f6+f3g1+f6g8+" * 2)
    press(page, "Claim a draw by threefold repetition")
    expect(page.locator("#status")).to_have_text("A draw by threefold repetition")
    paste(page, "7k/5Q2/8/8/8/8/8/K7 b - - 0 1")
    expect(page.locator("#status")).to_have_text("A draw by stalemate")
    paste(page, "4k3/8/8/8/8/8/8/4K2R w K - 0 30")
    for square in ("e1", "h1"):
        cell(page, square).click()
    has_played(page, "30. O-O")
    paste(page, "1. e4 e5 2. Nf3 Ke6")
    expect(page.locator("#error")).to_contain_text("Black's move 2, 'Ke6', is illegal")
    page = visit("league=chess960&simulations=10", large)
    expect(page.locator("#status")).to_have_text("White to move")
    start = page.url
    press(page, "Play it")
    is_at(page, "")
    for _ in range(2):
        page.keyboard.press("u")
    expect(page.locator("#status")).to_have_text("White to move")
    assert page.url.startswith(start)


@WIDTHS
def test_a_finished_sgf_is_counted_with_its_dead_stones_and_stepped_through(visit, width):
    page = visit("league=go&simulations=10", width=width)
    paste(page, FINISHED_SGF)
    expect(page.locator("#status")).to_have_text("Black wins by 2.5")
    expect(cell(page, "B5")).to_have_attribute("aria-label", "B5: White, dead")
    expect(page.locator("#about")).to_contain_text("komi 6.5")
    expect(page.locator("#graph rect")).to_have_count(27)
    fits(page, width)
    for _ in range(2):
        press(page, "Step back")
    is_at(page, "B4")
    expect(page.locator("#choice")).to_be_visible()
    press(page, "Count")
    expect(page.locator("#count")).to_contain_text("Black has 45, and White 36")
    press(page, "To the start")
    expect(page.locator(".stone.seat0, .stone.seat1")).to_have_count(0)


def test_a_banned_point_says_why_and_a_four_is_marked(visit):
    page = visit("league=go&simulations=10&moves=A2+J9+B1")
    expect(page.locator(".hint.best")).to_be_visible()  # The advice draws the board again.
    cell(page, "A1").click(force=True)
    expect(page.locator("#error")).to_have_text("'A1' is illegal: it is suicide")
    page = visit("league=connect-four&moves=1212121")
    expect(page.locator(".slot.winning.seat0")).to_have_count(4)


@pytest.mark.parametrize(("seat", "width"), [("Small blind", 1160), ("Big blind", 390)])
def test_a_played_holdem_hand_is_entered_from_either_seat(visit, large, seat, width):
    page = visit("league=holdem&simulations=2", large, width)
    press(page, seat)
    expect(page.get_by_role("button", name=seat, exact=True)).to_have_attribute(*PRESSED)
    for card in ("6h", "7h"):
        page.click(f'[data-key="Your card {card}"]')
    expect(page.get_by_label("Your cards")).to_have_value("7h6h")
    enter(page, "raise to 300")
    press(page, "Call 200")
    expect(page.locator('[data-key="Board card 7h"]')).to_have_attribute("aria-disabled", "true")
    page.click('[data-key="Board card Qh"]')
    enter(page, "9s4d")
    press(page, "¾ pot")
    expect(page.get_by_label("Amount for this street")).to_have_value("450")
    press(page, "Bet")
    expect(page.locator(".pot")).to_have_text("Pot 1,050")
    expect(page.locator("#moves > button")).to_have_text(["Fold", "Call 450"])
    has_played(page, "raise to 300 call Qh 9s 4d bet 450")
    fits(page, width)
    page = visit(page.url.partition("#")[2], large, width)
    words = {"Small blind": "Advice for Small blind with 7h6h", "Big blind": "opponent's turn"}
    expect(page.locator("#advice")).to_contain_text(words[seat])
    paste(page, "r300c/Qs9s4d/cr777f")
    expect(page.locator("#status")).to_have_text("Small blind wins 300")
    expect(page.locator(".seat").last).to_contain_text(f"{seat}You7♥︎6♥︎")
    paste(page, "r300c/7h9s4d/")
    expect(page.locator("#notice")).to_have_text("You cannot hold 7h6h here.")


def test_holdem_against_the_league_hides_its_cards(visit, large):
    page = visit("league=holdem&simulations=2&side=1&deal=1", large, width=320)
    expect(page.locator("#moves > button")).to_have_text(["Fold", "Call 50"])
    fits(page, 320)
    press(page, "Fold")
    expect(page.locator("#status")).to_have_text("The league wins 50")
    expect(page.locator(".seat .card.back")).to_have_count(2)
    facts = ask(large, "position", league="holdem", moves="r300c/r777", board="2cAsKd", hand="QhQd")
    assert facts["legal_moves"] == ["f", "c", *(f"r{total}" for total in range(1254, 20001))]
    assert (len(facts["hands"]), facts["view"]["stakes"]) == (1176, [777, 300])


@pytest.mark.parametrize(("side", "width"), [(0, 390), (1, 1160)])
def test_scotland_yard_is_played_on_a_map_with_no_secret_in_the_address(visit, large, side, width):
    page = visit(f"league=scotland-yard&side={side}&deal=3", large, width)
    expect(page.locator("#status")).to_contain_text("Your move")
    expect(page.locator(".station")).to_have_count(199)
    expect(page.locator(".station.detective")).to_have_count(5)
    expect(page.locator(".station.fugitive")).to_have_count(1 - side)
    expect(page.locator(".log .reveal small")).to_have_text(["3", "8", "13", "18", "24"])
    if side:
        expect(page.locator("#status")).to_have_text("Your move: detective 1")
        expect(page.locator("#belief")).to_contain_text("most likely")
    goal = page.locator(".station.reachable").first.get_attribute("data-station")
    page.click(f'[data-station="{goal}"]')
    if not side:  # A black ticket goes there too.
        page.locator("#moves > button").first.click()
    piece = page.locator(f'[data-station="{goal}"] text')
    expect(piece).to_have_text(["X", "D1"][side])
    expect(page.locator("#status")).to_contain_text("Your move")
    fits(page, width)
    public = re.search("moves=([^&]*)", page.url)[1].split("+")
    assert "deal" not in page.url and "hand" not in page.url and "-" not in public[5]
    page.reload()
    expect(piece).to_have_text(["X", "D1"][side])
    expect(page.locator("#status")).to_contain_text("Your move")


def test_scotland_yard_is_analysed_as_mr_x_and_played_to_its_end(visit):
    page = visit("league=yard&simulations=8")
    page.click('[data-key="move taxi-7"]')
    expect(page.locator(".fugitive")).to_have_attribute("data-station", "7")
    has_played(page, "taxi")
    assert "7" not in page.url.partition("#")[2]
    for side in (0, 1):
        page = visit(f"league=yard&simulations=8&side={side}&deal=1")
        while True:
            expect(page.locator("#status")).to_contain_text(re.compile("Your move|win"))
            if "win" in page.inner_text("#status"):
                break
            before = page.inner_text("#history")
            page.locator("#moves > button").first.click()
            expect(page.locator("#history")).not_to_have_text(before)
        expect(page.locator(".fugitive")).to_have_count(1)


def test_a_reload_amid_a_game_against_the_league_changes_nothing(visit):
    page = visit("league=connect-four&side=0&level=2&moves=4&game=4+2+4+6+4")
    for _ in range(2):
        expect(page.locator("#status")).to_have_text("The league has not moved")
        has_played(page, "4 2 4 6 4")
        page.reload()


def test_a_takeback_changes_the_game_and_a_side_line_only_if_asked(visit):
    page = visit("league=connect-four&moves=447&simulations=10")
    press(page, "Undo")
    enter(page, "33")
    expect(page.locator(".side")).to_have_text("7")
    press(page, "Review the game")
    expect(page.locator("#graph rect")).to_have_count(4)
    press(page, "Step back")
    press(page, "Play Yellow")
    enter(page, "1")
    expect(page.locator("#history .side").last).to_have_text(re.compile(r"^1 \d$"))
    page.reload()
    expect(page.locator("#graph rect")).to_have_count(4)
    expect(page.locator(".side")).to_have_count(2)
    press(page, "Make this the game")
    expect(page.locator("#history .side").last).to_have_text(re.compile(r"^3\?*!?$"))


def test_the_saved_game_is_the_one_shown_with_its_tags_and_side_lines(visit):
    page = visit("league=chess&simulations=10")
    paste(page, '[White "Ann"]\n\n1. e4 {[%clk 0:03:00]} e5 *')
    expect(page.locator("#graph rect")).to_have_count(2)
    enter(page, "Nf3")
    press(page, "To the start")
    enter(page, "a3")
    page.reload()
    with page.expect_download() as saved:
        press(page, "Save as PGN")
    game = chess.pgn.read_game(io.StringIO(saved.value.path().read_text()))
    assert (game.headers["White"], game.next().clock(), game.end().san()) == ("Ann", 180, "Nf3")
    assert game.variations[1].san() == "a3"


def test_the_review_offers_only_budgets_that_work(visit, start):
    client = start(default_simulations=20, max_simulations=80)
    page = visit("moves=1234567", client)
    expect(page.locator("#depth option")).to_have_text(["usual", "20", "80"])
    page.select_option("#depth", "80")
    enter(page, "1234567")
    expect(page.locator("#depth option")).to_have_text(["usual", "20"])
    press(page, "Review the game")
    expect(page.locator("#graph rect")).to_have_count(14)


def test_a_hidden_game_outlasts_a_look_at_the_analysis(visit):
    page = visit("league=leduc&simulations=8&side=1&deal=1&moves=r")
    expect(page.locator("#status")).to_have_text("Your move")
    before = page.inner_text("#stage"), page.inner_text("#history")
    press(page, "Analyse")
    expect(page.locator(".members .chosen .move")).to_be_visible()
    assert page.inner_text(".members .chosen .move") == page.inner_text("#choice")
    press(page, "Play second")
    expect(page.locator("#status")).to_have_text("Your move")
    assert (page.inner_text("#stage"), page.inner_text("#history")) == before
    assert page.evaluate("history.state.link.state.deal") == 1


def test_holdem_takes_its_own_words_and_a_double_click_once(visit, large):
    page = visit("league=holdem&simulations=2", large)
    expect(page.locator("#moves > button")).to_have_text(["Fold", "Call 50"])
    page.get_by_role("button", name="Call 50").dblclick(delay=100)
    enter(page, "raise to 300 call Qh 9s 4d bet 1,477")
    has_played(page, "call raise to 300 call Qh 9s 4d bet 1,477")
    page.fill("#move", "check")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_have_text("It is 1,477 to call.")
    enter(page, "call 1477")
    expect(page.locator("#status")).to_have_text("Deal the turn")


def test_mr_x_stays_where_he_was(visit):
    page = visit("league=yard&simulations=8&side=0&deal=1")
    station = page.locator(".fugitive").get_attribute("data-station")
    enter(page, page.locator("#moves > button").first.inner_text())
    expect(page.locator("#status")).to_contain_text(re.compile("Your move|win"))
    press(page, "Analyse")
    press(page, "To the start")
    expect(page.locator(".fugitive")).to_have_attribute("data-station", station)
    page.fill("#move", "taxi")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("Say which move it was")


def test_a_game_with_no_board_gets_text_and_buttons(visit, start):
    page = visit("simulations=8", start("untrained:stormy-fate"))
    expect(page.locator(".plain pre")).to_be_visible()
    page.locator("#moves > button").first.click()
    expect(page.locator("#history .ply").first).to_be_visible()


def test_a_search_shows_as_it_deepens_and_back_ends_it(visit, start):
    client = start(max_simulations=2_000_000)
    page = visit("moves=44", client)
    expect(page.locator("#choice")).to_be_visible()
    page.evaluate("location.hash = 'moves=12&simulations=2000000'")
    expect(page.locator("#reason")).to_contain_text("of 2,000,000 simulations…")
    page.go_back()
    expect(page.locator("#reason")).to_contain_text("600 simulations.")
    assert page.url.endswith("moves=4+4")
    wait_until(lambda: metric(client, "league_requests_total", status="499"))


def test_a_failed_request_leaves_the_page_true(visit):
    page = visit("league=connect-four&simulations=10&level=1")
    expect(page.locator("#choice")).to_be_visible()
    page.route("**/v1/advice/stream", lambda route: route.abort(), times=1)
    press(page, "Play Yellow")
    expect(page.locator("#status")).to_have_text("The league has not moved")
    expect(page.locator("#error")).to_contain_text("does not answer")
    page.route("**/v1/position", lambda route: route.abort(), times=1)
    page.select_option("#league", "chess")
    expect(page.locator("#league")).to_have_value("connect-four")
    press(page, "Let the league move")
    expect(page.locator("#status")).to_have_text("Your move")
    press(page, "Hint")
    expect(page.get_by_role("button", name="Play it")).to_be_focused()


def test_the_tree_is_kept_against_the_league_and_in_analysis_only_if_asked(visit):
    page = visit("league=connect-four&simulations=10&level=3")
    expect(page.locator("#choice")).to_be_visible()

    def asked_after(action):
        with page.expect_request("**/v1/advice/stream") as sent:
            action()
        return bool(sent.value.post_data_json["session"]), sent.value.post_data_json["level"]

    assert asked_after(cell(page, 4).click) == (False, None)
    assert asked_after(lambda: press(page, "Play Red")) == (True, 3)
    expect(page.locator("#status")).to_have_text("Your move")
    assert asked_after(lambda: press(page, "Analyse")) == (False, None)
    assert asked_after(page.locator("#keep").click) == (True, None)


def test_the_page_works_behind_a_proxy_under_a_prefix(visit, api):
    with reverse_proxy(api.url, "/games/advice") as url:
        page = visit("league=connect-four&simulations=30", SimpleNamespace(url=url))
        paste(page, "112233")
        expect(page.locator("#choice")).to_have_text("4")
        expect(page.locator("#graph rect")).to_have_count(6)
        assert page.url.startswith(f"{url}/#")


def test_faults_are_shown_as_text(visit):
    page = visit("league=go&moves=<b>bold</b>&simulations=3")
    expect(page.locator("#error")).to_contain_text("'<b>bold</b>', is illegal")
    expect(page.locator("#error b")).to_have_count(0)
    page.fill("#move", "Z9")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("'Z9' is illegal")


def test_every_game_fits_a_phone(visit):
    for name in ("connect-four", "tic-tac-toe", "chess", "go", "leduc", "dice", "yard"):
        page = visit(f"league={name}&simulations=10", width=320)
        expect(page.locator("#choice")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, name


def test_the_page_asks_for_the_token(visit, start):
    page = visit("moves=112233", start(token="sesame"))
    page.fill("#token", "wrong")
    press(page, "Connect")
    expect(page.locator("#error")).to_contain_text("The token is wrong. Ask")
    page.fill("#token", "sesame")
    press(page, "Connect")
    expect(page.locator("#choice")).to_have_text("4")
    assert "sesame" not in page.url
