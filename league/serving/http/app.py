"""The routes. The same app runs on uvicorn and in each Ray Serve replica."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from fastapi.sse import EventSourceResponse, format_sse_event
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from league import __version__
from league.serving.http import game_records, schemas, settings
from league.serving.http.errors import Refusal, from_validation
from league.serving.http.guard import BODY, Guard
from league.serving.http.service import Service

_PAGE = Path(__file__).parent / "page"
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}  # The second is for nginx.
_REFUSALS = {
    400: "The body is malformed JSON.",
    401: "The token is missing or wrong.",
    403: "The origin is not allowed; or there is no token, and the host is not this machine.",
    404: "No league has that name.",
    408: "The body came too slowly.",
    413: "The body is too large.",
    422: "A field, the position or a move cannot be used, or the search took too long.",
    429: "The queue is full. See Retry-After.",
    503: "The request waited too long, or the service is shutting down. See Retry-After.",
}


def build_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="League move advice",
        version=__version__,
        lifespan=lambda _: service.running(),
        docs_url=None,  # Both of FastAPI's viewers load scripts from other hosts.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    _add_api(app, service)
    _add_operations(app, service)
    _add_page(app)
    for kind in (Refusal, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refuse)
    if service.settings.token:
        _declare_token(app)
    routes = {getattr(route, "path", "") for route in app.routes}
    app.add_middleware(_Shortcut, service=service)
    app.add_middleware(Guard, settings=service.settings, metrics=service.metrics, routes=routes)
    if origins := service.settings.allow_origins:  # Outermost: a preflight carries no token.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
        )
    return app


class _Shortcut:
    """Takes a well-formed request for advice past FastAPI's routing and dependency solving.

    Those cost more than all else that HTTP adds. Any other request goes on to them.
    """

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or scope["path"] != "/v1/advice":
            return await self._app(scope, receive, send)
        try:
            request = schemas.AdviceRequest.model_validate_json(scope[BODY])
        except ValidationError:
            return await self._app(scope, receive, send)
        try:
            response = _json(await self._service.advise(request))
        except Refusal as refusal:
            response = refusal.response()
        return await response(scope, receive, send)


def _add_api(app: FastAPI, service: Service) -> None:
    refusals = _documented(*_REFUSALS)

    @app.post("/v1/advice", response_model=schemas.AdviceReply, responses=refusals)
    async def advice(request: schemas.AdviceRequest) -> Response:
        """The move to play, with its reasons."""
        return _json(await service.advise(request))

    @app.post("/v1/advice/batch", response_model=schemas.BatchReply, responses=refusals)
    async def advice_batch(batch: schemas.BatchRequest) -> Response:
        """Advice for many positions. One that is illegal fails alone."""
        return _json({"results": await service.advise_all(batch.requests)})

    events: dict[int | str, dict[str, Any]] = {
        200: {"content": {EventSourceResponse.media_type: {}}}
    }

    @app.post("/v1/advice/stream", response_class=Response, responses=refusals | events)
    async def advice_stream(request: schemas.AdviceRequest) -> Response:
        """Server-sent events: `progress` as the search deepens, then `advice` or `error`."""
        stream = service.stream(request)
        first = await anext(stream)  # Until then, a refusal is an ordinary reply with its status.
        return EventSourceResponse(_encoded(first, stream), headers=_UNBUFFERED)

    @app.post("/v1/analysis", response_model=schemas.AnalysisReply, responses=refusals)
    async def analysis(request: schemas.AnalysisRequest) -> Response:
        """A whole game: the best move, the loss and a mark for each move."""
        return _json(await service.analyse(request))

    @app.post("/v1/position", response_model=schemas.PositionReply, responses=refusals)
    async def position(request: schemas.PositionRequest) -> Response:
        """A position's legal moves, whose turn it is, and its result."""
        return _json(await service.describe(request))

    @app.post("/v1/record/read", response_model=game_records.ReadReply, responses=refusals)
    async def read_record(request: game_records.ReadRequest) -> Response:
        """A game as a tree, with its tags, notes and variations."""
        read = partial(game_records.read_record, request=request)
        return _json(await service.convert(request.league, request.stack, read))

    @app.post("/v1/record/write", response_model=game_records.WriteReply, responses=refusals)
    async def write_record(request: game_records.WriteRequest) -> Response:
        """Such a tree as PGN or SGF."""
        write = partial(game_records.write_record, request=request)
        return _json(await service.convert(request.league, request.stack, write))

    @app.get("/v1/leagues", responses=_documented(401, 403))
    async def leagues() -> schemas.LeaguesReply:
        """The leagues that are served, and the limits on a request."""
        limits = schemas.Limits(
            body_bytes=settings.MAX_BODY_BYTES,
            file_bytes=settings.MAX_FILE_BYTES,
            text_characters=settings.MAX_TEXT,
            moves=settings.MAX_MOVES,
            batch=settings.MAX_BATCH,
            seconds=service.settings.max_seconds,
        )
        facts = [served.facts() for served in service.catalog.leagues]
        return schemas.LeaguesReply(leagues=facts, limits=limits)


