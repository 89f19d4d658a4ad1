"""Find the community of some seeds in a graph."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import igraph
import numpy as np
from scipy.sparse import triu

from webcomm.errors import InputError
from webcomm.graph.cut import minimum_cut
from webcomm.graph.graph import Graph
from webcomm.graph.neighbourhood import Floats, Neighbourhood, votes
from webcomm.graph.partial import unknowns
from webcomm.params import Method

Reason = Literal[
    "seed",
    "included",
    "linked",  # the cut put it with the seeds
    "excluded",
    "sink",
    "hub",
    "peeled",  # by `strict`
    "not fetched",
    "only links in",  # it links to members, and none links back
    "too few links",
    "no links",  # to or from any member
]
Flag = Literal["no member links to it", "unreadable", "stray seed"]


@dataclass(frozen=True)
class Verdict:
    """Why one node is in the community, or is not."""

    node: str
    member: bool
    reason: Reason
    confidence: float  # from 0 to 1 that it belongs: a score to rank by, not a probability
    links_inside: int  # neighbours, in either direction, that are members
    links_outside: int
    linked_from: list[str]  # the members that link to it, best first
    links_to: list[str]  # the members that it links to, best first
    group: str  # its group of seeds, a key of `Community.groups`; empty for a non-member
    flags: list[Flag]


@dataclass(frozen=True)
class Community:
    members: list[str]  # the seeds, then the rest with the surest first
    flow: float  # the capacity of the cut, in links
    seeds: list[str]
    groups: dict[str, list[str]]  # seeds that belong together, under the name of the first
    strays: list[str]  # lone seeds that do not fit the others
    hubs: list[str]
    near_misses: list[str]  # the best non-members, best first
    warnings: list[str]
    _near: Neighbourhood = field(repr=False, compare=False)
    _score: Floats = field(repr=False, compare=False)

    def verdicts(self, names: Iterable[str]) -> list[Verdict]:
        return [self.verdict(name) for name in names]

    def verdict(self, name: str) -> Verdict:
        graph = self._near.graph
        node = np.array([_find(graph, name)])
        out, into = (set(graph.names_of(votes(graph, way, node).indices)) for way in (graph.out, graph.into))
        links_to, linked_from = ([m for m in self.members if m in way] for way in (out, into))
        inside, member = len({*links_to, *linked_from}), name in self.members
        reason: Reason = "seed" if name in self.seeds else "linked" if member else "too few links"
        score = float(self._score[self._near.mask(node)].sum())
        outside, group = len(out | into) - inside, self.seeds[0] * member
        return Verdict(name, member, reason, score, inside, outside, linked_from, links_to, group, [])


def _find(graph: Graph, name: str) -> int:
    if (node := graph.find(name)) is None:
        raise InputError(f"{name} is not in the graph.")
    return node


def find_community(
    graph: Graph,
    seeds: Iterable[str],
    method: Method = "flow",
    *,
    sinks: Iterable[str] = (),
    rounds: int = 4,
    strict: bool = False,
    width: float = 0.0,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
) -> Community:
    """Find the nodes that belong with the seeds, as the source side of a minimum cut."""
    seeds = list(seeds)
    ids, kept, barred = (np.array([_find(graph, n) for n in ns], int) for ns in (seeds, include, [*sinks, *exclude]))
    near = Neighbourhood.around(graph, ids)
    seeded, degree = near.mask(ids), np.maximum(near.degree, 1)
    upper = triu(near.links).tocoo()
    twin = igraph.Graph(len(near), list(zip(upper.row.tolist(), upper.col.tolist(), strict=True)))
    igraph.set_random_number_generator(random.Random(0))
    share = np.zeros(len(near))
    for resolution in (0.5, 0.75, 1, 1.5, 2, 3):
        cluster = np.array(twin.community_leiden("modularity", resolution=resolution).membership)
        share += np.bincount(cluster, seeded)[cluster]
    igraph.set_random_number_generator(random)
    lift = np.array(twin.personalized_pagerank(reset=seeded.tolist())) * degree.sum() / degree
    score = share / share.max() / 2 + lift / (lift + 1.5) / 2
    unknown = unknowns(near)
    known = ~unknown.unfetched
    pull = np.rint(100 * known * (3 * (score - 0.45 + width / 4) * degree - unknown.drain)).astype(np.int64)
    inside = seeded | near.mask(kept)
    links = (near.links * known * known[:, None] * 100).tocsr()
    cut = minimum_cut(links, pull, inside, (~known | near.mask(barred)) & ~inside)
    order = np.argsort(-score, kind="stable")
    rest, misses = (graph.names_of(near.nodes[order[m[order]]]) for m in (cut.source_side & ~seeded, ~cut.source_side))
    return Community(seeds + rest, cut.flow / 100, seeds, {seeds[0]: seeds}, [], [], misses[:100], [], near, score)
