"""`tocluster app`."""

from typing import Annotated

from cyclopts import Parameter


def command(
    link: str | None = None,
    /,
    *,
    port: int = 0,
    browser: Annotated[bool, Parameter(show_default=False)] = True,
) -> None:
    """All of it in a browser, on this computer only.

    Parameters
    ----------
    link
        Reopen a plan, from the link that the page gave for it.
    port
        The port to listen on; 0 takes a free one.
    browser
        Open the page (the default).
    """
    from tocluster.web.server import serve

    serve(link, port=port, browser=browser)
