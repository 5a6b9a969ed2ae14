"""Finding the examples in the README and the docs. docs/contributing.md describes their marks."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
DATA = {"csv", "json", "jsonl", "mermaid", "pgn", "text", "toml", "yaml"}
_BLOCK = re.compile(r"((?:^ *<!--[^\n]*-->\s*?\n)*)^( *)```(\w*)\n(.*?)^ *```", re.M | re.S)


class Example(NamedTuple):
    """One command, one Python block, or a file that the page has the reader save."""

    language: str
    text: str
    needs: str | None = None  # What it needs from outside, if anything.
    file: str | None = None

    @property
    def words(self):
        return shlex.split(self.text, comments=True)


def examples_in(markdown):
    for marks, indent, language, text in _BLOCK.findall(markdown):
        text = re.sub(rf"^{indent}", "", text, flags=re.M)
        needs = re.findall(r"<!-- needs (.+?)(?:: (.+?))? -->", marks)
        if saved := re.search(r"<!-- save as (\S+) -->", marks):
            yield Example(language, text, file=saved[1])
        elif language not in DATA:
            for piece in _pieces(language, text):
                lacking = next((what for what, sign in needs if sign in piece), None)
                yield Example("python" if language == "python" else "sh", piece, lacking)


def _pieces(language, text):
    lines = text.replace("\\\n", " ").splitlines()
    match language:
        case "python":
            return [text]
        case "sh":
            return [line for line in lines if shlex.split(line, comments=True)]
        case "console":
            return [line[2:] for line in lines if line.startswith("$ ")]
    raise ValueError(f"a block's language is '{language}'; give python, sh, console or {DATA}")
