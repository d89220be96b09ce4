"""Finished parts of a grid, kept in a file so that a stopped run can go on."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from tocluster._core import progress
from tocluster._core.errors import InputError
from tocluster._core.files import StrPath, check_target, expanded
from tocluster._core.version import __version__
from tocluster.planning.outcomes import Trial
from tocluster.planning.tally import Record

_HEADER = json.dumps({"kind": "tocluster checkpoint", "format": 1})


def default_folder() -> Path | None:
    """The user's cache folder, if it can be had: a grid leaves nothing among their own files."""
    from platformdirs import user_cache_path

    try:
        return user_cache_path("tocluster", appauthor=False, ensure_exists=True)
    except OSError:
        return None


def fingerprint(trial: Trial, n_sims: int, seed: int) -> str:
    """The same for two runs only where they give the same record."""
    population, pipeline = trial.population, trial.pipeline
    steps = [_contents(step) for step in (pipeline.reduce, pipeline.cluster)]
    design = [population.digest, population.group_sizes(trial.n), pipeline.to_dict(), steps]
    return _digest([design, trial.recovery, trial.rate, n_sims, seed, __version__])


def _contents(step: Any) -> Any:
    """A scikit-learn object's description may leave out what tells it from another."""
    from pickle import PicklingError

    import joblib

    try:
        return step if isinstance(step, str | None) else joblib.hash(step)
    except (PicklingError, AttributeError, TypeError):
        return repr(step), id(step)


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


class Checkpoint:
    """A line for each finished part. Lines are only ever added, so a kill can spoil just one.

    `place` is a file, which is kept; a folder, where a file named after the grid lasts until
    `finish`; or None, to remember nothing beyond this run.
    """

    def __init__(self, place: StrPath | None) -> None:
        self.records: dict[str, Record] = {}
        self.path = None if place is None else expanded(place)
        self._temporary = self.path is not None and self.path.is_dir()

    def open(self, parts: list[str]) -> None:
        """Take up what has been done of a grid with these parts."""
        if self.path is not None and self._temporary:
            self.path /= f"tocluster-{_digest(parts)[:12]}.checkpoint"
        if self.path is not None and check_target(self.path).exists():
            self._load(self.path)

    @property
    def resuming(self) -> str:
        """How to go on after a stop; empty where nothing is kept."""
        kept = f"Finished cells are kept in {self.path}, and the same command goes on from there."
        return kept if self.path else ""

    def _load(self, path: Path) -> None:
        try:
            with path.open(encoding="utf-8", errors="replace") as file:
                if file.readline(len(_HEADER) + 1).strip() != _HEADER and path.stat().st_size:
                    raise InputError(
                        f"{path} is not a checkpoint that this version can use, and is left as "
                        "it is. Name another file.",
                        option="checkpoint",
                    )
                for line in file:
                    with suppress(ValueError, TypeError, AttributeError):  # cut short by a kill
                        part, saved = json.loads(line)
                        self.records[part] = Record.from_list(saved)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    def save(self, part: str, record: Record) -> None:
        self.records[part] = record
        if self.path is None:
            return
        try:
            with self.path.open("a", encoding="utf-8") as file:
                header = "" if file.tell() else _HEADER
                file.write(f"{header}\n{json.dumps([part, record.to_list()])}")
        except OSError as error:
            # Better to finish without a checkpoint than to throw the work away.
            progress.notice(f"Cannot save progress in {self.path}: {error.strerror}. Going on.")
            self.path = None

    def finish(self) -> None:
        if self.path is not None and self._temporary:
            self.path.unlink(missing_ok=True)
