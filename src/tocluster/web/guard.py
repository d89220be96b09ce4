"""Let in only this launch's own page: users hold patient data."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_UPLOAD_BYTES = 256 * 2**20
TOO_LARGE = (
    f"The page takes files of up to {MOST_UPLOAD_BYTES // 2**20} MB. For a larger one, use "
    "tocluster analyze on the command line."
)
SVG = "image/svg+xml"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# A figure is styled from within, and may do nothing else.
_FIGURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


class Guard:
    """Checks each request before the app reads any of it.

    The token is the first part of the path rather than a cookie, which browsers would also send
    to every other port of this computer.
    """

    def __init__(self, app: ASGIApp, *, port: int, token: str) -> None:
        self.app, self.token = app, token.encode()
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if headers.get("content-type") == SVG:
                    headers["Content-Security-Policy"] = _FIGURE_POLICY
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        app = self.app if refusal is None else PlainTextResponse(*refusal)
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[str, int] | None:
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self.hosts or headers.get("origin") not in (None, f"http://{host}"):
            return "tocluster answers only its own page.", 403
        first = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(first.encode(errors="replace"), self.token):
            return (
                "Open the whole address that tocluster app printed: each launch has its own.",
                403,
            )
        if "transfer-encoding" in headers:
            return "A request must state its length.", 411
        if int(headers.get("content-length", 0)) > MOST_UPLOAD_BYTES:
            return TOO_LARGE, 413
        return None
