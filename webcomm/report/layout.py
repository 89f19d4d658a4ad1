"""Positions for a map. It needs NumPy alone, because igraph takes longer to import than a small map to draw."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from webcomm.graph.graph import NodeIds

Points = NDArray[np.complex128]  # x + iy

_STEPS = 60
_PAIRS_A_STEP = 400_000
_GRAVITY = 0.2


def lay_out(count: int, source: NodeIds, target: NodeIds, strength: NDArray[np.float64]) -> Points:
    """Points within the unit circle. Each node is drawn to its neighbours' centre, and pushed off by all other nodes.

    In a large graph, a fresh sample of the nodes does the pushing at each step.
    """
    if count < 2:
        return np.zeros(count, np.complex128)
    rng = np.random.default_rng(0)
    links = coo_array((strength, (source, target)), shape=(count, count)).tocsr()
    links += links.T
    degree = links.sum(axis=1)
    points = (rng.normal(size=count) + 1j * rng.normal(size=count)).astype(np.complex64)
    pushing = min(count, max(20, _PAIRS_A_STEP // count))
    for heat in np.linspace(1, 0.02, _STEPS):
        gaps = points[:, None] - points[rng.choice(count, pushing, replace=False)]
        push = (gaps * (1 / (gaps.real**2 + gaps.imag**2 + 1e-3))).mean(axis=1)
        pull = (links @ points - degree * points) / (degree + 1)
        points += heat * (pull + push - _GRAVITY * points)
    points -= points.mean()
    return (points / np.abs(points).max()).astype(np.complex128)
