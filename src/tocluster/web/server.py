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
from tocluster.analysis.analyze import analyze
from tocluster.planning.power import power
from tocluster.simulation.population import Population
from tocluster.web.guard import Guard
from tocluster.web.pages import JOURNEYS
from tocluster.web.results import Shown
from tocluster.web.routes import build_app

HOST = "127.0.0.1"
_LONGEST_ADDRESS = 2**21  # the edits to a wide table are in it


def serve(link: str | None = None, *, port: int = 0, browser: bool = True) -> None:
    """Serve the page until Ctrl-C. Its address holds a token that is new at each launch."""
    page = "" if link is None else _page_of(link)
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
        address = f"http://{HOST}:{port}/{token}/{page}"
        print(address, flush=True)
        print("tocluster is running at that address. Ctrl-C stops it.", file=sys.stderr)
        threading.Thread(target=_warm_up, daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # An access log would hold the token.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            http="h11",
            ws="none",
            timeout_graceful_shutdown=1,
            h11_max_incomplete_event_size=_LONGEST_ADDRESS,
        )
        uvicorn.Server(config).run(sockets=[listener])


def _page_of(link: str) -> str:
    """The page and the query of a link, which may be from an earlier launch."""
    path, _, query = link.partition("?")
    if (name := path.rpartition("/")[2]) not in JOURNEYS:
        raise InputError(f"{link!r} is no link to a plan. The page shows that under each plan.")
    return f"{name}?{query}"


def _warm_up() -> None:
    """Load, or on a first run compile, what the first click will need."""
    shown = Shown(analyze("example:faithful", resamples=1, n_jobs=1), "")
    next(iter(shown.figures.values()))()
    Shown(power(Population(n_features=10, effects=1.3), n=40, n_sims=2, n_jobs=1), "")
