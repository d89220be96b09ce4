"""A slice of `benchmarks/fuzz.py`: any options and any table give a result or a clear message."""

import runpy
from pathlib import Path

import pytest

FUZZ = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "fuzz.py"))


@pytest.mark.parametrize("command", ["check", "analyze", "power", "effect", "simulate"])
def test_random_options_and_hostile_tables(command):
    # No cap on time: a first run compiles kernels.
    ran = [FUZZ["run_case"](seed, command, seconds=3600) for seed in range(16)]
    assert not "\n".join(fault for _, fault in ran if fault)
    assert {outcome for outcome, _ in ran} == {"result", "refused"}
