import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.service import ask

# The browser may reach nothing but the service under test.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def tab():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        page = browser.new_page()
        page.set_default_timeout(60_000)
        yield page
        browser.close()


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
    page.get_by_role("button", name=name, exact=True).click()


def has_played(page, moves):
    expect(page.locator("#history")).to_have_text(moves)


def paste(page, text):
    page.fill("#text", text)
    press(page, "Load")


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
    has_played(page, "4 4 5")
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
    has_played(page, "1 4 2 5")
    for key in ("ArrowUp", "ArrowUp", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text("You win")


def test_chess_takes_clicks_a_pgn_and_a_fen_with_a_promotion(visit):
    page = visit("league=chess&simulations=60")
    for square in ("g1", "f3"):
        cell(page, square).click()
    has_played(page, "g1f3")
    paste(page, '[Event "?"]\n\n1. e4 e5 2. Nf3 *')
    has_played(page, "e2e4 e7e5 g1f3")
    paste(page, "8/P6k/7p/8/8/8/8/K7 w - - 0 1")
    expect(cell(page, "a7")).to_have_attribute("aria-label", "a7: white pawn")
    for square in ("a7", "a8"):
        cell(page, square).click()
    press(page, "Promote to knight")
    expect(cell(page, "a8")).to_have_attribute("aria-label", "a8: white knight")
    expect(page.locator(".arrows .best")).to_have_count(1)


def test_go_is_played_to_its_score(visit):
    page = visit("league=go&simulations=30")
    cell(page, "C3").click()
    press(page, "Pass")
    has_played(page, "C3 pass")
    press(page, "Pass")
    expect(page.locator("#status")).to_have_text("Black wins by 73.5")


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
    expect(page.locator(".seat .card:not(.back)")).to_have_count(2)


def test_holdem_has_a_slider_in_place_of_thousands_of_buttons(visit, start):
    client = start("untrained:holdem")
    page = visit("simulations=4&side=1&deal=1", client, width=320)
    expect(page.locator("#moves > button")).to_have_text(["Fold", "Call 50"])
    expect(page.locator(".seat .card.back")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page = visit("simulations=4&moves=r300c/2cAsKd/", client)
    expect(page.locator(".middle .card").first).to_have_attribute("aria-label", "2c")
    expect(page.locator(".pot")).to_have_text("Pot 600")
    press(page, "Pot")
    expect(page.get_by_label("Raise slider")).to_have_value("900")
    page.get_by_label("Total for the hand").fill("777")
    expect(page.locator("#choice")).to_be_visible()  # Advice redraws the page, but keeps the total.
    press(page, "Raise to")
    has_played(page, "r300 c 2c As Kd r777")
    facts = ask(client, "position", moves="r300c/r777", board="2cAsKd", hand="QhQd")
    assert facts["legal_moves"] == ["f", "c", *(f"r{total}" for total in range(1254, 20001))]
    assert (len(facts["hands"]), facts["view"]["stakes"]) == (1176, [777, 300])


def test_a_game_with_no_board_gets_text_and_buttons(visit):
    page = visit("league=yard&simulations=8&side=0&deal=1")
    expect(page.locator(".plain")).to_contain_text("Mr X at 6")
    page.click('[data-key="move taxi-7"]')
    expect(page.locator("#history")).to_have_text("taxi taxi-2 taxi-10")
    expect(page.locator(".plain b")).to_have_text("7")


def test_faults_are_shown_as_text(visit):
    page = visit("league=go&moves=<b>bold</b>&simulations=3")
    expect(page.locator("#error")).to_contain_text("'<b>bold</b>', is illegal")
    expect(page.locator("#error b")).to_have_count(0)
    page.fill("#move", "Z9")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("'Z9', is illegal")


def test_every_game_fits_a_phone(visit):
    for name in ("connect-four", "tic-tac-toe", "chess", "go", "leduc", "dice", "yard"):
        page = visit(f"league={name}&simulations=10", width=320)
        expect(page.locator("#choice")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, name


def test_the_page_asks_for_the_token(visit, start):
    page = visit("moves=112233", start(token="sesame"))
    page.fill("#token", "wrong")
    press(page, "Connect")
    expect(page.locator("#error")).to_contain_text("The token is wrong")
    page.fill("#token", "sesame")
    press(page, "Connect")
    expect(page.locator("#choice")).to_have_text("4")
    assert "sesame" not in page.url
