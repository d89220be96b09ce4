"""Work that is shared with another thread or process comes out as it does alone."""

import re
import threading

import numpy as np

import tocluster as tc
from tocluster.models.mixture import fitting
from tocluster.pipeline import placing
from tocluster.reporting import figures, gallery, present
from tocluster.simulation.replicates import keeping_to_its_jobs, replicate, side_by_side


def test_a_worker_draws_the_finished_analysiss_figures(monkeypatch):
    monkeypatch.setattr(gallery, "MOST_CELLS", 1000)
    shown = gallery.Gallery()
    shown.expect(["svg"], 544)
    result = tc.analyze("example:faithful", resamples=2, on_clusters=shown.order)
    charts = present.charts_of(result)
    here = [figures.render(chart, "svg") for chart in charts]
    monkeypatch.delattr(figures, "render")
    there = [shown.image(chart, "svg") for chart in charts]
    with shown._team.idle.pop():
        undated = [re.sub(b"<dc:date>.*", b"", image) for image in (*here, *there)]
    assert undated[: len(here)] == undated[len(here) :]


def test_parts_keep_to_the_threads_that_were_asked_for():
    @keeping_to_its_jobs
    def threads(*_, n_jobs):
        return set(side_by_side(lambda _: threading.get_ident(), range(4)))

    own = {threading.get_ident()}
    assert threads(n_jobs=1) == own and threads(n_jobs=2).isdisjoint(own)
    inner = replicate(lambda *_: threads(n_jobs=2), 1, batch=1, seed=0, n_jobs=1)
    assert list(inner) == [own]


def test_starts_and_rows_that_threads_share_give_the_same_memberships(monkeypatch):
    values = tc.Population(delta=6, n_features=3, missing=0.1).sample(150, rng=0).values
    alone = tc.analyze(values, resamples=0, n_jobs=1)
    monkeypatch.setattr(fitting, "_WORK_TO_SHARE", 0)
    monkeypatch.setattr(placing, "_CELLS_AT_ONCE", 150)
    shared = tc.analyze(values, resamples=0, n_jobs=2)
    assert alone.k == 2
    np.testing.assert_allclose(shared.memberships, alone.memberships, atol=1e-12)
