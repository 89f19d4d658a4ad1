"""Candidate communities: the clusters that hold a seed, at every scale."""

import random
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, triu

from webcomm.graph.graph import Mask
from webcomm.graph.neighbourhood import Floats, Neighbourhood

COARSEST = 0.125
FINEST = 11.5
SMALLEST_VOLUME = 2000  # in a large neighbourhood the scales go on until clusters are about this size
EFFORT = 400_000  # links times runs; a small graph gets more runs
ROUGH_RUNS, FEWEST_RUNS, MOST_RUNS = 5, 10, 40
WARM = 0
IT = 1


@dataclass(frozen=True)
class Clusters:
    holds: csr_array  # a row for each cluster, a column for each node
    resolution: Floats  # of the run that found it
    kept: Floats  # the share of its link ends whose other end is in it too
    expected: Floats  # the same if links were random: its share of all link ends


def seed_clusters(near: Neighbourhood, seeds: Mask, rough: bool) -> Clusters:
    """Run Leiden on modularity at a range of resolutions, and keep the clusters that hold a seed."""
    degree = np.maximum(near.degree, 1)
    runs = np.clip(EFFORT // max(near.links.nnz // 2, 1), FEWEST_RUNS, MOST_RUNS)
    finest = max(FINEST, degree.sum() / SMALLEST_VOLUME)
    resolutions = np.geomspace(finest, COARSEST, ROUGH_RUNS if rough else runs)
    labels = _leiden(near, resolutions) + len(near) * np.arange(len(resolutions))[:, None]
    seeded = np.unique(labels[:, seeds])
    run, node = np.nonzero(np.isin(labels, seeded))
    holds = csr_array(
        (np.ones(len(node)), (np.searchsorted(seeded, labels[run, node]), node)), (len(seeded), len(near))
    )
    volume = holds @ degree
    kept = (holds @ near.links * holds).sum(axis=1) / volume
    return Clusters(holds, resolutions[seeded // len(near)], kept, volume / degree.sum())


def _leiden(near: Neighbourhood, resolutions: Floats) -> np.ndarray:
    import igraph  # slow to import, and only this method needs it

    upper = triu(near.links, format="coo")
    graph = igraph.Graph(len(near), zip(upper.row.tolist(), upper.col.tolist(), strict=True))
    # CPM with these weights is modularity, but with the degrees that nodes have in the whole graph.
    weights = (near.degree / np.sqrt(max(near.degree.sum(), 1))).tolist()
    igraph.set_random_number_generator(random.Random(0))
    try:
        runs: list = []
        for i, value in enumerate(resolutions):
            start = runs[i - WARM].membership if WARM and i >= WARM else None
            runs.append(
                graph.community_leiden(
                    "CPM", node_weights=weights, resolution=value, n_iterations=IT, initial_membership=start
                )
            )
    finally:
        igraph.set_random_number_generator(random)
    return np.array([run.membership for run in runs])
