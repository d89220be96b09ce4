"""The options of a latent class analysis."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from tocluster._core import checks, parsing
from tocluster._core.options import declare, declared, menu, number

MOST_CLASSES = 50
COVARIANCES = ("tied-diagonal", "diagonal", "tied", "full")
CRITERIA = ("bic", "sabic", "aic", "blrt")
COUNTS = ("negative-binomial", "poisson")


def _checked_candidates(name: str, k: object) -> tuple[int, ...]:
    given = list(k) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    if not given:
        checks.refuse(name, "a number of classes, or several", k)
    return tuple(sorted({checks.integer(name, one, low=1, high=MOST_CLASSES) for one in given}))


@dataclass(frozen=True, kw_only=True)
class ClassOptions:
    k: tuple[int, ...] = declare(
        tuple(range(1, 7)),
        "The numbers of classes to choose from, 1-6 by default; one number fixes it.",
        label="Number of classes",
        read=parsing.whole_numbers,
        check=_checked_candidates,
    )
    covariance: str = declare(
        "tied-diagonal",
        "Of continuous features within a class: tied-diagonal (the default: equal variances, no "
        "covariances), diagonal (variances differ), tied (equal covariances) or full.",
        label="Covariance",
        choices=menu(COVARIANCES),
        check=partial(checks.choice, allowed=COVARIANCES),
    )
    counts: str = declare(
        COUNTS[0],
        "The distribution of a count within a class: negative-binomial (the default) or poisson.",
        label="Counts",
        choices=menu(COUNTS),
        check=partial(checks.choice, allowed=COUNTS),
    )
    starts: int = declare(
        50,
        "Starts for each k, 50 by default; the best fifth run to convergence.",
        label="Random starts",
        read=number,
        check=partial(checks.integer, low=1, high=10_000),
    )
    blrt: bool = declare(
        True,
        "Run the bootstrap likelihood-ratio test (the default).",
        label="Bootstrap test",
        check=checks.flag,
    )
    draws: int | None = declare(
        None,
        "Bootstrap samples for each test; by default as many as its answer at 0.05 needs.",
        label="Bootstrap samples",
        read=number,
        check=partial(checks.integer, low=19, high=100_000),
    )
    select: str = declare(
        "bic",
        "What chooses the number of classes: bic (the default), sabic, aic or blrt.",
        label="Choose the number by",
        choices=menu(CRITERIA, str.upper),
        check=partial(checks.choice, allowed=CRITERIA),
    )

    def __post_init__(self) -> None:
        for one in declared(self):
            if (value := getattr(self, one.name)) is not None or one.default is not None:
                object.__setattr__(self, one.name, one.check(one.name, value))
        if self.select == "blrt" and not self.blrt:
            checks.refuse("select", "an information criterion where no bootstrap is run", "blrt")
