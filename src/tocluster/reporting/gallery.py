"""The images of one result, each made once.

Importing matplotlib and drawing take as long as a small analysis does, and hold the interpreter, so
a thread would gain nothing. A worker process can do both while the analysis goes on.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from tocluster._core.result import Result
from tocluster.reporting import figures, present
from tocluster.reporting.document import Chart
from tocluster.simulation.processes import Team

MOST_CELLS = 500_000
"""Of a table whose result is worth sending to a worker."""

Images = dict[tuple[str, str], bytes]


class Gallery:
    def __init__(self) -> None:
        self._images, self._lock = Images(), threading.Lock()
        self._team, self._errands = Team(), ThreadPoolExecutor(1)
        self._formats: Sequence[str] = ()
        self._ordered: Future[list[Images]] | None = None

    def expect(self, formats: Sequence[str], cells: int) -> None:
        """Start a worker, for the images of an analysis of a table with so many `cells`."""
        if formats and cells <= MOST_CELLS:
            self._formats = formats
            self._errands.submit(self._team.start, _load)
        elif formats:  # large arrays leave the interpreter free
            self._errands.submit(_load)

    def order(self, result: Result) -> None:
        """Have the worker draw what was expected."""
        if self._formats:
            job = partial(_drawn, present.charts_of(result), self._formats)
            self._ordered = self._errands.submit(self._team.offer, job)

    def image(self, chart: Chart, image_format: str) -> bytes:
        """As `figures.render`."""
        with self._lock:
            self._errands.shutdown()
            for images in self._ordered.result() if self._ordered else ():
                self._images |= images
            if (key := (chart.name, image_format)) not in self._images:
                self._images[key] = figures.render(chart, image_format)
            return self._images[key]


def _load() -> None:
    import matplotlib.backends.backend_svg  # noqa: F401

    import tocluster.reporting.analysis.figures  # noqa: F401


def _drawn(charts: Sequence[Chart], formats: Sequence[str]) -> Images:
    return {(one.name, each): figures.render(one, each) for one in charts for each in formats}
