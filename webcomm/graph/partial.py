"""What changes when the graph comes from a crawl, and most nodes' own links are unknown."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from webcomm.graph.graph import Mask, NodeIds
from webcomm.graph.neighbourhood import NO_NODES, Neighbourhood

DRAIN = 0.3  # in votes, for each link that leads away
MOST_DRAINED = 2.4  # or a well-sourced blog would be evicted for its citations
UNSEEN_DRAIN = 1.5  # for links that we could not see, or have not looked for
CROWD, CROWDED_VOTE = 20, 0.4  # a node that cites this many that nobody else does says less about each


def unfetched(near: Neighbourhood) -> Mask:
    """The nodes that look as if they had no links of their own, only because nobody looked. They cannot be members."""
    graph = near.graph
    if graph.fetched is None:
        return np.zeros(len(near), bool)
    return ~graph.fetched[near.nodes] & ~_among(near, graph.unreadable)


def outskirts(near: Neighbourhood, pinned: NodeIds) -> NodeIds:
    """The nodes at a crawl's edge that cannot be told from strangers.

    A stranger's own community has not been crawled, so its one link from a member looks like its whole life. A node
    from which no links lead back to the seeds therefore stays only if its votes outweigh its links that lead away.
    """
    if near.graph.fetched is None:
        return NO_NODES
    core = _leads_back(near, near.mask(pinned))
    lone = ~core & (near.out.T @ core <= 1)
    votes = near.out.T @ np.where(near.out @ lone >= CROWD, CROWDED_VOTE * core, core)
    unseen = _among(near, near.graph.unreadable) | _among(near, near.graph.skimmed)
    drain = np.clip(DRAIN * near.out.sum(axis=1), UNSEEN_DRAIN * unseen, MOST_DRAINED)
    return near.nodes[~core & ((votes <= drain) | unfetched(near))]


def _leads_back(near: Neighbourhood, pinned: Mask) -> Mask:
    """The nodes with a path to a seed. As nothing may link to a directory, those that it lists and that agree count."""
    listed = near.out.T @ pinned > 0
    agreeing = near.out @ (listed | (near.out.T @ listed > 2))
    anchors = pinned | (listed & (agreeing >= 2) & (2 * agreeing > near.out.sum(axis=1)))
    return np.isfinite(dijkstra(near.out.T, indices=np.flatnonzero(anchors), unweighted=True, min_only=True))


def _among(near: Neighbourhood, nodes: Mask | None) -> Mask:
    return np.zeros(len(near), bool) if nodes is None else nodes[near.nodes]
