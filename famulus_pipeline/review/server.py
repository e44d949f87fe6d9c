"""The review page's server. It listens on loopback, and answers only its own page."""

import os
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from threading import Lock

import orjson
from pydantic import ValidationError

from famulus_pipeline.project.errors import FamulusError, InputError, first_fault
from famulus_pipeline.project.folder import Project
from famulus_pipeline.review.review_session import Judgement, Place, ReviewSession

_PAGE = Path(__file__).parent / "page"
_FILES = {
    "/": ("review.html", "text/html"),
    "/review.css": ("review.css", "text/css"),
    "/review.js": ("review.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MAX_BYTES = 100_000


class ReviewServer(ThreadingTCPServer):
    """``serve_forever`` returns when the reviewer finishes on the page."""

    # A browser keeps idle connections open, which must neither block others nor the exit.
    daemon_threads = allow_reuse_address = True

    def __init__(self, project: Project, desk: ReviewSession, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Cannot listen on port {port} ({error}). "
                "Choose another with --port; 0 takes any that is free."
            ) from error
        self.desk, self.turn, self.token = desk, Lock(), _token(project)
        port = self.server_address[1]
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        # A browser sends the fragment to nobody; the page reads it and sends it as a header.
        self.url = f"http://127.0.0.1:{port}/#{self.token}"


def _token(project: Project) -> str:
    """The project's own, so that an open page goes on where it was after a restart."""
    project.state.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(project.state / "review-token", os.O_RDWR | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "r+") as file:
        if not (token := file.read().strip()):
            file.write(token := secrets.token_urlsafe(24))
    return token


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 60

    def do_GET(self) -> None:
        if self.headers["Host"] not in self.server.hosts:
            self._refuse(HTTPStatus.FORBIDDEN, "Open the address that famulus-logic printed.")
        elif self.path in _FILES:
            name, kind = _FILES[self.path]
            self._send(HTTPStatus.OK, (_PAGE / name).read_bytes(), kind)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > _MAX_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The note is too long.")
            return
        body = self.rfile.read(int(length))
        if not self._from_own_page():
            self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that famulus-logic printed.")
        elif self.path == "/finish":
            self._send(HTTPStatus.OK, b"{}")
            self.server.shutdown()
        else:
            self._answer(body)

    def _from_own_page(self) -> bool:
        host, token = self.headers["Host"], self.headers.get("X-Token", "")
        return (
            host in self.server.hosts
            and self.headers["Origin"] == f"http://{host}"
            and secrets.compare_digest(token.encode(), self.server.token.encode())
        )

    def _answer(self, body: bytes) -> None:
        desk = self.server.desk
        calls = {
            "/setup": desk.setup,
            "/show": lambda: desk.show(Place.model_validate_json(body)),
            "/judge": lambda: desk.judge(Judgement.model_validate_json(body)),
            "/undo": desk.undo,
        }
        if self.path not in calls:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such call.")
            return
        try:
            with self.server.turn:
                answer = calls[self.path]()
        except ValidationError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, first_fault(error))
        except (ValueError, FamulusError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.strerror}.")
        else:
            self._send(HTTPStatus.OK, orjson.dumps(answer))

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, orjson.dumps({"error": message}))

    def _send(self, status: HTTPStatus, body: bytes, kind: str = "application/json") -> None:
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """A line for every key press would bury the address in the terminal."""
