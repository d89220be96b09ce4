"""What each address does."""

import mimetypes
import threading
from collections.abc import Callable
from importlib.resources import files
from urllib.parse import unquote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tocluster._core.errors import InputError, spelled_by
from tocluster.pipeline import model_file
from tocluster.web import guard, pages
from tocluster.web.form import Form
from tocluster.web.jobs import Job
from tocluster.web.journey import Journey
from tocluster.web.memory import Recent, Upload, Uploads
from tocluster.web.results import MODEL, Shown

_POLL_SECONDS = 0.25
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": guard.SVG}
_GONE = "That result is no longer in memory. Go back, and run it again."


class _Site:
    """One launch's uploads and jobs. Everything else about a page is in its address."""

    def __init__(self) -> None:
        self.uploads = Uploads(8)
        self.jobs: Recent[Job] = Recent(32, Job.cancel)
        self.pictures: Recent[Callable[[], bytes]] = Recent(8)
        self._starting = threading.Lock()

    def page(self, request: Request) -> Response:
        """A POST also starts the work that the form asks for."""
        kind = pages.JOURNEYS.get(request.path_params.get("journey", "analyse"))
        if kind is None:
            raise HTTPException(404)
        journey = kind(Form(request.query_params), self.uploads)
        with spelled_by(journey.spell):
            if request.method == "POST":
                return self._start(journey)
            return HTMLResponse(pages.render(journey, self.jobs, self.pictures))

    def _start(self, journey: Journey) -> Response:
        """Answers with the job's key. To ask again for the same work changes nothing."""
        asked, last = journey.request(), self.jobs.get(journey.form.entries.get("result", ""))
        with self._starting:
            alive = (job for job in self.jobs.items() if not (job.cancelled or job.error))
            job = next((job for job in alive if job.request == asked), None)
            if job is None:
                job = Job(asked, earlier=(last.key if last.shown else last.earlier) if last else "")
                job.start()
            if last and last is not job:
                last.cancel()
            return PlainTextResponse(self.jobs.add(job.key, job))

    async def upload(self, request: Request) -> Response:
        name = unquote(request.headers.get("file-name", "upload"))
        upload = Upload(name, await request.body())
        key = await run_in_threadpool(lambda: upload.key)
        return PlainTextResponse(self.uploads.add(key, upload))

    def picture(self, request: Request) -> Response:
        if draw := self.pictures.get(request.path_params["key"]):
            return Response(draw(), media_type=guard.SVG)
        raise HTTPException(404)

    def progress(self, request: Request) -> Response:
        job = self.jobs.get(request.path_params["key"])
        since = request.query_params.get("since", "")
        return JSONResponse(job.news(since, _POLL_SECONDS) if job else {"stage": "gone"})

    def cancel(self, request: Request) -> Response:
        if job := self.jobs.get(request.path_params["key"]):
            job.cancel()
        return Response(status_code=204)

    def reuse(self, request: Request) -> Response:
        """Answers with the key of a result's model, as if it had been saved and uploaded."""
        if (model := self._shown(request).model) is None:
            raise HTTPException(404)
        upload = Upload(MODEL, model_file.as_bytes(model))
        return PlainTextResponse(self.uploads.add(upload.key, upload))

    def file(self, request: Request) -> Response:
        shown, name = self._shown(request), request.path_params["name"]
        if name in shown.figures:
            return Response(shown.figures[name](), media_type=guard.SVG)
        if name not in shown.downloads:
            raise HTTPException(404)
        saved = {"Content-Disposition": f'attachment; filename="{name}"'}
        content = shown.downloads[name].content()
        return Response(content, headers=saved, media_type="application/octet-stream")

    def _shown(self, request: Request) -> Shown:
        job = self.jobs.get(request.path_params["key"])
        if job is None or job.shown is None:
            raise HTTPException(404, _GONE)
        return job.shown


def _style(request: Request) -> Response:
    sheet = files("tocluster.reporting") / "templates" / "document.css"
    return Response(sheet.read_bytes(), media_type="text/css")


def _refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 422)


def build_app(token: str) -> Starlette:
    # Windows' registry may call a script plain text, which a browser then refuses to run.
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    site = _Site()
    routes = [
        Route("/document.css", _style),
        Mount("/static", StaticFiles(packages=[("tocluster.web", "static")])),
        Route("/uploads", site.upload, methods=["POST"]),
        Route("/pictures/{key}", site.picture),
        Route("/results/{key}/progress", site.progress),
        Route("/results/{key}/cancel", site.cancel, methods=["POST"]),
        Route("/results/{key}/reuse", site.reuse, methods=["POST"]),
        Route("/results/{key}/{name}", site.file),
        Route("/", site.page),
        Route("/{journey}", site.page, methods=["GET", "POST"]),
    ]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)], exception_handlers={InputError: _refusal}
    )
