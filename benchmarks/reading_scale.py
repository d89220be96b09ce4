"""How reading grows with the file: `python -m benchmarks.reading_scale` (Linux).

Each file is read in a fresh process. Memory is the rise in that process's peak resident size, so
it counts what Arrow allocates too.
"""

import subprocess
import sys
import time
from pathlib import Path

CASES = [
    ("full precision", 100_000, 20),
    ("full precision", 1_000_000, 20),
    ("with IDs", 1_000_000, 20),
    ("3 decimals", 1_000_000, 50),
    ("3 decimals", 500, 50_000),
]


def _peak_bytes() -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def measure(path: str) -> None:
    import pandas  # noqa: F401
    import pyarrow.csv  # noqa: F401

    from tocluster import read

    before, start = _peak_bytes(), time.process_time()
    values = read(path).values
    seconds, memory = time.process_time() - start, _peak_bytes() - before
    print(f"{seconds:.2f} s | {memory / values.nbytes:.2f}x |")


def main() -> None:
    from benchmarks.speed.reading import write_csv

    print("| File | Processor time | Peak memory over that of the values |\n|---|--:|--:|")
    for kind, n_rows, n_columns in CASES:
        path = write_csv(kind, n_rows, n_columns)
        print(f"| {n_rows:,} x {n_columns:,}, {kind} | ", end="", flush=True)
        subprocess.run([sys.executable, "-m", "benchmarks.reading_scale", path], check=True)
        path.unlink()


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
