"""Print each job's time beside its peer's: `python -m benchmarks.speed [PART_OF_A_NAME ...]`."""

import argparse
import pkgutil
import time
import tracemalloc
from importlib import import_module

from benchmarks import speed, timing


def _duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def _peak_megabytes(race: timing.Race) -> float:
    tracemalloc.start()
    race.ours()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run the jobs whose module or name holds one")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    print("| Job | Peer | Ours | Peer's | Ratio | Target | Our peak memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for module in pkgutil.iter_modules(speed.__path__):
        if module.name.startswith("_"):
            continue
        for name, build in import_module(f"{speed.__name__}.{module.name}").RACES.items():
            if arguments.names and not any(p in f"{module.name} {name}" for p in arguments.names):
                continue
            race = build()
            ours, peer = timing.run(race, clock)
            verdict = "" if peer / ours >= race.target else " (missed)"
            print(
                f"| {name} | {race.peer_name} | {_duration(ours)} | {_duration(peer)} "
                f"| {peer / ours:.3g}x | {race.target:.3g}x{verdict} "
                f"| {_peak_megabytes(race):,.1f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
