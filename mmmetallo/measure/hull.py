"""The convex hulls of all particles at once, through their pixel centres.

Points are flat arrays `x`, `y` with the sorted index of each point's particle in `owner`.
"""

import numpy as np


def group_starts(*keys: np.ndarray) -> np.ndarray:
    """The positions at which any of the sorted `keys` takes a new value."""
    changed = np.ones(len(keys[0]), bool)
    changed[1:] = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    return np.flatnonzero(changed)


def measure_hulls(
    owner: np.ndarray, y: np.ndarray, left: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each hull's diameter and the number of pixel centres that it holds.

    The arguments describe runs of pixels from `left` to `right`, sorted by particle, row, column.
    """
    first = group_starts(owner, y)
    last = np.append(first[1:], len(y)) - 1
    owner, y, left, right = owner[first], y[first], left[first], right[last]
    down, up = _convex_side(owner, right, y), _convex_side(owner, -left, y)[::-1]
    ring = np.argsort(np.append(owner[down], owner[up]), kind="stable")
    rows = np.append(down, up)[ring]
    owner, x, y = owner[rows], np.append(right[down], left[up])[ring], y[rows]

    starts = group_starts(owner)
    following = np.arange(1, len(x) + 1)
    following[np.append(starts[1:], len(x)) - 1] = starts
    dx, dy = x[following] - x, y[following] - y
    # Pick's theorem turns the shoelace area into a count of lattice points.
    pixels = np.add.reduceat(x * dy - y * dx + np.gcd(dx, dy), starts) // 2 + 1

    edge = (dx != 0) | (dy != 0)
    diameter = np.zeros(len(starts))
    if edge.any():
        owner = owner[edge]
        spans = _caliper_spans(owner, x[edge], y[edge], np.arctan2(dy[edge], dx[edge]))
        starts = group_starts(owner)
        diameter[owner[starts]] = np.maximum.reduceat(spans, starts)
    return diameter, pixels


def _convex_side(owner: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The positions of the hull's vertices on the side of large x, given one point a row."""
    vertex = np.ones(len(x), bool)
    active = np.arange(len(x))
    while len(active):
        group, dx, dy = owner[active], np.diff(x[active]), np.diff(y[active])
        dented = (group[:-2] == group[2:]) & (dx[:-1] * dy[1:] <= dx[1:] * dy[:-1])
        dents = active[1:-1][dented]
        vertex[dents] = False
        unfinished = np.zeros(owner[-1] + 1, bool)
        unfinished[owner[dents]] = True
        active = active[vertex[active] & unfinished[group]]
    return np.flatnonzero(vertex)


def _caliper_spans(
    owner: np.ndarray, x: np.ndarray, y: np.ndarray, heading: np.ndarray
) -> np.ndarray:
    """Rotating calipers: the distance from each edge's start to the vertex opposite the edge."""
    turn = 2 * np.pi
    # One sorted key for all hulls, each with two turns of room. The margin settles parallel edges.
    key = owner * 2 * turn + heading % turn
    order = np.argsort(key, kind="stable")
    opposite = np.searchsorted(key[order], owner * 2 * turn + (heading + np.pi) % turn - 1e-6)
    past_the_end = np.append(owner, -1)[opposite] != owner
    opposite[past_the_end] = np.searchsorted(owner, owner[past_the_end])
    return np.hypot(x[order[opposite]] - x, y[order[opposite]] - y)
