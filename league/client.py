"""A typed client for `league serve`. It needs only pydantic, and loads no league."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPResponse
from typing import Any, Literal, NotRequired, TypedDict, Unpack
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from pydantic import BaseModel, ConfigDict

Moves = str | Sequence[str]


class ServiceError(Exception):
    """The service refused, and `detail` says why. `status` is 0 if it could not be reached."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status, self.detail = status, detail


class EarlierHand(TypedDict):
    """A finished hand of poker. `seat` and `hand` are the asker's own."""

    seat: int
    hand: str
    moves: str
    board: NotRequired[str]
    shown: NotRequired[str | None]


class AdviceOptions(TypedDict, total=False):
    position: str
    hand: str
    board: str
    simulations: int
    seconds: float
    rule: str
    member: int
    allowed: Moves
    seed: int
    purify: bool
    threshold: float
    strategy: bool
    level: int
    search: Mapping[str, float]
    earlier: Sequence[EarlierHand]
    session: str


class _Reply(BaseModel):
    """Keys that are not listed here, such as a newer service's, are attributes too."""

    model_config = ConfigDict(extra="allow", frozen=True)


class Candidate(_Reply):
    move: str
    probability: float
    value: float
    line: list[str]
    visits: int | None = None
    san: str | None = None


class Proposal(_Reply):
    member: int
    move: str
    value: float
    role: str | None = None
    score: float | None = None


class Advice(_Reply):
    move: str
    member: int
    value: float
    proven: bool
    candidates: list[Candidate]
    members: list[Proposal]
    player: int
    rule: str | None
    reason: str
    simulations: int
    version: str
    warnings: list[str]
    belief: dict[str, float] | None
    strategy: dict[str, dict[str, float]] | None
    wdl: tuple[float, float, float] | None = None
    mate: int | None = None


class ReviewedMove(_Reply):
    move: str
    best: str
    loss: float
    mark: Literal["blunder", "mistake", "inaccuracy"] | None
    ply: int
    player: int
    value: float
    san: str | None


class Analysis(_Reply):
    moves: list[ReviewedMove]
    annotated: str | None
    warnings: list[str]


class Position(_Reply):
    moves: list[str]
    board: str
    player: Literal[0, 1, "chance"] | None
    finished: bool
    result: float | None
    legal_moves: list[str]


class LeagueFacts(_Reply):
    name: str
    game: str
    version: str
    rules: list[str]
    default_simulations: int
    max_simulations: int
    counters: dict[str, int] = {}


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        """Or the token would follow to another host."""


class Client:
    """`league` is needed if several are served. A busy service is asked again, `retries` times."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        league: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 60,
        retries: int = 2,
    ) -> None:
        if urlsplit(url).scheme not in ("http", "https"):
            raise ValueError(f"the URL '{url}' must start with http:// or https://")
        self._url, self._league = url.rstrip("/"), league
        self._timeout, self._retries = timeout, retries
        self._headers = {"Content-Type": "application/json"}
        self._headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self._opener = build_opener(_NoRedirects)

    def advise(self, moves: Moves = (), **options: Unpack[AdviceOptions]) -> Advice:
        return Advice(**self._call("advice", {"moves": moves, **options}))

    def stream(self, moves: Moves = (), **options: Unpack[AdviceOptions]) -> Iterator[Advice]:
        """The advice as the search deepens; the last is final. Closing it ends the search."""
        with self._open("advice/stream", {"moves": moves, **options}) as response:
            for line in response:
                field, _, value = line.decode().strip().partition(": ")
                if field == "event":
                    event = value
                elif field == "data":
                    if event == "error":
                        raise ServiceError(**json.loads(value))
                    yield Advice(**json.loads(value))
                    if event == "advice":
                        return
        raise ServiceError(0, "the stream ended before its last answer")

    def analyse(
        self, text: str, *, simulations: int | None = None, game: int | None = None
    ) -> Analysis:
        """Review a PGN, an SGF or a list of moves."""
        body = {"text": text, "simulations": simulations, "game": game}
        return Analysis(**self._call("analysis", body))

    def position(
        self, moves: Moves = (), *, position: str | None = None, hand: str | None = None
    ) -> Position:
        body = {"moves": moves, "position": position, "hand": hand}
        return Position(**self._call("position", body))

    def leagues(self) -> list[LeagueFacts]:
        return [LeagueFacts(**facts) for facts in self._call("leagues", None)["leagues"]]

    def _call(self, route: str, body: dict[str, Any] | None) -> Any:
        with self._open(route, body) as response:
            return json.load(response)

    def _open(self, route: str, body: dict[str, Any] | None) -> HTTPResponse:
        content = None if body is None else json.dumps({"league": self._league, **body}).encode()
        request, retries = Request(f"{self._url}/v1/{route}", content, self._headers), self._retries
        while True:
            try:
                return self._opener.open(request, timeout=self._timeout)
            except HTTPError as error:
                with error:
                    detail, wait = _detail_of(error), error.headers.get("Retry-After", "")
                if not (retries > 0 and wait.isdigit()):
                    raise ServiceError(error.code, detail) from None
            except OSError as error:
                raise ServiceError(0, f"cannot reach {self._url}: {error}") from None
            retries -= 1
            time.sleep(min(int(wait), self._timeout))


def _detail_of(error: HTTPError) -> str:
    try:
        return str(json.load(error)["detail"])
    except (ValueError, KeyError, TypeError):  # A proxy's own page.
        return str(error)
