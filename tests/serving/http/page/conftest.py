import pytest

from support.browser import chromium_page
from support.page import DESKTOP, settle

FOLLOW = "hash => { history.pushState(null, '', hash); dispatchEvent(new Event('popstate')) }"
LEAGUES = {
    "connect-four": "untrained:connect-four",
    "tic-tac-toe": "untrained:tic-tac-toe",
    "chess": "builtin:chess",
    "tree-chess": "untrained:chess-alphazero",
    "chess960": "untrained:chess960",
    "go": "untrained:go",
    "leduc": "untrained:leduc",
    "dice": "untrained:liars-dice",
    "holdem": "untrained:holdem",
    "yard": "untrained:scotland-yard:map=glasses",
    "city": "builtin:scotland-yard",
}


@pytest.fixture(scope="session")
def site(serve):
    with serve(LEAGUES, default_simulations=8, follow_seconds=0) as client:
        yield client


@pytest.fixture(scope="module")
def tab():
    with chromium_page() as page:
        yield page


@pytest.fixture
def visit(tab, site):
    """Open a link. No script may fail, break the page's policy, or ask another host."""
    faults, origins = [], set()
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda note: "Security Policy" in note.text and faults.append(note.text),
        "request": lambda request: origins.add(request.url.split("/")[2].split(":")[0]),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_link(fragment, screen=DESKTOP, client=site, is_awaited=True):
        tab.set_viewport_size(dict(zip(("width", "height"), screen, strict=True)))
        if tab.url.startswith(f"{client.url}/#") and tab.is_visible("main"):  # It saves a load.
            tab.evaluate(FOLLOW, f"#{fragment}")
            tab.evaluate("document.querySelector('dialog').close(), scrollTo(0, 0)")
        else:
            tab.goto("about:blank")
            tab.goto(f"{client.url}/#{fragment}")
        if is_awaited:
            settle(tab)
        return tab

    yield open_link
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults and origins <= {"127.0.0.1"}
