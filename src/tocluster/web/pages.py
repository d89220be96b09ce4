"""A task's whole page, drawn from its form and from the job that the form names."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tocluster._core.errors import InputError
from tocluster._core.shell import quote
from tocluster._core.version import __version__
from tocluster.reporting import figures
from tocluster.reporting.document import Chart
from tocluster.reporting.html import templates
from tocluster.table.examples import EXAMPLES
from tocluster.web import columns, form, guard
from tocluster.web.analyse import Analyse
from tocluster.web.apply import Apply
from tocluster.web.jobs import Job
from tocluster.web.journey import Journey
from tocluster.web.memory import Recent
from tocluster.web.plan import Plan

JOURNEYS: dict[str, type[Journey]] = {one.name: one for one in (Analyse, Plan, Apply)}

_templates = templates("tocluster.web")
_templates.filters["quote"] = quote
_templates.globals |= {"journeys": JOURNEYS, "examples": EXAMPLES, "version": __version__}
_templates.globals |= {"columns": columns, "forms": form, "guard": guard}


def _tried(step: Callable[[], Any]) -> tuple[Any, InputError | None]:
    try:
        return step(), None
    except InputError as error:
        return None, error


def render(journey: Journey, jobs: Recent[Job], pictures: Recent[Callable[[], bytes]]) -> str:
    """Whatever can be shown is, however wrong some entry may be."""
    request, error = _tried(journey.request)
    job = jobs.get(journey.form.entries.get("result", ""))
    if job and job.error and job.request == request:
        error = job.error
    table = account = picture = model = None
    if journey.has_table:
        table, account = _tried(lambda: journey.columns)[0], _tried(journey.account)[0]
    if isinstance(journey, Apply):
        model = _tried(lambda: repr(journey.model))[0]
    if isinstance(journey, Plan) and not journey.seeks_separation:

        def address(chart: Chart) -> str:
            draw = partial(figures.render, chart, "svg")
            return f"pictures/{pictures.add(journey.population.digest, draw)}"

        picture = _tried(partial(journey.picture, address))[0]
    return _templates.get_template(f"{journey.name}.html").render(
        journey=journey,
        form=journey.form,
        request=request,
        error=error,
        blamed=journey.form.blamed(journey.fields, error),
        job=job,
        finished=job if job is None or job.shown else jobs.get(job.earlier),
        table=table,
        account=account,
        picture=picture,
        model=model,
    )
