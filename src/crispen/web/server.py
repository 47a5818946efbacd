"""What the local servers share: one form of error, and how they listen."""

import secrets
import socket
from contextlib import suppress
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from crispen.errors import CrispenError, UsageError
from crispen.images.header import reason
from crispen.web.guard import Guard, is_loopback


def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": f"{'.'.join(map(str, first['loc'][1:])) or 'the body'}: {first['msg']}"}, 400)
    status = 400 if isinstance(error, UsageError) else 422 if isinstance(error, CrispenError) else 507
    return JSONResponse({"error": reason(error)}, status)


def new_app(**options: Any) -> FastAPI:
    """Without FastAPI's documentation pages, which load scripts from the internet."""
    app = FastAPI(title="crispen", docs_url=None, redoc_url=None, **options)
    for kind in (HTTPException, RequestValidationError, CrispenError, OSError, ClientDisconnect):
        app.add_exception_handler(kind, _refusal)
    return app


def _own_address() -> str:
    """This machine on its network. Connecting a datagram socket only looks up the route, and sends nothing."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))
        return probe.getsockname()[0]
    return "127.0.0.1"


class Server:
    """It listens from the moment that it is made, so `link` works as soon as it is shown."""

    def __init__(self, app: FastAPI, host: str, port: int, secret: str | None = None) -> None:
        try:
            self.socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            why = reason(error).partition(" (while")[0]
            raise CrispenError(f"cannot listen on {host}, port {port}: {why}; try another --port") from error
        self.is_shared = not is_loopback(host)
        secret = (secret or secrets.token_urlsafe(16)) if self.is_shared else None
        name = _own_address() if host == "0.0.0.0" else f"[{host}]" if ":" in host else host
        self.link = f"http://{name}:{self.socket.getsockname()[1]}/" + (f"?key={secret}" if secret else "")
        self.uvicorn = uvicorn.Server(
            uvicorn.Config(Guard(app, host, secret), log_level="error", ws="none", timeout_graceful_shutdown=2)
        )

    def run(self) -> None:
        with self.socket, suppress(KeyboardInterrupt):
            self.uvicorn.run([self.socket])
