"""The review page's server. It listens on loopback, and answers only its own page."""

import asyncio
import os
import secrets
import socket
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import uvicorn
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from famulus_pipeline.pages.render import stylesheet
from famulus_pipeline.project.errors import FamulusError, InputError, first_fault
from famulus_pipeline.project.folder import Project
from famulus_pipeline.review.session import Call, Judgement, Note, Place, ReviewSession
from famulus_pipeline.review.source_panel import scan, source_of

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "font-src data:; img-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MAX_BYTES = 100_000


class _Scan(Place):
    page: int = 0


class ReviewServer:
    """It holds its port from the start, so ``url`` can be opened before ``serve`` is called."""

    def __init__(self, session: ReviewSession, port: int) -> None:
        try:
            self.socket = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Cannot listen on port {port} ({error}). "
                "Choose another with --port; 0 takes any that is free."
            ) from error
        self._token = _token(session.project)
        # A browser sends the fragment to nobody; the page reads it and sends it as a header.
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}/#{self._token}"
        config = uvicorn.Config(
            self._app(session),
            lifespan="off",
            log_config=None,
            access_log=False,
            headers=list(_HEADERS.items()),
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        """Return when the reviewer finishes on the page."""
        with self.socket:
            self._server.run([self.socket])

    def finish(self) -> None:
        """Let ``serve`` return."""
        self._server.should_exit = True

    def _app(self, session: ReviewSession) -> Starlette:
        page = {
            f"/{p.name}": p.read_text("utf-8") for p in Path(__file__).with_name("page").iterdir()
        }
        page["/base.css"] = stylesheet()
        project, reader = session.project, ThreadPoolExecutor(1)

        def aside(read: Callable[..., Any], *arguments: object) -> Awaitable[Any]:
            """The archive can be slow, and must not hold up a verdict. PDFium allows one thread."""
            return asyncio.wrap_future(reader.submit(read, *arguments))

        routes = [
            *(_file(path, text) for path, text in page.items()),
            self._call("/setup", Place, lambda _: session.setup()),
            self._call("/show", Place, session.show),
            self._call("/judge", Judgement, session.judge),
            self._call("/note", Note, session.note),
            self._call("/undo", Call, session.undo),
            self._call("/finish", Place, lambda _: self.finish()),
            self._call("/source", Place, lambda at: aside(source_of, project, session.pair(at))),
            self._call(
                "/scan",
                _Scan,
                lambda at: aside(scan, project, session.pair(at), at.page),
            ),
        ]
        handlers: Mapping[Any, Any] = dict.fromkeys(
            [HTTPException, FamulusError, ValueError, OSError], _refusal
        )
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
        return Starlette(
            routes=routes, middleware=[hosts], exception_handlers=handlers, max_body_size=_MAX_BYTES
        )

    def _call(self, path: str, body: type[BaseModel], action: Callable[[Any], Any]) -> Route:
        """Actions run on the event loop, and so one at a time."""

        async def endpoint(request: Request) -> Response:
            origin, token = request.headers.get("Origin"), request.headers.get("X-Token", "")
            own = secrets.compare_digest(token.encode(), self._token.encode())
            if not own or origin != f"http://{request.headers['Host']}":
                raise HTTPException(403, "Open the whole address that famulus-logic printed.")
            answer = action(body.model_validate_json(await request.body() or b"{}"))
            if isinstance(answer, Awaitable):
                answer = await answer
            if isinstance(answer, bytes):
                return Response(answer, media_type="image/jpeg")
            return JSONResponse(answer)

        return Route(path, endpoint, methods=["POST"])


def _file(path: str, text: str) -> Route:
    response = Response(text, media_type=_TYPES.get(Path(path).suffix))
    return Route("/" if path.endswith(".html") else path, lambda _: response)


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, OSError):
        return JSONResponse({"error": f"{error.strerror}."}, 500)
    cause = first_fault(error) if isinstance(error, ValidationError) else str(error)
    return JSONResponse({"error": cause}, 400)


def _token(project: Project) -> str:
    """The project's own, so that an open page goes on where it was after a restart."""
    project.state.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(project.state / "review-token", os.O_RDWR | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "r+") as file:
        if not (token := file.read().strip()):
            file.write(token := secrets.token_urlsafe(24))
    return token
