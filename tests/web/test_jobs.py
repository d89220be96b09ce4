import threading

import pytest

import tocluster as tc
from tocluster.web.jobs import Job, Recent


def test_a_cancel_ends_the_threads_of_a_simulation():
    job, started = Job(("plan",)), threading.Event()

    def work(job):
        started.set()
        pipeline = tc.Pipeline(cluster="kmeans", rule="silhouette")
        job.show("plan", tc.power(tc.Population(), n=200, pipeline=pipeline, n_sims=10**7))

    job.start(work)
    assert started.wait(60)
    job.cancel()
    assert job.changed.wait(60) and job.done
    assert not job.results and job.error is None


def test_an_unforeseen_error_is_reported_without_its_content(capsys):
    job = Job(())
    job.start(lambda job: {}["a patient's name"])
    assert job.changed.wait(60)
    assert "KeyError" in str(job.error) and "patient" not in str(job.error)
    assert "Traceback" in capsys.readouterr().err


def test_only_the_least_recently_used_item_is_dropped():
    dropped = []
    recent = Recent(2, "gone", dropped.append)
    first, second = recent.add("a"), recent.add("b")
    assert recent[first] == "a"
    recent.add("c")
    assert dropped == ["b"] and recent[first] == "a"
    with pytest.raises(tc.InputError, match="gone"):
        recent[second]
