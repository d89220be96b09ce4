"""The iteration of fuzzy c-means with m = 2 (Bezdek 1981)."""

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._kernels.distances import squared, squared_distances
from tocluster._kernels.jit import kernel
from tocluster._kernels.lanes import zeros

_TINY = 1e-100  # keeps a row on a centre, or an empty cluster, from dividing by zero


@kernel
def improve_memberships(
    stack: FloatArray,
    membership: FloatArray,
    loss: FloatArray,
    done: BoolArray,
    tolerance: float,
    steps: int,
) -> None:
    """Take up to `steps` steps for each set of a feature-major stack that is not `done`.

    `membership` is (sets, k, rows), and `loss` receives the objective.
    """
    sets, p, n = stack.shape
    k = membership.shape[1]
    centre, weights, total = zeros(p), zeros(n), zeros(n)
    closeness = zeros((k, n))
    for s in range(sets):
        features, shares = stack[s], membership[s]
        for _ in range(steps):
            if done[s]:
                break
            for j in range(k):
                weight = 0.0
                for i in range(n):
                    weights[i] = shares[j, i] * shares[j, i]
                    weight += weights[i]
                for f in range(p):
                    moment = 0.0
                    for i in range(n):
                        moment += weights[i] * features[f, i]
                    centre[f] = moment / max(weight, _TINY)
                squared_distances(features, centre, weights)
                for i in range(n):
                    closeness[j, i] = 1 / (weights[i] + _TINY)
                    total[i] = closeness[j, i] + (total[i] if j else 0.0)
            objective = change = 0.0
            for i in range(n):
                total[i] = 1 / total[i]
                objective += total[i]
            for j in range(k):
                for i in range(n):
                    share = closeness[j, i] * total[i]
                    change += squared(share - shares[j, i])
                    shares[j, i] = share
            loss[s], done[s] = objective, change < tolerance * tolerance
