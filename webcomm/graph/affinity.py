"""How well each node fits the seeds, and how well the seeds fit each other. docs/method.md explains the formulas."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from webcomm.graph.clusters import FINEST, Clusters, seed_clusters
from webcomm.graph.graph import Mask, NodeIds
from webcomm.graph.neighbourhood import Floats, Neighbourhood

SHORT_WALK, LONG_WALK = 7, 50
PAIRED = 0.3  # two seeds that each hold the other this likely are of one group
ACQUAINTED = 0.005  # a seed without a pair joins its nearest, if it holds it this likely
STRAY = 0.05  # and is a stray if the group then holds it less likely than this
P = dict(floor=0.5, c=1.2, p=0.1, tau=0.34, mass=3.0, ex=2.8, res=0.75, d0=5.0, lik=1.0, pw=1)


@dataclass(frozen=True)
class Affinity:
    by_group: Floats  # a row for each node and a column for each group: from 0 to 1, above a half for a likely member
    groups: list[NodeIds]  # of seeds
    strays: NodeIds

    @property
    def score(self) -> Floats:
        return self.by_group.max(axis=1)


def affinity(near: Neighbourhood, seeds: NodeIds, rough: bool = False) -> Affinity:
    """Combine two kinds of evidence: sharing the seeds' likeliest clusters, and being visited by a walk from them."""
    each = near.nodes[:, None] == seeds
    clusters = seed_clusters(near, each.any(axis=1), rough)
    degree = np.maximum(near.degree, 1)
    hits = clusters.holds @ each
    stay = clusters.holds @ (near.lift(each, SHORT_WALK) * (degree / degree.sum())[:, None])

    groups, lone = _group(_chances(near, clusters, hits, stay).T @ hits)
    share = clusters.holds.T @ _chances(near, clusters, hits @ groups, stay @ groups / groups.sum(axis=0))
    fit = (share[np.searchsorted(near.nodes, seeds)] * groups) @ (groups.sum(axis=0) > 1)
    strays = lone & (fit < STRAY) & (2 * lone.sum() < len(seeds))
    groups[strays] = False
    share, groups = share[:, groups.any(axis=0)], groups[:, groups.any(axis=0)]

    lift = near.lift(each @ groups, LONG_WALK)
    # The smaller a community is beside its neighbourhood, the higher every lift, also that of its mere neighbours.
    typical = degree @ (share * lift) / (degree @ share)
    evidence = (P["floor"] + (1 - P["floor"]) * share ** P["pw"]) * lift / (lift + P["c"] + P["p"] * typical)
    return Affinity(evidence ** (np.log(0.5) / np.log(P["tau"])), [seeds[group] for group in groups.T], seeds[strays])


def _chances(near: Neighbourhood, clusters: Clusters, hits: Floats, stay: Floats) -> Floats:
    """For each column, a set of seeds, how likely each cluster is to be their community.

    A cluster holds `hits` of the seeds, and a walker from them spends the share `stay` of its time in it.
    """
    # Not all of the expected share is taken off, so that a graph with no real division can be one community.
    cohesion = np.maximum(clusters.kept - 0.88 * clusters.expected, 0.01)
    # Fine divisions are believable in a dense graph. A sparse one has them by chance.
    density = np.log(max(near.degree.mean(), 1) / P["d0"])
    prior = P["ex"] * np.log(cohesion) + P["res"] * density * np.log(np.minimum(clusters.resolution, FINEST))
    # Each further seed in a small cluster is a coincidence, unless the seeds were drawn from it.
    coincidence = np.log1p(len(near) / 2 / clusters.holds.sum(axis=1))
    evidence = P["mass"] * np.log(stay + 1e-12) + P["lik"] * (hits - 1) * coincidence[:, None]
    return softmax(np.where(hits > 0, prior[:, None] + evidence, -np.inf), axis=0)


def _group(holds: Floats) -> tuple[Mask, Mask]:
    """A column for each group of seeds, and the seeds without a pair, from how likely each one's cluster holds each."""
    np.fill_diagonal(holds, 0)
    paired = np.minimum(holds, holds.T) >= PAIRED
    lone = ~paired.any(axis=1)
    joined = np.flatnonzero(lone & (holds.max(axis=1) >= ACQUAINTED))
    paired[joined, holds[joined].argmax(axis=1)] = True
    count, label = connected_components(paired, directed=False)
    return label[:, None] == np.arange(count), lone
