"""Time our code beside a peer's: in one run, alternating, on the same number of threads."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Race:
    """Two ways to do one job. Each call does `our_units` or `peer_units` of it (data sets, say)."""

    peer_name: str
    ours: Callable[[], object]
    peer: Callable[[], object]
    target: float
    """The least ratio of the peer's time to ours that the project accepts."""
    our_units: int = 1
    peer_units: int = 1
    rounds: int = 5
    threads: int = 1


def run(race: Race, clock: Callable[[], float] = time.perf_counter) -> tuple[float, float]:
    """Median seconds per unit, ours and the peer's, after one call of each to warm up."""
    sides = (race.ours, race.our_units), (race.peer, race.peer_units)
    times: tuple[list[float], list[float]] = [], []
    for call, _ in sides:
        call()
    with threadpool_limits(race.threads):
        for _ in range(race.rounds):
            for (call, units), seconds in zip(sides, times, strict=True):
                start = clock()
                call()
                seconds.append((clock() - start) / units)
    return median(times[0]), median(times[1])
