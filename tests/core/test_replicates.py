import threading

import pytest

from tocluster._core import progress
from tocluster.simulation.replicates import replicate


def _draw(rng, count):
    return rng.random(count).tolist()


def test_the_draws_depend_on_the_seed_and_not_on_the_threads():
    def draws(seed, n_jobs):
        return [x for part in replicate(_draw, 25, batch=4, seed=seed, n_jobs=n_jobs) for x in part]

    assert len(set(draws(1, 1))) == 25
    assert draws(1, 1) == draws(1, 3) != draws(2, 1)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_cancel_stops_the_loop(n_jobs):
    watcher, ran = progress.Watcher(), []

    def run(rng, count):
        ran.append(count)
        if len(ran) >= 3:
            watcher.cancel.set()

    with pytest.raises(progress.Cancelled), progress.watching(watcher):
        list(replicate(run, 10_000, batch=1, seed=0, n_jobs=n_jobs))
    assert len(ran) < 10 and not watcher.tasks


def test_only_the_default_is_held_to_the_useful_threads():
    def threads(**options):
        loop = replicate(lambda rng, count: threading.get_ident(), 8, batch=1, seed=0, **options)
        return set(loop)

    assert threads(useful_threads=1) == {threading.get_ident()}
    assert threading.get_ident() not in threads(useful_threads=1, n_jobs=2)
