"""A typed client for `league serve`. It needs only httpx and pydantic, and loads no league."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NotRequired, TypedDict, Unpack

import httpx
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
    stack: NotRequired[float]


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
    stack: float
    chart: bool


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
    san_line: list[str] | None = None
    label: str | None = None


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
    ended_by: str | None = None
    stack: float | None = None
    pot: float | None = None
    big_blind: int | None = None
    exploitability_share: float | None = None
    chart: dict[str, Any] | None = None


class ReviewedMove(_Reply):
    move: str
    best: str
    loss: float
    mark: Literal["blunder", "mistake", "inaccuracy"] | None
    ply: int
    player: int
    value: float
    san: str | None
    line: list[str]
    san_line: list[str] | None = None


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
    stack: float | None = None


class LeagueFacts(_Reply):
    name: str
    game: str
    version: str
    rules: list[str]
    default_simulations: int
    max_simulations: int
    counters: dict[str, int] = {}
    stack: float | None = None
    stacks: tuple[float, float] | None = None
    big_blind: int | None = None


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
        if not url.lower().startswith(("http://", "https://")):
            raise ValueError(f"the URL '{url}' must start with http:// or https://")
        self._url, self._league = url.rstrip("/"), league
        self._timeout, self._retries = timeout, retries
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=timeout,
            follow_redirects=False,  # Or the token could follow to another host.
            limits=httpx.Limits(max_keepalive_connections=0),  # So there is nothing to close.
        )

    def advise(self, moves: Moves = (), **options: Unpack[AdviceOptions]) -> Advice:
        return Advice(**self._call("advice", {"moves": moves, **options}))

    def stream(self, moves: Moves = (), **options: Unpack[AdviceOptions]) -> Iterator[Advice]:
        """The advice as the search deepens; the last is final. Closing it ends the search."""
        with self._open("advice/stream", {"moves": moves, **options}) as response:
            pending = b""  # httpx's own lines would also end at a U+2028 within the JSON.
            for chunk in response.iter_bytes():
                *events, pending = (pending + chunk).split(b"\n\n")
                for event in events:
                    name, _, data = event.removeprefix(b"event: ").partition(b"\ndata: ")
                    if name == b"error":
                        raise ServiceError(**json.loads(data))
                    if name in (b"progress", b"advice"):
                        yield Advice(**json.loads(data))
                    if name == b"advice":
                        return
        raise ServiceError(0, "the stream ended before its last answer")

    def analyse(
        self, text: str, *, simulations: int | None = None, game: int | None = None
    ) -> Analysis:
        """Review a PGN, an SGF or a list of moves."""
        body = {"text": text, "simulations": simulations, "game": game}
        return Analysis(**self._call("analysis", body))

    def position(
        self,
        moves: Moves = (),
        *,
        position: str | None = None,
        hand: str | None = None,
        stack: float | None = None,
    ) -> Position:
        body = {"moves": moves, "position": position, "hand": hand, "stack": stack}
        return Position(**self._call("position", body))

    def leagues(self) -> list[LeagueFacts]:
        return [LeagueFacts(**facts) for facts in self._call("leagues", None)["leagues"]]

    def _call(self, route: str, body: dict[str, Any] | None) -> Any:
        with self._open(route, body) as response:
            return json.loads(response.read())

    @contextmanager
    def _open(self, route: str, body: dict[str, Any] | None) -> Iterator[httpx.Response]:
        method, url = "GET" if body is None else "POST", f"{self._url}/v1/{route}"
        fields = {"league": self._league, **(body or {})}
        content = body and {name: value for name, value in fields.items() if value is not None}
        for retries in range(max(self._retries, 0), -1, -1):
            try:
                with self._http.stream(method, url, json=content) as response:
                    if response.is_success:
                        yield response
                        return
                    response.read()
            except httpx.RequestError as error:
                raise ServiceError(0, f"cannot reach {self._url}: {error}") from None
            wait = response.headers.get("Retry-After", "")
            if not (retries and wait.isdigit()):
                raise ServiceError(response.status_code, _detail_of(response))
            time.sleep(min(int(wait), self._timeout))


def _detail_of(response: httpx.Response) -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):  # A proxy's own page.
        return f"HTTP {response.status_code}: {response.reason_phrase}"
