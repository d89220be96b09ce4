"""Work that runs beside the server, can be followed, and can be cancelled."""

import contextvars
import secrets
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tocluster._core import progress
from tocluster._core.errors import InputError
from tocluster._core.result import Result
from tocluster.reporting import html, present
from tocluster.reporting.document import Headline
from tocluster.web.recipes import Recipe
from tocluster.web.results import Shown


@dataclass(frozen=True)
class Request:
    """What a form asks for. Two that are equal have the same result."""

    recipe: Recipe
    files: tuple[str, ...]
    """The keys of the uploads that the recipe names."""
    work: Callable[[Callable[[Result], None]], Result] = field(compare=False)
    """It may pass a first answer, such as the verdict, to the function that it is given."""
    link: str = field(default="", compare=False)
    """The page and query that ask for the same again, even at another launch."""


@dataclass(eq=False)
class Job:
    request: Request
    earlier: str = ""
    """The key of the job whose result stays on the page until this one has its own."""
    key: str = field(default_factory=lambda: secrets.token_hex(6))
    first_answer: str = ""
    shown: Shown | None = None
    error: InputError | None = None
    notice: str = ""
    stage: str = "started"
    """Then "answered", if there is a first answer, and "done"."""
    watcher: progress.Watcher = field(default_factory=progress.Watcher)
    _moved: threading.Condition = field(default_factory=threading.Condition)

    @property
    def cancelled(self) -> bool:
        return self.watcher.cancel.is_set() and self.shown is None

    def start(self) -> None:
        self.watcher.on_notice = lambda text: setattr(self, "notice", text)
        run = contextvars.copy_context().run
        threading.Thread(target=run, args=(self._run,), daemon=True).start()

    def cancel(self) -> None:
        self.watcher.cancel.set()

    def news(self, since: str, seconds: float) -> dict[str, Any]:
        """How far it is: as soon as it has passed the stage `since`, or else after a while."""
        with self._moved:
            self._moved.wait_for(lambda: self.stage != since, seconds)
        task = next(iter(self.watcher.tasks[:1]), progress.Task("Working", None))
        share = task.done / task.total if task.total else None
        return {"stage": self.stage, "label": task.label, "share": share, "notice": self.notice}

    def _reach(self, stage: str) -> None:
        with self._moved:
            self.stage = stage
            self._moved.notify_all()

    def _answer(self, result: Result) -> None:
        blocks = present.blocks_of(result)
        self.first_answer = html.to_html([x for x in blocks if isinstance(x, Headline)])
        self._reach("answered")

    def _run(self) -> None:
        try:
            with progress.watching(self.watcher):
                self.shown = Shown(self.request.work(self._answer), f"results/{self.key}")
        except progress.Cancelled:
            pass
        except InputError as error:
            self.error = error
        except Exception as error:
            traceback.print_exc()
            self.error = InputError(
                f"tocluster failed ({type(error).__name__}); its terminal shows the details."
            )
        finally:
            self._reach("done")
