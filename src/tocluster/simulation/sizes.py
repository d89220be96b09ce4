"""From the groups' shares to their numbers of rows."""

from tocluster._core.errors import InputError, option


def apportion(n: int, shares: tuple[float, ...], *, rounded: bool) -> tuple[int, ...]:
    """Sizes that sum to `n`, by largest remainder; or each share `rounded`, whatever their sum."""
    if rounded:
        sizes = [round(n * share) for share in shares]
    else:
        sizes = [int(n * share + 1e-9) for share in shares]
        by_remainder = sorted(range(len(shares)), key=lambda g: sizes[g] - n * shares[g])
        for group in by_remainder[: n - sum(sizes)]:
            sizes[group] += 1
    if min(sizes) == 0:
        reason = f"{len(shares)} groups" if n < len(shares) else f"a share of {min(shares):.3g}"
        raise InputError(
            f"{option('n', n)} is too few for {reason}: a group would have no rows.", option="n"
        )
    return tuple(sizes)
