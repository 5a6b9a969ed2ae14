"""What the benchmark scripts share."""

import math
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def public_data(name: str) -> Path:
    """A public test file or folder. They are not part of the project."""
    path = Path(os.environ.get("LEAGUE_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        sys.exit(f"Skipped: {name} is absent. Set LEAGUE_TEST_DATA to the public test files.")
    return path


def percent(share: float, count: int) -> str:
    """A share of `count` trials, with its 95% interval."""
    return f"{share:.2%} ± {1.96 * math.sqrt(share * (1 - share) / count):.2%}"
