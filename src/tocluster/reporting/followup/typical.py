"""A column's typical value in each cluster, with its spread, to as many digits as matter."""

import math
from collections.abc import Sequence

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.followup.profiles import Profiles


def typical_cells(each: Sequence[Profiles], j: int, quartiles: str = "({} to {})") -> list[str]:
    """Means and SDs, or for a skewed column medians and quartiles, of all these clusters."""
    name = each[0].columns[j].name
    if name in each[0].quartiles:
        low, medians, high = np.vstack([one.quartiles[name] for one in each]).T
        style = _style(medians, (high - low) / 1.35, finest=True)
        return [
            f"{median:z{style}} {quartiles.format(f'{a:z{style}}', f'{b:z{style}}')}"
            if math.isfinite(median)
            else "–"
            for a, median, b in zip(low, medians, high, strict=True)
        ]
    means, sds = np.hstack([(one.means[:, j], one.sds[:, j]) for one in each])
    style = _style(means, sds, finest=False)
    return [
        (f"{mean:z{style}}" if math.isfinite(mean) else "–")
        + (f" ({sd:{style}})" if math.isfinite(sd) else "")
        for mean, sd in zip(means, sds, strict=True)
    ]


def _style(centres: FloatArray, spreads: FloatArray, *, finest: bool) -> str:
    """To the second digit of the typical spread, or for a skewed column of the smallest."""
    spreads, span = np.nan_to_num(spreads), np.ptp(np.nan_to_num(centres))
    unit = (spreads.min() if finest else max(np.median(spreads), span / 100)) or span / 100 or 1.0
    digits = 1 - math.floor(math.log10(unit))
    return f",.{max(digits, 0)}f" if -8 <= digits <= 6 else ".4g"
