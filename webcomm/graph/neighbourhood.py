"""The part of a graph that lies around some nodes. Nothing here takes time in proportion to the whole graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from webcomm.graph.graph import Graph, Mask, NodeIds

Floats = NDArray[np.float64]

LINK_ENDS = 300_000


def votes(graph: Graph, direction: csr_array, nodes: NodeIds) -> csr_array:
    """The rows of `graph.out` or `graph.into` for some nodes, without self-links and links within a site."""
    rows = direction[nodes]
    owners = np.repeat(nodes, np.diff(rows.indptr))
    rows.data = rows.indices != owners if graph.sites is None else graph.sites[rows.indices] != graph.sites[owners]
    rows.eliminate_zeros()
    return rows


def among(rows: csr_array, nodes: NodeIds) -> csr_array:
    """The columns for some sorted nodes. SciPy's own indexing would visit every column."""
    places = np.searchsorted(nodes, rows.indices)
    found = nodes.take(places, mode="clip") == rows.indices
    starts = np.append(0, np.cumsum(found))[rows.indptr]
    return csr_array((np.ones(starts[-1], np.int64), places[found], starts), shape=(rows.shape[0], len(nodes)))


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Some nodes and their links. Arrays are indexed by place in `nodes`."""

    graph: Graph
    nodes: NodeIds  # sorted
    out: csr_array  # the links among the nodes
    in_degree: NodeIds  # in the whole graph, as are the next two
    out_degree: NodeIds
    degree: NodeIds  # neighbours in either direction

    @classmethod
    def of(cls, graph: Graph, nodes: NodeIds) -> Self:
        out, into = votes(graph, graph.out, nodes), votes(graph, graph.into, nodes)
        return cls(graph, nodes, among(out, nodes), *(np.diff(rows.indptr) for rows in (into, out, out + into)))

    @classmethod
    def around(cls, graph: Graph, seeds: NodeIds) -> Self:
        nodes = np.unique(seeds)
        while True:
            rows = votes(graph, graph.out, nodes) + votes(graph, graph.into, nodes)
            wider = np.union1d(nodes, rows.indices)
            if rows.nnz > LINK_ENDS or len(wider) == len(nodes):
                return cls.of(graph, nodes)
            nodes = wider

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def links(self) -> csr_array:
        """1 for each pair with a link in either direction."""
        return self.out.maximum(self.out.T)

    def mask(self, nodes: NodeIds) -> Mask:
        return np.isin(self.nodes, nodes)
