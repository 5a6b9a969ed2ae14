"""Who may ask the service, and how much."""

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite
from urllib.parse import urlsplit

from league_base.errors import InputError

MAX_BODY_BYTES = 256 << 10
MAX_FILE_BYTES = 1 << 20
MAX_RECORD_BODY_BYTES = 4 << 20  # A file's notes take more room as JSON.
MAX_TEXT = 20_000  # Characters of a position, or of moves as one string.
MAX_RECORD = 200_000  # Characters of a whole PGN or SGF, with its comments.
MAX_MOVES = 2_000
MAX_BATCH = 64
BATCH_BUDGETS = 4  # A batch may spend this many times the largest budget of one request.
ANALYSIS_BUDGETS = 10  # And so may a game's moves together,
ANALYSIS_QUESTIONS = 40  # within this many budgets of one question, so that it ends in time.


@dataclass(frozen=True, kw_only=True)
class ServiceSettings:
    token: str | None = field(default=None, repr=False)
    no_token: bool = False  # Anyone who can connect may ask, under any host name.
    allow_origins: Sequence[str] = ()  # Other sites whose pages may call it.
    max_simulations: int | None = None  # By default it depends on the kind of search.
    default_simulations: int | None = None  # Lowers the budget of a request that names none.
    max_seconds: float = 10.0
    queue: int = 256  # Positions that may wait in one queue.
    wait_seconds: float = 15.0
    follow_seconds: float = 2.0  # Between looks at the leagues' files; 0 for never.

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("the token must be printable ASCII with no spaces, and not empty")
        if self.token and self.no_token:
            raise InputError("give either a token or --no-token, not both")
        urls = [self.allow_origins] if isinstance(self.allow_origins, str) else self.allow_origins
        object.__setattr__(self, "allow_origins", tuple(map(_origin_of, urls)))
        for name in (
            "max_simulations",
            "default_simulations",
            "max_seconds",
            "queue",
            "wait_seconds",
        ):
            value = getattr(self, name)
            if value is not None and not (isfinite(value) and value > 0):
                raise InputError(f"{name} is {value}; give a number above 0")
        if not 0 <= self.follow_seconds <= 86_400:
            raise InputError(f"follow_seconds is {self.follow_seconds}; give 0 to 86,400")

    @property
    def work_seconds(self) -> float:
        """Any search is given up after this long, whatever its budget."""
        return max(2 * self.max_seconds, 2)

    @property
    def analysis_seconds(self) -> float:
        return 3 * self.work_seconds

    def require_choice(self, place: str) -> None:
        """Beyond loopback, the operator must choose between a token and none."""
        if not (self.token or self.no_token):
            raise InputError(
                f"other machines could reach {place}, so it needs a token: set LEAGUE_TOKEN or "
                "give --token-file. To let anyone ask, give --no-token"
            )


def _origin_of(url: str) -> str:
    """As a browser sends it: in lower case and ASCII, and without the usual port."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w.:-]+", host) or parts.scheme in ("", "file") or parts.username:
        raise InputError(
            f"'{url}' is not an origin; name each site in full, as in https://app.example or "
            "http://localhost:5173"
        )
    origin = f"{parts.scheme}://[{host}]" if ":" in host else f"{parts.scheme}://{host}"
    origin += "" if port in (None, {"http": 80, "https": 443}.get(parts.scheme)) else f":{port}"
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise InputError(f"browsers allow a whole site, and not the page '{url}'; give {origin}")
    return origin


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
