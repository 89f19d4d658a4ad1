"""Nodes whose links say nothing about a topic: hubs, spam, and the sources that one node alone cites."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from webcomm.graph.graph import Mask
from webcomm.graph.neighbourhood import Neighbourhood

CROWD = 20  # this many spam sites, or sources of one node, would bend the result
POPULAR = 8  # the fewest links to a hub
FEW = 3


def strangers(near: Neighbourhood) -> Mask:
    """Nodes with nothing but one link to them, from a node that cites a crowd of such."""
    leaves = (near.degree == 1) & (near.out.sum(axis=1) == 0)
    return leaves & (near.out.T @ (near.out @ leaves >= CROWD) > 0)


def spam(near: Neighbourhood, trusted: Mask) -> Mask:
    """A crowd that aims its links at the trusted nodes, and that no path of links from them leads to.

    Honest sites that nobody links to spread their links over a community, since they cannot know its seeds.
    """
    reached = np.isfinite(dijkstra(near.out, indices=np.flatnonzero(trusted), unweighted=True, min_only=True))
    aimed = near.out @ trusted
    suspects = ~reached & (aimed > 0) & ((2 * aimed >= near.out @ reached) | (2 * aimed > max(trusted.sum(), 2)))
    suspects &= near.out.T @ suspects >= near.out.T @ ~suspects
    # Where the seeds link to next to nothing, links in are all the evidence there is.
    return suspects & (suspects.sum() >= CROWD) & ((reached & ~trusted).sum() >= FEW)


def popular(near: Neighbourhood) -> Mask:
    """The nodes that could be hubs: a tenth of all nodes link to them and get few links back, or half of all do."""
    cited, cites = near.out.sum(axis=0), near.out.sum(axis=1)
    usual = np.median(cited[cites > 0]) if cites.any() else 0
    share = np.where(4 * cites <= cited, 0.1, 0.5)
    return (cited >= share * np.count_nonzero(cites)) & (cited >= max(POPULAR, 1.5 * usual))


def off_topic(near: Neighbourhood, likely: Mask) -> Mask:
    """Nodes that the `likely` members link to, and that outsiders link to nearly as readily.

    A topic's own authority differs in that outsiders seldom link to it, or in that it links back to the topic.
    """
    cites = near.out.sum(axis=1)
    members, outsiders = likely & (cites > 0), ~likely & (cites > 0)
    inside, outside = (near.out.T @ voters / max(voters.sum(), 1) for voters in (members, outsiders))
    back = near.out @ members
    links_back = (back >= FEW) & (3 * back >= 2 * near.out @ (cites > 0))
    from_all_over = 2 * outside >= inside if outsiders.sum() >= FEW else back == 0
    return (inside >= 0.1) & from_all_over & ~links_back
