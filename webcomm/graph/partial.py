"""What changes when the graph comes from a crawl, and most nodes' own links are unknown."""

from dataclasses import dataclass

import numpy as np

from webcomm.graph.graph import Mask
from webcomm.graph.neighbourhood import Floats, Neighbourhood

DRAIN = 0.5
MOST_LINKS_DRAINED = 4  # or a well-sourced blog would be evicted for its citations


@dataclass(frozen=True)
class Unknowns:
    unfetched: Mask  # these cannot be members, and the cut leaves out their links
    drain: Floats  # what each node loses to the sink instead, in links


def unknowns(near: Neighbourhood) -> Unknowns:
    """An unfetched site looks as if it had no outside links, so it may not join, and links to it cost a little."""
    graph = near.graph
    unfetched = np.zeros(len(near), bool) if graph.fetched is None else ~graph.fetched[near.nodes]
    if graph.unreadable is not None:
        unfetched &= ~graph.unreadable[near.nodes]
    return Unknowns(unfetched, DRAIN * np.minimum(near.out @ unfetched, MOST_LINKS_DRAINED))
