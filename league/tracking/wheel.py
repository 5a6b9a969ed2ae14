"""The running code as a wheel, so that a model installs what trained it, and asks no index."""

import base64
import hashlib
import io
import zipfile
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from league import __version__

_NAME = "selfplay-league"
_PACKAGES = "league", "league_base", "league_envs", "league_presets"
_SUFFIXES = ".py", ".pyi", ".yaml"  # Advice needs no page, report or shipped league.


@cache
def own_wheel() -> tuple[str, bytes]:
    """Its file's name changes with the code, since MLflow reuses environments by that name."""
    stem = f"{_NAME.replace('-', '_')}-{__version__}"
    files = {
        f"{package}/{path.relative_to(root).as_posix()}": path.read_bytes()
        for package in _PACKAGES
        for root in [Path(import_module(package).__path__[0])]
        for path in sorted(root.rglob("*"))
        if path.suffix in _SUFFIXES
    }
    facts = ["Metadata-Version: 2.1", f"Name: {_NAME}", f"Version: {__version__}"]
    with suppress(metadata.PackageNotFoundError):
        needs = metadata.requires(_NAME) or []
        facts += [f"Requires-Dist: {need}" for need in needs if "extra ==" not in need]
    layout = ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"]
    files |= {f"{stem}.dist-info/METADATA": _text(facts), f"{stem}.dist-info/WHEEL": _text(layout)}
    rows = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    record = f"{stem}.dist-info/RECORD"
    files[record] = listing = _text([*rows, f"{record},,"])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    build = f"0{hashlib.sha256(listing).hexdigest()[:12]}"  # A build tag starts with a digit.
    return f"{stem}-{build}-py3-none-any.whl", packed.getvalue()


def _text(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
