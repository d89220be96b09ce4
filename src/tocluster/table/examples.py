"""The nine classic data sets of Adolfsson, Ackerman and Brownstein (2017), as R ships them."""

from dataclasses import dataclass
from pathlib import Path

from tocluster._core.checks import did_you_mean
from tocluster._core.errors import InputError

PREFIX = "example:"


@dataclass(frozen=True)
class Example:
    """A bundled data set; `read(example.source)` reads it."""

    name: str
    title: str
    credit: str

    @property
    def source(self) -> str:
        return PREFIX + self.name

    @property
    def path(self) -> Path:
        return Path(__file__).parent / "classic" / f"{self.name}.csv"


EXAMPLES = {
    name: Example(name, title, credit)
    for name, title, credit in [
        ("iris", "Flowers of three iris species", "Anderson (1935) and Fisher (1936)"),
        ("faithful", "Eruptions of Old Faithful", "Azzalini and Bowman (1990) and Härdle (1991)"),
        ("rivers", "Lengths of North American rivers", "McNeil (1977)"),
        ("swiss", "Fertility in Swiss provinces, 1888", "Mosteller and Tukey (1977)"),
        ("attitude", "A survey of clerical employees", "Chatterjee and Price (1977)"),
        ("cars", "Speeds and stopping distances of cars", "Ezekiel (1930)"),
        ("trees", "Sizes of black cherry trees", "Ryan, Joiner and Ryan (1976)"),
        ("USJudgeRatings", "Lawyers' ratings of state judges", "the New Haven Register (1977)"),
        ("USArrests", "Arrests by US state, 1973", "McNeil (1977)"),
    ]
}


def find_example(source: str) -> Example:
    """The example that "example:NAME" means, in upper or lower case."""
    name = source.removeprefix(PREFIX).strip()
    for example in EXAMPLES.values():
        if example.name.casefold() == name.casefold():
            return example
    hint = did_you_mean(name, EXAMPLES) or f" The examples are {', '.join(EXAMPLES)}."
    raise InputError(f"There is no example {name!r}.{hint}")
