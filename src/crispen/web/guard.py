"""Keep other web sites, and on a network other people, away from a local server."""

import ipaddress
import re
import secrets
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::\d+)?")
HEADERS = {
    "Content-Security-Policy": "default-src 'self' data: 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Guard:
    """`host` is what the server listens on. Beyond loopback, every request needs the `secret`."""

    def __init__(self, app: ASGIApp, host: str = "127.0.0.1", secret: str | None = None) -> None:
        self.app, self.host, self.secret = app, host.lower(), secret

    def _is_ours(self, header: str) -> bool:
        """Another site's name can be pointed at this machine; a bare address cannot be another site's."""
        if not (match := HOST.fullmatch(header)):
            return False
        name = match[1] or match[2]
        with suppress(ValueError):
            if ipaddress.ip_address(name) and self.secret:
                return True
        return is_loopback(name) or name == self.host

    def _interception(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host) or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return JSONResponse({"error": "this server does not answer other web sites"}, 403)
        if self.secret is None:
            return None
        cookie, in_link = f"crispen-{request.url.port}", request.query_params.get("key", "")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        offered = (in_link, bearer, request.cookies.get(cookie, ""))
        right = [secrets.compare_digest(key.encode(), self.secret.encode()) for key in offered]
        if not any(right):
            return JSONResponse({"error": "open the whole link that crispen printed, with its key"}, 401)
        if right[0] and request.url.path == "/":  # out of the address bar, and into a cookie
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self.secret, httponly=True)
            return response
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = self._interception(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_guarded)
