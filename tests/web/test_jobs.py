import threading

import tocluster as tc
from tocluster.web.jobs import Job, Request
from tocluster.web.memory import Recent


def _started(work):
    job = Job(Request(None, (), work))
    job.start()
    return job


def test_a_cancel_ends_the_threads_of_a_simulation():
    started = threading.Event()

    def work(answer):
        started.set()
        pipeline = tc.Pipeline(cluster="kmeans", rule="silhouette")
        return tc.power(tc.Population(), n=200, pipeline=pipeline, n_sims=10**7)

    job = _started(work)
    assert started.wait(30)
    job.cancel()
    assert job.news("started", 30)["stage"] == "done"
    assert job.cancelled and job.error is None


def test_a_verdict_is_shown_before_the_rest_is_done():
    verdict, seen = tc.check("example:faithful"), threading.Event()
    job = _started(lambda answer: (answer(verdict), seen.wait(30), verdict)[-1])
    assert job.news("started", 30)["stage"] == "answered"
    assert "headline" in job.first_answer and job.shown is None
    seen.set()
    assert job.news("answered", 30)["stage"] == "done" and job.shown.result is verdict


def test_an_unforeseen_error_is_reported_without_its_content(capsys):
    job = _started(lambda answer: {}["a patient's name"])
    assert job.news("started", 30)["stage"] == "done"
    assert "KeyError" in str(job.error) and "patient" not in str(job.error)
    assert "Traceback" in capsys.readouterr().err


def test_only_the_least_recently_used_item_is_dropped():
    dropped = []
    recent = Recent(2, dropped.append)
    recent.add("1", "a"), recent.add("2", "b")
    assert recent.get("1") == "a"
    recent.add("3", "c")
    assert dropped == ["b"] and (recent.get("1"), recent.get("2")) == ("a", None)
