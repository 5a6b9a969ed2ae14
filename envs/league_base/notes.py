"""Where readers say what they read: `info` for how, and `warning` for what they left out."""

import logging
import re

notes = logging.getLogger("league.read")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """With a sign for each character that a terminal would take as a command."""
    return _CONTROL.sub("\ufffd", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def warn_if_mostly_skipped(source: object, used: int, skipped: int) -> None:
    if skipped >= used > 0:
        rule = "!" * 72
        notes.warning(
            "%s\nWARNING: %s of the %s entries of %s were skipped.\n"
            "The result rests on the other %s alone.\n%s",
            *(rule, f"{skipped:,}", f"{used + skipped:,}", source, f"{used:,}", rule),
        )
