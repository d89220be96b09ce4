"""What a result's clusters are called, and how an estimate is written."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from tocluster.followup.result import FollowedUp
from tocluster.latent.result import LatentClasses

_NOUNS = {"classes": ("class", "classes"), "segments": ("segment", "segments")}


@dataclass(frozen=True)
class Parts:
    noun: str
    nouns: str
    names: tuple[str, ...]
    """Each as it stands within a sentence: "cluster 0"."""

    @classmethod
    def of(cls, result: FollowedUp) -> "Parts":
        standing = "classes" if isinstance(result, LatentClasses) else result.model.standing
        noun, nouns = _NOUNS.get(standing, ("cluster", "clusters"))
        return cls(noun, nouns, tuple(f"{noun} {name}" for name in result.names))

    def title(self, label: int) -> str:
        return self.names[label][0].upper() + self.names[label][1:]


def style_for(errors: Iterable[float]) -> str:
    """The format that shows the second digit of the smallest standard error."""
    unit = min((error for error in errors if error > 0), default=1.0)
    digits = 1 - math.floor(math.log10(2 * unit))
    return f"z,.{max(digits, 0)}f" if -8 <= digits <= 6 else "z.4g"
