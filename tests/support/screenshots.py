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
from support.page import paste, settle

IMAGES = Path(__file__).parent.parent.parent / "docs" / "images"
OPERA = """[Event "Paris"]
[Date "1858"]
[White "Paul Morphy"]
[Black "Duke Karl and Count Isouard"]
[Result "1-0"]

1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 {It hits f7 and b7.}
Qe7 8. Nc3 (8. Qxb7 Qb4+) c6 9. Bg5 b5 10. Nxb5 cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7
14. Rd1 Qe6 15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8# 1-0"""
LEAGUE = [sys.executable, "-m", "league"]


def take_page(page):
    command = [*LEAGUE, "serve", "builtin:chess", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            server.stderr.readline()
            page.set_viewport_size({"width": 1280, "height": 740})
            page.goto(url)
            paste(page, OPERA)
            page.click("#history > .ply >> text=b5 >> nth=0")
            settle(page)
            page.mouse.move(0, 0)
            page.wait_for_timeout(500)  # The gauge moves.
            page.screenshot(path=IMAGES / "page.png")
        finally:
            server.terminate()


def take_report(page):
    with tempfile.TemporaryDirectory() as folder:
        # The study of docs/results.md
        sizes = "--set", "max_simulations=6000000", "--limit", "600"
        subprocess.run([*LEAGUE, "study", "connect-four", "--out", folder, *sizes], check=True)
        page.set_viewport_size({"width": 1100, "height": 1400})
        page.goto((Path(folder) / "report.html").as_uri())
        page.get_by_role("heading", name="The arms").evaluate("title => title.scrollIntoView()")
        page.screenshot(path=IMAGES / "report.png")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["page", "report"]:
        with chromium_page(viewport={"width": 1200, "height": 1400}) as tab:
            {"page": take_page, "report": take_report}[name](tab)
