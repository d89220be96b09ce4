"""What a result says was done to its data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preparation:
    transformed: tuple[str, ...] = ()
    """The features whose skew was taken out."""
    missing_cells: int = 0
    incomplete_rows: int = 0
    nominal: tuple[str, ...] = ()