def _add_operations(app: FastAPI, service: Service) -> None:
    @app.get("/healthz", response_model=schemas.Status)
    async def health() -> Response:
        """Whether the process is alive."""
        return _json({"status": "ok"})

    @app.get("/readyz", response_model=schemas.Status, responses={503: {"model": schemas.Status}})
    async def readiness() -> Response:
        """Whether the kernels are warm and the service is not shutting down."""
        if (status := service.status) == "ready":
            return _json({"status": status})
        return _json({"status": status}, status_code=503, headers={"Retry-After": "1"})

    text: dict[int | str, dict[str, Any]] = {200: {"content": {"text/plain": {}}}}

    @app.get("/metrics", response_class=Response, responses=_documented(401, 403) | text)
    async def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _add_page(app: FastAPI) -> None:
    """The files are read now, so that no request leads to the disk."""
    paths = {p.relative_to(_PAGE).as_posix(): p for p in _PAGE.rglob("*") if p.suffix in _MEDIA}
    files = {name: (path.read_bytes(), _MEDIA[path.suffix]) for name, path in paths.items()}

    async def asset(request: Request) -> Response:
        if (name := request.path_params.get("name", "index.html")) not in files:
            raise HTTPException(404)
        content, media = files[name]
        return Response(content, media_type=media, headers={"Cache-Control": "no-cache"})

    app.add_route("/", asset, include_in_schema=False)
    app.add_route("/page/{name:path}", asset, include_in_schema=False)


def _declare_token(app: FastAPI) -> None:
    """In the spec only. The guard checks it, before any body is read."""
    spec = app.openapi()
    scheme = HTTPBearer().model.model_dump(mode="json", by_alias=True, exclude_none=True)
    spec["components"]["securitySchemes"] = {"token": scheme}
    for operations in spec["paths"].values():
        for operation in operations.values():
            if "401" in operation["responses"]:
                operation["security"] = [{"token": []}]
    app.openapi = lambda: spec  # type: ignore[method-assign]


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case Refusal():
            refusal = error
        case RequestValidationError():
            field = request.scope["route"].body_field
            refusal = from_validation(error.errors(), field and field.field_info.annotation)
        case HTTPException(status_code=400):
            cause = "it is not UTF-8, or a value is too deep or too long"
            refusal = Refusal(400, f"the body is malformed JSON: {cause}")
        case HTTPException():
            detail = f"{error.detail}; /openapi.json lists the routes and their methods"
            refusal = Refusal(error.status_code, detail, error.headers)
        case _:
            refusal = Refusal(500, "the service failed; its log has the cause")
    return refusal.response()


async def _encoded(
    first: tuple[str, Any], rest: AsyncGenerator[tuple[str, Any], None]
) -> AsyncIterator[bytes]:
    def event(name: str, content: Any) -> bytes:
        return format_sse_event(event=name, data_str=to_json(content).decode())

    async with aclosing(rest):
        yield event(*first)
        try:
            async for later in rest:
                yield event(*later)
        except Refusal as refusal:
            yield event("error", refusal.as_result())


def _json(content: Any, **options: Any) -> Response:
    """FastAPI would validate each reply again, which costs as much as a small search."""
    return Response(to_json(content), media_type="application/json", **options)


def _documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {s: {"model": schemas.Problem, "description": _REFUSALS[s]} for s in statuses}
