"""What each address does."""

import mimetypes
import sys
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

import jinja2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tocluster._core import checks
from tocluster._core.errors import InputError, as_flag, spelled_by
from tocluster._core.text import printable
from tocluster._core.version import __version__
from tocluster.analysis.result import Analysis
from tocluster.reporting import figures, html, present
from tocluster.table.examples import EXAMPLES
from tocluster.web import analyse, fields, guard, plan
from tocluster.web.jobs import Job, Recent, Shown

Handler = Callable[[Mapping[str, str], FormData], Response]
_POLL_SECONDS = 0.25
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

_DOWNLOADS: dict[str, tuple[str, Callable[[Any], str | bytes]]] = {
    "report.html": ("Report", present.as_report),
    "rows.xlsx": ("Labelled rows (Excel)", lambda result: result.to_bytes(".xlsx")),
    "rows.csv": ("Labelled rows (CSV)", lambda result: result.to_bytes(".csv")),
    "figures.zip": ("Figures", lambda result: figures.archive(present.charts_of(result))),
    "result.json": ("JSON", present.as_json),
}


class _InMemory(MultiPartParser):
    spool_max_size = sys.maxsize  # Starlette would move a large upload to a temporary file


def _article(shown: Shown) -> str:
    result = shown.result
    methods = present.methods_of(result) if shown.recipe else []
    return html.to_article([*present.blocks_of(result), *methods], present.charts_of(result))


def _downloads(shown: Shown) -> dict[str, str]:
    rows = isinstance(shown.result, Analysis)
    return {name: text for name, (text, _) in _DOWNLOADS.items() if rows or "rows" not in name}


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("tocluster.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=lambda value: printable(value) if type(value) is str else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"plan": plan, "analyse": analyse, "fields": fields, "guard": guard}
_templates.filters |= {"article": _article, "downloads": _downloads}


def _render(template: str, **context: Any) -> Response:
    return HTMLResponse(_templates.get_template(template).render(**context))


class _Site:
    """One launch's uploads and jobs."""

    def __init__(self) -> None:
        gone = "That file is no longer in memory. Choose it again."
        self.sources: Recent[analyse.Source] = Recent(4, gone)
        self.opened: Recent[analyse.Opened] = Recent(4, gone)
        self.jobs: Recent[Job] = Recent(16, "That result is gone. Run it again.", Job.cancel)

    def index(self, path: Mapping[str, str], form: FormData) -> Response:
        return _render("index.html", examples=EXAMPLES.values(), version=__version__)

    def style(self, path: Mapping[str, str], form: FormData) -> Response:
        sheet = files("tocluster.reporting") / "templates" / "document.css"
        return Response(sheet.read_bytes(), media_type="text/css")

    def picture(self, path: Mapping[str, str], form: FormData) -> Response:
        return HTMLResponse(plan.picture(form))

    def start_plan(self, path: Mapping[str, str], form: FormData) -> Response:
        return self._start(Job(plan.SLOTS), plan.prepare(form))

    def open_data(self, path: Mapping[str, str], form: FormData) -> Response:
        file = form.get("file")
        if isinstance(file, UploadFile):
            key = self.sources.add(analyse.Source(file.filename or "upload", file.file.read()))
        elif "example" in form:
            name = checks.choice("example", form["example"], EXAMPLES)
            key = self.sources.add(analyse.Source(f"example:{name}"))
        else:
            key = str(form.get("source"))
        source = self.sources[key]
        context = {"source": key, "name": source.name, "form": form}
        try:
            options = fields.keywords(analyse.READING, form)
            opened = analyse.Opened(source, options, source.read(**options))
        except InputError as error:
            return _render("data.html", **context, opened=None, error=error)
        return _render("data.html", **context, opened=opened, key=self.opened.add(opened))

    def start_analysis(self, path: Mapping[str, str], form: FormData) -> Response:
        opened = self.opened[str(form.get("opened"))]
        return self._start(Job(analyse.SLOTS), analyse.prepare(opened, form))

    def _start(self, job: Job, work: Callable[[Job], None]) -> Response:
        job.start(work)
        return _render("job.html", key=self.jobs.add(job), job=job)

    def poll(self, path: Mapping[str, str], form: FormData) -> Response:
        """Answers when there is news, or after a moment with the progress."""
        job = self.jobs[path["job"]]
        job.changed.wait(0 if job.done else _POLL_SECONDS)
        job.changed.clear()
        done, results = job.done, dict(job.results)  # in this order, or the last could be missed
        news = {slot: shown for slot, shown in results.items() if job.sent.get(slot) is not shown}
        job.sent = results
        task = next(iter(job.watcher.tasks[:1]), None)
        return _render("poll.html", key=path["job"], job=job, done=done, news=news, task=task)

    def cancel(self, path: Mapping[str, str], form: FormData) -> Response:
        self.jobs[path["job"]].cancel()
        return Response(status_code=204)

    def download(self, path: Mapping[str, str], form: FormData) -> Response:
        shown, name = self.jobs[path["job"]].results.get(path["slot"]), path["name"]
        if shown is None or name not in _downloads(shown):
            raise InputError("There is no such result.")
        saved = {"Content-Disposition": f'attachment; filename="{path["slot"]}-{name}"'}
        content = _DOWNLOADS[name][1](shown.result)
        return Response(content, headers=saved, media_type="application/octet-stream")


def _route(path: str, method: str, handler: Handler, labels: Mapping[str, str]) -> Route:
    """Run `handler` off the event loop, with messages that call options by their `labels`."""

    def answer(request: Request, form: FormData) -> Response:
        try:
            with spelled_by(lambda x, y: f"“{labels[x]}”" if x in labels else as_flag(x, y)):
                return handler(request.path_params, form)
        except InputError as error:
            return HTMLResponse(_templates.get_template("error.html").render(error=error), 422)

    async def endpoint(request: Request) -> Response:
        if not request.headers.get("content-type", "").lower().startswith("multipart/"):
            return await run_in_threadpool(answer, request, await request.form())
        try:
            form = await _InMemory(request.headers, request.stream(), max_files=1).parse()
        except MultiPartException as error:
            return Response(error.message, 400, media_type="text/plain")
        try:
            return await run_in_threadpool(answer, request, form)
        finally:
            await form.close()

    return Route(path, endpoint, methods=[method])


def build_app(token: str) -> Starlette:
    # Windows' registry may call a script plain text, which a browser then refuses to run.
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    site, both = _Site(), plan.LABELS | analyse.LABELS
    routes = [
        _route("/", "GET", site.index, {}),
        _route("/document.css", "GET", site.style, {}),
        _route("/picture", "POST", site.picture, plan.LABELS),
        _route("/plan", "POST", site.start_plan, plan.LABELS),
        _route("/data", "POST", site.open_data, analyse.LABELS),
        _route("/analyse", "POST", site.start_analysis, analyse.LABELS),
        _route("/jobs/{job}", "GET", site.poll, both),
        _route("/jobs/{job}/cancel", "POST", site.cancel, {}),
        _route("/jobs/{job}/{slot}/{name}", "GET", site.download, {}),
        Mount("/static", StaticFiles(packages=[("tocluster.web", "static")])),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])
