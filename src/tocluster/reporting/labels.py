"""Names cut to fit a figure, and still told apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from tocluster._core.text import printable

_LONGEST = 32


def short_labels(names: Sequence[str]) -> list[str]:
    """Where names would be cut to the same label, it is their shared stem that is cut.

    Those that still look alike, as one ending after two stems does, are numbered in their order.
    """
    labels = _without_stems([printable(name) for name in names])
    totals, seen = Counter(labels), Counter[str]()
    for i, label in enumerate(labels):
        if totals[label] > 1:
            seen[label] += 1
            labels[i] = f"{label} ({seen[label]})"
    return labels


def _without_stems(names: list[str]) -> list[str]:
    labels = [x if len(x) <= _LONGEST else x[: _LONGEST - 1] + "…" for x in names]
    alike = defaultdict(list)
    for i, label in enumerate(labels):
        alike[label].append(i)
    for group in alike.values():
        whole = [names[i] for i in group]
        if len(set(whole)) > 1:
            shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*whole, strict=False))
            stem = "".join(letters[0] for letters in shared)
            start = stem.rfind(" ") + 1  # at a word, if one starts near
            start = start if len(stem) - start < _LONGEST // 3 else len(stem) - _LONGEST // 3
            ends = _without_stems([f"…{x[start:]}" for x in whole])
            for i, label in zip(group, ends, strict=True):
                labels[i] = label
    return labels
