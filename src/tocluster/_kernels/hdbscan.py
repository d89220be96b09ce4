"""The two steps of HDBSCAN (Campello, Moulavi and Sander 2013), on squared distances."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_kernel

_TOUCHING = 1e-200  # repeated rows get a huge density; an infinite one could not be subtracted


@exact_kernel
def spanning_tree(
    distances: FloatArray, core: FloatArray, ends: IntArray, lengths: FloatArray
) -> None:
    """Fill the edges of the minimum spanning tree under mutual reachability (Prim 1957)."""
    n = len(core)
    outside, source, reach = np.empty(n, np.uint64), np.empty(n, np.int64), np.empty(n)
    for at in range(n - 1):
        outside[at], reach[at] = at + 1, np.inf
    newest = np.int64(0)
    for edge in range(n - 1):
        left, own = n - 1 - edge, core[newest]
        place, least = 0, np.inf
        for at in range(left):
            length = max(distances[newest, outside[at]], core[outside[at]], own)
            if length < reach[at]:
                reach[at], source[at] = length, newest
            if reach[at] < least:
                place, least = at, reach[at]
        newest = np.int64(outside[place])
        ends[edge, 0], ends[edge, 1], lengths[edge] = source[place], newest, least
        for at in range(place, left - 1):
            outside[at], source[at], reach[at] = outside[at + 1], source[at + 1], reach[at + 1]


@exact_kernel
def stable_clusters(ends: IntArray, lengths: FloatArray, smallest: int, out: IntArray) -> None:
    """Label the rows of the most stable clusters, given the tree's edges from short to long.

    The condensed tree is built from its leaves up, so a cluster's stability is known as soon as
    it meets another. The root is never selected. Other rows keep their value in `out`.
    """
    n = len(out)
    # For rows: a union-find forest, and the cluster that a root's rows joined or now form.
    above, size = np.empty(n, np.int64), np.empty(n, np.int64)
    joined, current = np.empty(n, np.int64), np.empty(n, np.int64)
    # For clusters: the sum of the densities at which their rows leave, and the best within them.
    parent, label = np.empty(n, np.int64), np.empty(n, np.int64)
    mass, within = np.empty(n), np.empty(n)
    for i in range(n):
        above[i], size[i], joined[i], current[i] = i, 1, -1, -1
        parent[i], label[i], mass[i], within[i] = -1, -1, 0.0, 0.0
    clusters = 0
    for edge in range(n - 1):
        a, b = ends[edge, 0], ends[edge, 1]
        while above[a] != a:
            a = above[a]
        while above[b] != b:
            b = above[b]
        if size[a] < size[b]:
            a, b = b, a
        density = 1 / math.sqrt(max(lengths[edge], _TOUCHING))
        if size[b] >= smallest:
            for side in range(2):
                root = b if side else a
                child = current[root]
                stability = max(mass[child] - size[root] * density, 0.0)
                parent[child], label[child] = clusters, 0 if stability >= within[child] else -1
                within[clusters] += max(stability, within[child])
        elif size[a] + size[b] >= smallest:
            if size[a] >= smallest:
                joined[b] = current[a]
                mass[current[a]] += size[b] * density
            else:
                joined[a] = clusters
        if size[b] >= smallest or size[a] < smallest <= size[a] + size[b]:
            current[a], mass[clusters] = clusters, (size[a] + size[b]) * density
            clusters += 1
        above[b] = a
        size[a] += size[b]

    selected = 0
    for cluster in range(clusters - 2, -1, -1):
        if label[parent[cluster]] >= 0:
            label[cluster] = label[parent[cluster]]
        elif label[cluster] == 0:
            label[cluster] = selected
            selected += 1
    for i in range(n):
        root = i
        while joined[root] < 0:
            root = above[root]
        if label[joined[root]] >= 0:
            out[i] = label[joined[root]]
