"""Start the local server."""

import os
import secrets
import socket
import sys
import threading
import webbrowser

import uvicorn

from tocluster._core import checks
from tocluster._core.errors import InputError, option
from tocluster.web import analyse, plan
from tocluster.web.guard import Guard
from tocluster.web.routes import build_app

HOST = "127.0.0.1"


def serve(*, port: int = 0, browser: bool = True) -> None:
    """Serve the page until Ctrl-C. Its address holds a token that is new at each launch."""
    port = checks.integer("port", port, low=0, high=65_535)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Leave "
            f"{option('port')} out to take a free one."
        ) from error
    with listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = Guard(build_app(token), port=port, token=token)
        address = f"http://{HOST}:{port}/{token}/"
        print(address, flush=True)
        print("tocluster is running at that address. Ctrl-C stops it.", file=sys.stderr)
        threading.Thread(target=_warm_up, daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # An access log would hold the token.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=1
        )
        uvicorn.Server(config).run(sockets=[listener])


def _warm_up() -> None:
    """Load, or on a first run compile, what the first click will need."""
    plan.warm_up()
    analyse.warm_up()
