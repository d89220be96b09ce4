"""Searches that each take their own way, and yet do their arithmetic as stacks.

A search is a generator, written for one data set. Where it needs a step that takes a stack, it
says `result = yield from together(step, values)`, and waits there for the other sets.
"""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from tocluster._core import progress
from tocluster._core.stacks import stacked

R = TypeVar("R")
_Call: TypeAlias = tuple[Callable[..., Sequence[Any]], tuple[Any, ...], dict[str, Hashable]]
Search: TypeAlias = Generator[_Call, Any, R]


def together(step: Callable[..., Sequence[R]], *own: Any, **shared: Hashable) -> Search[R]:
    """This set's result of `step`, which takes a stack of each of `own`, arrays or numbers.

    One call serves all sets whose arrays have the same shapes, and that agree in `shared`.
    """
    result: R = yield step, own, shared
    return result


def in_lockstep(searches: Iterable[Search[R]]) -> list[R]:
    """What each search returns."""
    found: dict[int, R] = {}
    ready: list[tuple[int, Search[R], Any]] = [(*one, None) for one in enumerate(searches)]
    while ready:
        waiting: dict[Hashable, list[tuple[int, Search[R], _Call]]] = {}
        for place, search, result in ready:
            try:
                step, own, shared = call = search.send(result)
            except StopIteration as end:
                found[place] = end.value
            else:
                key = step, *[getattr(one, "shape", ()) for one in own], *shared.items()
                waiting.setdefault(key, []).append((place, search, call))
        ready = []
        for alike in waiting.values():
            progress.stop_if_cancelled()
            places, going, calls = zip(*alike, strict=True)
            step, _, shared = calls[0]
            arguments = map(_stack, zip(*[own for _, own, _ in calls], strict=True))
            ready += zip(places, going, step(*arguments, **shared), strict=True)
    return [found[place] for place in range(len(found))]


def _stack(each: Sequence[Any]) -> np.ndarray:
    return stacked(each) if isinstance(each[0], np.ndarray) else np.array(each)
