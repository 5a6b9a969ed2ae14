"""Using the web page as a person does."""

import io

import chess.pgn
import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)
DESKTOP, PHONE = (1280, 760), (390, 664)
SCREENS = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])


def settle(page):
    page.wait_for_selector('main[aria-busy="false"]')


def cell(page, name):
    return page.locator(f'[data-key="cell {name}"]')


def click(page, *cells):
    for name in cells:
        cell(page, name).click()
        settle(page)


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).first.click()
        settle(page)


def reload(page):
    page.reload()
    settle(page)


def enter(page, text):
    """Type moves, and give the refusal, if any."""
    page.fill("#move", text)
    page.keyboard.press("Enter")
    settle(page)
    return page.text_content("#error")


def paste(page, text):
    page.click("#open")
    page.fill("#text", text)
    press(page, "Load")
    return page.text_content("#fault")


def choose_file(page, name, content):
    page.click("#open")
    with page.expect_file_chooser() as chooser:
        page.click("#choose")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
    page.wait_for_selector("#opener:not([open]), #fault:not(:empty)", state="attached")
    settle(page)
    return page.text_content("#fault")


def game_of(page):
    """The main line, without its numbers and marks."""
    texts = page.locator("#history > .ply").all_text_contents()
    return " ".join(text.split(". ")[-1].rstrip("?!") for text in texts)


def side_lines(page):
    return page.locator("#history > .side").all_text_contents()


def shown_move(page):
    return page.text_content('#history [aria-current="true"]')


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    return download.value.path().read_text(encoding="utf-8")


def saved_game(page):
    game = chess.pgn.read_game(io.StringIO(saved(page)))
    assert not game.errors
    return game


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def is_on_screen(page, selector):
    box = page.locator(selector).bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= page.viewport_size["height"]
