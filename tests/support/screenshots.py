"""Take the README's pictures again. It needs Chromium.

python tests/support/screenshots.py [page] [report]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from support.browser import chromium_page
from support.records import LICHESS

IMAGES = Path(__file__).parent.parent.parent / "docs" / "images"
LEAGUE = [sys.executable, "-m", "league"]


def take_page(page):
    command = [*LEAGUE, "serve", "builtin:chess", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            server.stderr.readline()
            page.goto(f"{url}/#simulations=2400")
            page.fill("#text", re.sub(r'\[(White|Black) ".*\n', "", LICHESS))  # No made-up players.
            page.click("#paste button")
            page.wait_for_selector("#graph")
            page.click('[data-key="ply 8 f3e5"]')
            page.wait_for_selector('#advice[aria-busy="false"] #choice')
            page.mouse.move(0, 0)
            panel = page.locator("#advice").bounding_box()
            page.set_viewport_size({"width": 1200, "height": int(panel["y"] + panel["height"]) + 8})
            page.screenshot(path=IMAGES / "page.png")
        finally:
            server.terminate()


def take_report(page):
    with tempfile.TemporaryDirectory() as folder:
        # The study of docs/results.md
        sizes = "--set", "max_simulations=6000000", "--limit", "600"
        subprocess.run([*LEAGUE, "study", "connect-four", "--out", folder, *sizes], check=True)
        page.set_viewport_size({"width": 1100, "height": 1800})
        page.goto((Path(folder) / "report.html").as_uri())
        page.screenshot(path=IMAGES / "report.png")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["page", "report"]:
        with chromium_page(viewport={"width": 1200, "height": 1400}) as tab:
            {"page": take_page, "report": take_report}[name](tab)
